import { posix } from "node:path";
import { unescape as decode } from "node:querystring";
import type { Finding } from "../api/checks.ts";
import { blankCode } from "../blank-code.ts";
import { FINDINGS_PER_FILE, lineCounter } from "./text-files.ts";

/** The target of `[text](target)` or of `[label]: target`. */
const LINK =
  /(?:\]\( ?|^ {0,3}\[(?!\^)[^\]\n]{1,200}\]: +(?=\S{1,512}(?: +["'(].*)?$))(?:<([^<>\n]{1,512})>|((?:[^\s()<>]|\([^\s()]{0,64}\)){1,512}))/gm;
/** A URL, an anchor, an absolute path, or a variable in a template. */
const NOT_RELATIVE = /^(?:[a-z][\w+.-]*:|[#/~?])|[{$[*]/i;

/** Every file of a record, and every folder above one. */
export function placesOf(paths: readonly string[]): Set<string> {
  const places = new Set(["."]);
  for (const path of paths) for (let place = path; !places.has(place); place = posix.dirname(place)) places.add(place);
  return places;
}

export function findBrokenLinks(file: string, text: string, places: Set<string>): Finding[] {
  const lineAt = lineCounter(text);
  return blankCode(text)
    .matchAll(LINK)
    .flatMap(({ 1: bracketed, 2: bare, index }): Finding[] => {
      const target = bracketed ?? bare ?? "";
      const place = posix.join(posix.dirname(file), decode(target.replace(/[#?].*/, "")), ".");
      if (NOT_RELATIVE.test(target) || places.has(place)) return [];
      const fault = place.startsWith("..") ? "leaves the record's folder, which is fetched alone" : "leads to no file";
      return [{ check: "link", file, line: lineAt(index), message: `The link to ${target} ${fault}` }];
    })
    .take(FINDINGS_PER_FILE)
    .toArray();
}
