import { stripAnsi } from "../../../../shared/ansi.ts";

const NON_ASCII = /[\u0080-\uffff]+/g;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー]/gu;
/** A camelCase identifier. The match starts at its inner capital, since most words have none. */
const HUMPED = /[A-Z](?:(?<=[a-z].)|(?<=[A-Z0-9].)(?=[a-z]))(?<=([A-Za-z0-9]{2,80}))[A-Za-z0-9]*/g;
const HUMP = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])/g;

const foldRun = (run: string): string =>
  run
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, " ")
    .replace(UNSPACED, " $& ");

/**
 * Readies text for SQLite's `simple` tokenizer, which knows only ASCII: other letters lose case and accents, and each
 * character of an unspaced script becomes a word, so that any run of them can be found as a phrase.
 */
export const fold = (text: string): string => stripAnsi(text).replaceAll("\0", " ").replace(NON_ASCII, foldRun);

export const splitHumps = (text: string): string => text.replace(HUMP, " ");

/** What the index is given for a chunk: its words, then the parts of each distinct camelCase identifier. */
export function indexable(text: string): string {
  const folded = fold(text);
  const identifiers = new Set<string>();
  for (const { 0: rest, 1: head = "" } of folded.matchAll(HUMPED)) identifiers.add(head + rest.slice(1));
  return identifiers.size > 0 ? `${folded} ${splitHumps([...identifiers].join(" 0 "))}` : folded;
}

/** The words that the tokenizer makes of a text. */
export const wordsOf = (text: string): string[] =>
  fold(text)
    .toLowerCase()
    .match(/[a-z0-9\u0080-\uffff]+/g) ?? [];
