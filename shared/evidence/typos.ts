import { stem } from "porter2";
import { isWithin } from "../edits.ts";
import { memoize } from "../memoize.ts";
import { WORDS } from "./phrasing-weights.ts";

const LETTERS = { least: 4, most: 20, forTwoEdits: 9 };
/** A prompt with more unknown words than this is in another language, or is code. */
const MAX_REPAIRS = 12;

const MAX_CACHED_WORDS = 20_000;

/** A list is searched as it stands, since a hook would take longer to make a set of it. */
const listFor = memoize(MAX_CACHED_WORDS, (initial: string) => ` ${WORDS[initial] ?? ""} `);
const isListed = (word: string): boolean => listFor(word.charAt(0)).includes(` ${word} `);

/** Whether the phrasings have a word in lower case, or its stem. */
export const isKnownWord = memoize(MAX_CACHED_WORDS, (word: string) => isListed(word) || isListed(stem(word)));

/** A bit for each letter that a word has. */
function lettersOf(word: string): number {
  let letters = 0;
  for (let at = 0; at < word.length; at++) letters |= 1 << (word.charCodeAt(at) & 31);
  return letters;
}

function hasMoreBits(bits: number, most: number): boolean {
  let rest = bits;
  for (let n = 0; n < most; n++) rest &= rest - 1;
  return rest !== 0;
}

/** The phrasings' words that start with a letter, the most used first. People seldom mistype the first letter. */
const wordsFrom = memoize(Infinity, (initial: string) => {
  const words = WORDS[initial]?.split(" ") ?? [];
  return { words, letters: words.map(lettersOf) };
});

function repairOf(typed: string): string | undefined {
  const { words, letters } = wordsFrom(typed.charAt(0));
  const own = lettersOf(typed);
  // An edit brings in at most one letter and takes out at most one, which rules out most words at once.
  const within = (edits: number) =>
    words.find(
      (word, at) =>
        !hasMoreBits(own ^ letters[at]!, 2 * edits) && word.length >= LETTERS.least && isWithin(edits, typed, word),
    );
  return within(1) ?? (typed.length >= LETTERS.forTwoEdits ? within(2) : undefined);
}

/** A word of prose, and no part of a name, a path or an address. */
const WORD = new RegExp(
  String.raw`(?<![\w./\\@\`-])[A-Za-z][a-z]{${LETTERS.least - 1},${LETTERS.most}}(?![\w/\\(@\`-]|\.\w)`,
  "g",
);

/**
 * A text with each unknown word replaced by a known one that is spelt nearly the same, and the replacements.
 *
 * @example repairTypos("reveiw my chnages") // { text: "review my changes", repairs: ["review", "changes"] }
 */
export function repairTypos(text: string): { text: string; repairs: string[] } {
  const repairs: string[] = [];
  let tries = 0;
  const repaired = text.replace(WORD, (word) => {
    const typed = word.toLowerCase();
    const repair = tries < MAX_REPAIRS && !isKnownWord(typed) && ++tries && repairOf(typed);
    if (repair) repairs.push(repair);
    return repair || word;
  });
  return { text: repaired, repairs };
}
