// A query asks the index only about its own words, so the rest can be left out.
import type { Clause } from "./query.ts";
import { indexable } from "./words.ts";

const IN_WORD = "[a-z0-9\\u0080-\\uffff]";
const BETWEEN = IN_WORD.replace("[", "[^");
/** Stands for the words left out, so that those around it make no phrase. `fold` leaves it in no query. */
export const GAP = "\u0080";

// Words hold no ASCII but letters and digits, so nothing in them can be syntax. Looking behind comes last, as it is slow.
const opening = (start: string): string => `${start}(?<!${IN_WORD}${start})`;
const whole = (word: string): string => `${opening(word)}(?!${IN_WORD})`;

const anyOf = (patterns: string[]): string => [...new Set(patterns)].join("|");

export interface Sieve {
  /** False only if nothing would be kept of a folded text. */
  mayKeep(folded: string): boolean;
  /** Of the words that the index is given for a text, those that the query could match. */
  keep(text: string): string[];
}

export function sieveFor(clauses: Clause[]): Sieve {
  const traces = clauses.flatMap(({ phrases, family }) => [
    ...(family ? [family.prefix] : []),
    ...phrases.flatMap(({ words }) => words),
  ]);
  const patterns = clauses.flatMap(({ phrases, family, fragment }) => [
    ...(fragment ? [fragment] : []),
    ...(family ? [opening(family.prefix)] : []),
    ...phrases.flatMap(({ words, isOpen }) =>
      words.map((word, at) => (isOpen && at === words.length - 1 ? opening(word) : whole(word))),
    ),
  ]);
  const trace = new RegExp(anyOf(traces), "i");
  // The whole of a wanted word, and what parts it from the next.
  const wanted = new RegExp(`(?:${anyOf(patterns)})${IN_WORD}*(?<=(${IN_WORD}+))(${BETWEEN}*)`, "g");

  function keep(text: string): string[] {
    const all = indexable(text).toLowerCase();
    const kept: string[] = [];
    let next = all.search(IN_WORD);
    for (let found = wanted.exec(all); found; found = wanted.exec(all)) {
      const { 1: word = "", 2: between = "" } = found;
      if (wanted.lastIndex - between.length - word.length > next) kept.push(GAP);
      kept.push(word);
      next = wanted.lastIndex;
    }
    return kept;
  }
  // `indexable` puts a 0 between identifiers, which the text itself need not have.
  return { mayKeep: (folded) => traces.includes("0") || trace.test(folded), keep };
}
