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
/** A copy that has drifted has only this share of its body left in common, and still dwells on the same things. */
const DRIFTED = 0.6;
/** Among a body's terms, most frequent first: how many it is about, and how many it dwells on. */
const LEADING = { about: 8, dwellsOn: 24 };

export type Part = keyof typeof ALIKE;

export const saysEnough = (part: Part, terms: number): boolean => terms >= ALIKE[part].leastTerms;

/** How many terms two texts of these sizes must have in common. Infinity if they cannot be alike. */
function leastInCommon(part: Part, a: number, b: number, share = ALIKE[part].share): number {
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
export interface Likeness extends Record<Part | "name", string> {
  /** The body's most frequent terms, in that order. A very short body has none. */
  leading: string;
}

const packed = (hashes: number[]): string =>
  Reflect.apply(String.fromCharCode, undefined, new Uint16Array(hashes).sort());

export function likenessOf(record: Rankable): Likeness {
  const { name, description, body } = termsOf(record);
  const leading = saysEnough("body", body.length) ? String.fromCharCode(...body.slice(0, LEADING.dwellsOn)) : "";
  return { name: packed(name), description: packed(description), body: packed(body), leading };
}

function areAlike(part: Part, { [part]: own }: Likeness, { [part]: theirs }: Likeness, share?: number): boolean {
  let spare = own.length - leastInCommon(part, own.length, theirs.length, share);
  for (let at = 0, other = 0; at < own.length && spare >= 0; at++) {
    const term = own.charCodeAt(at);
    while (other < theirs.length && theirs.charCodeAt(other) < term) other++;
    if (other < theirs.length && theirs.charCodeAt(other) === term) other++;
    else spare--;
  }
  return spare >= 0;
}

/** Whether it is named for something that the other is not, and that only its own description or body dwells on. */
function hasOwnSubject(own: Likeness, theirs: Likeness, part: Part): boolean {
  const [ours, others] =
    part === "body" ? [own.leading.slice(0, LEADING.about), theirs.leading] : [own.description, theirs.description];
  return own.name
    .split("")
    .some((term) => ours.includes(term) && !others.includes(term) && !theirs.name.includes(term));
}

/** Skills from one template, such as `convert-word` and `convert-excel`, are alike too, but each has its own subject. */
export function areNearCopies(a: Likeness, b: Likeness): boolean {
  const isDrifted = areAlike("body", a, b, DRIFTED);
  if (isDrifted && areAlike("body", a, b)) return true;
  const isDescribedAlike = areAlike("description", a, b);
  if (!isDrifted && !isDescribedAlike) return false;
  const subjectsIn = (part: Part) => Number(hasOwnSubject(a, b, part)) + Number(hasOwnSubject(b, a, part));
  const [inBody, inDescription] = [subjectsIn("body"), subjectsIn("description")];
  // A part that was written anew drops the original's subject, so there only two subjects tell them apart.
  if (inBody === 2 || inDescription === 2) return false;
  return (isDrifted && inBody === 0) || (isDescribedAlike && inDescription === 0);
}
