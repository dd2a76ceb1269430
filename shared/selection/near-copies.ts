// What a near copy is. The selector judges by descriptions, for one prompt. Checks and Health have the bodies too.
import { splitExclusions } from "../ranking/exclusions.ts";
import type { Rankable } from "../ranking/features.ts";
import { parseSignature } from "../ranking/signature.ts";
import { termHashesIn } from "../ranking/term-hashes.ts";
import type { Profile } from "./profile.ts";

/**
 * Two texts are alike when they have this share of all their terms in common. Shorter ones may be the same and say
 * nothing, as "TODO" does. Bodies need more, since those written from one template have most of theirs in common.
 */
const ALIKE = { description: { share: 0.7, leastTerms: 3 }, body: { share: 0.8, leastTerms: 20 } };

export type Part = keyof typeof ALIKE;

export const saysEnough = (part: Part, terms: number): boolean => terms >= ALIKE[part].leastTerms;

/** How many terms two texts of these sizes must have in common. Infinity if they cannot be alike. */
function leastInCommon(part: Part, a: number, b: number): number {
  const { share } = ALIKE[part];
  // The margin keeps a rounding error from asking for one more.
  const least = Math.ceil((share * (a + b)) / (1 + share) - 1e-9);
  return saysEnough(part, Math.min(a, b)) && least <= Math.min(a, b) ? least : Infinity;
}

export function areDescribedAlike({ descriptionTerms: own }: Profile, { descriptionTerms: theirs }: Profile): boolean {
  let spare = own.size - leastInCommon("description", own.size, theirs.size);
  if (spare < 0) return false;
  // Most pairs differ within their first few terms.
  for (const term of own) if (!theirs.has(term) && --spare < 0) return false;
  return true;
}

/** The hashes of a record's terms, each once. */
export const termsOf = ({ name, description, signature = "" }: Rankable): Record<Part | "name", number[]> => ({
  name: termHashesIn(name),
  description: [...new Set(termHashesIn(splitExclusions(description).included))],
  body: parseSignature(signature).hashes,
});

/** A record's terms as strings with one character for each, ascending, so that a whole catalog's fit in memory. */
export type Likeness = Record<Part | "name", string>;

const packed = (hashes: number[]): string =>
  Reflect.apply(String.fromCharCode, undefined, new Uint16Array(hashes).sort());

export function likenessOf(record: Rankable): Likeness {
  const { name, description, body } = termsOf(record);
  return { name: packed(name), description: packed(description), body: packed(body) };
}

function areAlike(part: Part, { [part]: own }: Likeness, { [part]: theirs }: Likeness): boolean {
  let spare = own.length - leastInCommon(part, own.length, theirs.length);
  for (let at = 0, other = 0; at < own.length && spare >= 0; at++) {
    const term = own.charCodeAt(at);
    while (other < theirs.length && theirs.charCodeAt(other) < term) other++;
    if (other < theirs.length && theirs.charCodeAt(other) === term) other++;
    else spare--;
  }
  return spare >= 0;
}

/** Whether it is named and described for something that the other is not, as `convert-word` is beside `convert-excel`. */
const hasOwnSubject = (own: Likeness, theirs: Likeness): boolean =>
  own.name
    .split("")
    .some(
      (term) => own.description.includes(term) && !theirs.description.includes(term) && !theirs.name.includes(term),
    );

/** Their bodies are alike, or else their descriptions are and neither has a subject of its own. */
export const areNearCopies = (a: Likeness, b: Likeness): boolean =>
  areAlike("body", a, b) || (areAlike("description", a, b) && !hasOwnSubject(a, b) && !hasOwnSubject(b, a));
