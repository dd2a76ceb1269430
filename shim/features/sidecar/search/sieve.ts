// A query asks the index only about its own words, so an index of those alone gives the same answer, far sooner.
import type { Clause } from "./query.ts";
import { indexable } from "./words.ts";

const IN_WORD = /[A-Za-z0-9\u0080-\uffff]/;
/** Stands for the words left out, so that those around it make no phrase. `fold` leaves it in no query. */
const GAP = "\u0080";

// Words hold no ASCII but letters and digits, so nothing in them can be syntax. Looking behind comes last, as it is slow.
const opening = (start: string): string => `${start}(?<!${IN_WORD.source}${start})`;
const whole = (word: string): string => `${opening(word)}(?!${IN_WORD.source})`;

const anyOf = (patterns: string[], flags: string): RegExp => new RegExp([...new Set(patterns)].join("|"), flags);

export interface Sieve {
  /** False only if nothing would be kept of a folded text. */
  mayKeep(folded: string): boolean;
  /** What `indexable` gives for a text, with just the words that the query could match. */
  keep(text: string): string;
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
  const trace = anyOf(traces, "i");
  const wanted = anyOf(patterns, "gi");

  function keep(text: string): string {
    const all = indexable(text);
    const kept: string[] = [];
    let end = 0;
    for (let found = wanted.exec(all); found; found = wanted.exec(all)) {
      let start = found.index;
      while (IN_WORD.test(all.charAt(start - 1))) start--;
      if (IN_WORD.test(all.slice(end, start))) kept.push(GAP);
      end = wanted.lastIndex;
      while (IN_WORD.test(all.charAt(end))) end++;
      kept.push(all.slice(start, end));
      wanted.lastIndex = end;
    }
    return kept.join(" ");
  }
  // `indexable` puts a 0 between identifiers, which the text itself need not have.
  return { mayKeep: (folded) => traces.includes("0") || trace.test(folded), keep };
}
