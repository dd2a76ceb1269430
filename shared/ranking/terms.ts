import { stem } from "porter2";
import { STOP_WORDS } from "./stop-words.ts";

/** Whatever may hold a word. It is cheap to find, and the Unicode rules then run once for each distinct one. */
const CHUNK = /[A-Za-z0-9\u00a1-\uffff]+(?:\+\+|#)?/g;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
/** A run of a script that has no spaces, or a word. `C++` and `C#` keep their signs. */
const WORD = new RegExp(String.raw`([${UNSPACED}]+)|\b[CcFf](?:\+\+|#)|[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]+`, "gv");
/** Most words, and they need none of the Unicode rules. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z0-9]+|[A-Z0-9]+)$/;
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Longer runs are hashes and encoded data. */
const MAX_WORD_LENGTH = 40;
const MAX_REMEMBERED_CHUNKS = 30_000;

interface Token {
  term: string;
  /** The word as it was written. */
  word: string;
}

function characterPairs(run: string): Token[] {
  const characters = [...run];
  const pairs = characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
  return pairs.map((pair) => ({ term: pair, word: pair }));
}

/** `useEffect` is also `use` and `Effect`, so that either spelling finds it. Accents are dropped. */
function spellings(word: string): string[] {
  const unaccented = word.normalize("NFD").replace(/[\u0300-\u036f\ufe0f]/g, "");
  const parts = unaccented.split(CAMEL_HUMP);
  return parts.length > 1 ? [unaccented, ...parts] : parts;
}

const stems = (word: string, parts: string[]): Token[] =>
  parts
    .map((part) => part.toLowerCase())
    .filter((part) => part && word.length <= MAX_WORD_LENGTH && !STOP_WORDS.has(part))
    .map((part) => ({ term: stem(part), word }));

function tokenize(chunk: string): Token[] {
  if (PLAIN_WORD.test(chunk)) return stems(chunk, [chunk]);
  return [...chunk.normalize("NFKC").matchAll(WORD)].flatMap(([word, unspaced]) =>
    unspaced ? characterPairs(unspaced) : stems(word, spellings(word)),
  );
}

const remembered = new Map<string, Token[]>();

function tokensOf(chunk: string): Token[] {
  if (chunk.length > MAX_WORD_LENGTH) return tokenize(chunk);
  let tokens = remembered.get(chunk);
  if (tokens) return tokens;
  if (remembered.size >= MAX_REMEMBERED_CHUNKS) remembered.clear();
  // A slice keeps the whole text that it was cut from alive; a copy does not.
  const copy = [...chunk].join("");
  tokens = tokenize(copy);
  remembered.set(copy, tokens);
  return tokens;
}

export interface Occurrences {
  /** The first word that gave the term. */
  word: string;
  count: number;
}

/** A text's terms, in the order that they first occur. */
export function findTerms(text: string): Map<string, Occurrences> {
  const chunks = new Map<string, { count: number }>();
  for (const chunk of text.match(CHUNK) ?? []) {
    const seen = chunks.get(chunk);
    if (seen) seen.count++;
    else chunks.set(chunk, { count: 1 });
  }
  const terms = new Map<string, Occurrences>();
  for (const [chunk, { count }] of chunks) {
    for (const { term, word } of tokensOf(chunk)) {
      const seen = terms.get(term);
      if (seen) seen.count += count;
      else terms.set(term, { word, count });
    }
  }
  return terms;
}

export const countTerms = (text: string): [term: string, count: number][] =>
  Array.from(findTerms(text), ([term, { count }]) => [term, count]);

/** FNV-1a. An index holds these in place of strings, so it loads without being parsed. */
export function hashTerm(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}
