import { stem } from "porter2";
import { LIMITS } from "../limits.ts";
import { ABBREVIATIONS } from "./abbreviations.ts";
import { EVERYDAY_STEMS } from "./everyday-words.ts";
import { hashExcluded } from "./exclusions.ts";
import { isFiller } from "./filler.ts";
import { hashFragments, hashPair, hashTerm, type Token, tokensIn } from "./terms.ts";
import { TUNING } from "./tuning.ts";

export interface QueryTerm {
  hash: number;
  weight: number;
  /** The task's word that it comes from, unless it is a pair. */
  word?: string;
  /** Finds the records that say they are not for this word. */
  excluded?: number;
}

const OTHER_SPELLING = new Map(
  ABBREVIATIONS.flatMap(([short, long]) => [
    [stem(short), hashTerm(stem(long))],
    [stem(long), hashTerm(stem(short))],
  ]),
);

/** Two Han characters are a whole word, which gets none of the credit that an English one has from its fragments. */
const HAN_WORD = { pattern: /^\p{sc=Han}{2}$/u, weight: 1.4 };

const traits = new WeakMap<Token, { worth: number; isTelling: boolean; otherSpelling?: number; fragments: number[] }>();

function traitsOf(token: Token) {
  let known = traits.get(token);
  if (!known) {
    const { term } = token;
    const isTelling = !EVERYDAY_STEMS.has(term) && !/^\d+$|\p{sc=Hiragana}/u.test(term);
    const worth = isFiller(term) ? 0 : HAN_WORD.pattern.test(term) ? HAN_WORD.weight : 1;
    known = {
      worth,
      isTelling,
      otherSpelling: OTHER_SPELLING.get(term),
      fragments: isTelling ? hashFragments(term) : [],
    };
    traits.set(token, known);
  }
  return known;
}

/** The terms to look for, weighted by what they are, how often they occur and how early. */
export function parseTask(task: string): QueryTerm[] {
  const { everydayWord, wordPair, partOfName, k3, openingWords } = TUNING.query;
  const terms = new Map<number, QueryTerm & { count: number }>();
  /** Whether it is the first. */
  const add = (hash: number, weight: number, word?: string, excluded?: number): boolean => {
    const seen = terms.get(hash);
    if (seen) seen.count++;
    else terms.set(hash, { hash, weight, word, excluded, count: 1 });
    return !seen;
  };

  let previous: Token | undefined;
  tokensIn(task.slice(0, LIMITS.taskChars)).forEach((token, at) => {
    const { hash, word } = token;
    const { worth, isTelling, otherSpelling, fragments } = traitsOf(token);
    if (worth === 0) return;
    const weight = worth * (1 + 1 / (1 + at / openingWords));
    if (add(hash, isTelling ? weight : weight * everydayWord, word, isTelling ? hashExcluded(hash) : undefined)) {
      if (otherSpelling) add(otherSpelling, weight / 2, word);
      for (const fragment of fragments) add(fragment, (weight * partOfName) / fragments.length, word);
    }
    if (previous) add(hashPair(previous.hash, hash), weight * wordPair);
    previous = token;
  });
  const query = [...terms.values()];
  for (const term of query) term.weight *= (term.count * (k3 + 1)) / (term.count + k3);
  return query;
}
