import * as z from "zod";
import { LIMITS } from "../limits.ts";

/**
 * The one spelling of a record's name.
 *
 * @example foldName(" PDF_Tools (v2) ") // "pdf-tools-v2"
 */
export function foldName(text: string): string {
  // Most names are folded already, and a pattern with Unicode classes is slow to compile.
  if (/^[a-z0-9]+(?:-[a-z0-9]+){0,64}$/.test(text)) return text;
  return text
    .toLowerCase()
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "");
}

export const RecordName = z
  .string()
  .min(1)
  .refine((name) => Buffer.byteLength(name) <= LIMITS.nameBytes, `Must be at most ${LIMITS.nameBytes} bytes`)
  .refine((name) => name === foldName(name), "Must be lower-case letters and digits, joined by single hyphens");

/**
 * A test for names, from a name in which `*` stands for anything. It never backtracks.
 *
 * @example nameMatcher("Terraform_*")("terraform-plan") // true
 */
export function nameMatcher(pattern: string): (name: string) => boolean {
  // A letter stands in for each star, so that the hyphens beside it survive the folding.
  const STAR = "ꙮ";
  const [first = "", ...middle] = foldName(pattern.replaceAll("*", STAR)).split(STAR);
  const last = middle.pop();
  return (name) => {
    if (last === undefined || !name.startsWith(first)) return name === first && last === undefined;
    let end = first.length;
    for (const part of middle) {
      const at = name.indexOf(part, end);
      if (at < 0) return false;
      end = at + part.length;
    }
    return name.length - last.length >= end && name.endsWith(last);
  };
}
