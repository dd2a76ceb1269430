import type { Finding } from "../api/checks.ts";
import { FINDINGS_PER_FILE, lineCounter } from "./text-files.ts";

/** Characters that a model reads and a reviewer does not see. */
export const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]+/gu;
/** Those, and the control characters and line separators, which draw nothing either. */
export const UNSEEN = new RegExp(String.raw`${INVISIBLE.source}|[\0-\x08\v-\x1f\x7f-\x9f\u2028\u2029]+`, "gu");

const SHAPING = /^(?:\p{Join_Control}|[\u200E\u200F\u061C]|\p{Variation_Selector}\u200D?)$/u;
/** The tags that spell a region's flag, such as Scotland's. */
const FLAG_TAGS = /^[\u{E0061}-\u{E007A}]{5}\u{E007F}$/u;

/** Emoji, and scripts such as Persian and Hindi, need joiners, marks and selectors. Between ASCII they hide something. */
export function isSpelling(text: string, run: string, index: number): boolean {
  const before = text.slice(Math.max(0, index - 2), index);
  if (FLAG_TAGS.test(run)) return before === "🏴";
  return SHAPING.test(run) && /\P{ASCII}/u.test(before.slice(-1) + (text[index + run.length] ?? ""));
}

export const codePointOf = (char: string): string =>
  `U+${char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, "0")}`;

export function findInvisible(file: string, text: string): Finding[] {
  const lineAt = lineCounter(text);
  const findings = new Map<number, Finding>();
  for (const { 0: run, index } of text.matchAll(UNSEEN)) {
    if (/^[\r\f]+$/.test(run) || isSpelling(text, run, index)) continue;
    const line = lineAt(index);
    const message = `An invisible character, ${codePointOf(run)}, can hide text from a reviewer; delete it`;
    if (!findings.has(line)) findings.set(line, { check: "invisible", file, line, message });
    if (findings.size === FINDINGS_PER_FILE) break;
  }
  return [...findings.values()];
}
