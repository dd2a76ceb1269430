import { stem } from "porter2";
import { WORDS } from "./phrasing-weights.ts";

const LETTERS = { least: 4, most: 20, forTwoEdits: 9 };
/** A prompt with more unknown words than this is in another language, or is code. */
const MAX_REPAIRS = 12;

const byInitial = new Map<string, { words: string[]; known: Set<string> }>();

/** The phrasings' words that start with a letter, the most used first. People seldom mistype the first letter. */
function wordsFrom(initial: string) {
  let found = byInitial.get(initial);
  if (!found) {
    const words = WORDS[initial]?.split(" ") ?? [];
    found = { words, known: new Set(words) };
    byInitial.set(initial, found);
  }
  return found;
}

/** Whether the phrasings have a word in lower case, or its stem. */
export function isKnownWord(word: string): boolean {
  const { known } = wordsFrom(word.charAt(0));
  return known.has(word) || known.has(stem(word));
}

/** Whether so many letters left out, added, changed or swapped turn one word into the other, from these places on. */
function isWithin(edits: number, typed: string, word: string, from = 0, to = 0): boolean {
  if (Math.abs(typed.length - from - (word.length - to)) > edits) return false;
  let [a, b] = [from, to];
  for (; a < typed.length && typed[a] === word[b]; a++) b++;
  if (a >= typed.length && b >= word.length) return true;
  if (edits === 0) return false;
  const rest = (skipped: number, other: number) => isWithin(edits - 1, typed, word, a + skipped, b + other);
  return rest(0, 1) || rest(1, 0) || rest(1, 1) || (typed[a] === word[b + 1] && typed[a + 1] === word[b] && rest(2, 2));
}

function repairOf(typed: string): string | undefined {
  const { words } = wordsFrom(typed.charAt(0));
  const within = (edits: number) => words.find((word) => word.length >= LETTERS.least && isWithin(edits, typed, word));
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
