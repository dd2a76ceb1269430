import { stem } from "porter2";
import { STOP_WORDS } from "./stop-words.ts";

/** Whatever may hold a word. It is cheap to find, and the Unicode rules then run once for each distinct one. */
const CHUNK = /[A-Za-z0-9\u00a1-\uffff]+(?:\+\+|#)?/g;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
/** A run of a script that has no spaces, or a word. `C++` and `C#` keep their signs. */
const WORD = String.raw`([${UNSPACED}]+)|\b[CcFf](?:\+\+|#)|[[\p{L}\p{M}\p{N}]--[${UNSPACED}]]+`;
/** It takes milliseconds to make, and English text never needs it. */
let anyWord: RegExp | undefined;
/** ASCII, dashes, quotation marks, bullets and arrows. For these, the two patterns below do what the Unicode ones would. */
const ENGLISH = /^[ -~\u2010-\u2015\u2018-\u2023\u2190-\u21ff]+$/;
const ASCII_WORD = /\b[CcFf](?:\+\+|#)|[A-Za-z0-9]+/g;
const ASCII_HUMP = /(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
/** Most words, and they need none of the Unicode rules. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z0-9]+|[A-Z0-9]+)$/;
const CAMEL_HUMP = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
/** Longer runs are hashes and encoded data. */
const MAX_WORD_LENGTH = 40;
/** The shortest substring that V8 keeps as a slice of its text, and not as a copy. */
const LEAST_SLICE = 13;
const MAX_CACHED_CHUNKS = 30_000;

export interface Token {
  term: string;
  hash: number;
  /** The word as it was written. */
  word: string;
}

/** FNV-1a. An index holds these in place of strings, so it loads without being parsed. */
export function hashTerm(text: string, start = 0, end = text.length): number {
  let hash = 0x811c9dc5;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  // 30 bits fit in a small integer, which a Map takes far faster.
  return (hash ^ (hash >>> 30)) & 0x3fffffff;
}

/** Two words side by side, in either order. */
export const hashPair = (a: number, b: number): number =>
  (Math.imul(Math.min(a, b), 0x9e3779b1) + Math.max(a, b) + 1) & 0x3fffffff;

const FRAGMENT_LENGTH = 4;

/** Runs of a term's letters, which find it inside a name such as `pytest` or `jsonschema`. */
export const hashFragments = (term: string): number[] =>
  Array.from({ length: term.length - FRAGMENT_LENGTH + 1 }, (_, at) =>
    hashTerm(`~${term.slice(at, at + FRAGMENT_LENGTH)}`),
  );

const tokenOf = (term: string, word: string): Token => ({ term, word, hash: hashTerm(term) });

function characterPairs(run: string): Token[] {
  const characters = [...run];
  const pairs = characters.length === 1 ? characters : characters.slice(1).map((second, at) => characters[at] + second);
  return pairs.map((pair) => tokenOf(pair, pair));
}

const unaccented = (word: string): string => word.normalize("NFD").replace(/[\u0300-\u036f\ufe0f]/g, "");

/** `useEffect` is also `use` and `Effect`, so that either spelling finds it. */
function spellings(word: string, hump: RegExp): string[] {
  const parts = word.split(hump);
  return parts.length > 1 ? [word, ...parts] : parts;
}

function stemOf(part: string, word: string): Token[] {
  const lower = part.toLowerCase();
  return lower && word.length <= MAX_WORD_LENGTH && !STOP_WORDS.has(lower) ? [tokenOf(stem(lower), word)] : [];
}

const stems = (word: string, parts: string[]): Token[] => parts.flatMap((part) => stemOf(part, word));

/** The runs of a text that may hold words. */
export const chunksIn = (text: string): string[] => text.match(CHUNK) ?? [];

export function tokenize(chunk: string): Token[] {
  if (PLAIN_WORD.test(chunk)) return stemOf(chunk, chunk);
  if (ENGLISH.test(chunk))
    return (chunk.match(ASCII_WORD) ?? []).flatMap((word) => stems(word, spellings(word, ASCII_HUMP)));
  anyWord ??= new RegExp(WORD, "gv");
  return [...chunk.normalize("NFKC").matchAll(anyWord)].flatMap(([word, unspaced]) =>
    unspaced ? characterPairs(unspaced) : stems(word, spellings(unaccented(word), CAMEL_HUMP)),
  );
}

const tokenCache = new Map<string, Token[]>();

export function tokensOf(chunk: string): Token[] {
  if (chunk.length > MAX_WORD_LENGTH) return tokenize(chunk);
  const known = tokenCache.get(chunk);
  if (known) return known;
  if (tokenCache.size >= MAX_CACHED_CHUNKS) tokenCache.clear();
  // A slice keeps the whole text that it was cut from alive; a copy does not.
  const copy = chunk.length < LEAST_SLICE ? chunk : [...chunk].join("");
  // V8 learns which code makes objects that last, and would put all that `tokenize` makes where it is slow to be freed.
  const tokens = tokenize(copy).map(({ term, word, hash }) => ({ term, word, hash }));
  tokenCache.set(copy, tokens);
  return tokens;
}

/** A text's tokens, in order. */
export function tokensIn(text: string): Token[] {
  const tokens: Token[] = [];
  const chunks = chunksIn(text);
  // Iterators are slow until the code has run for a while, which in a hook it never does.
  for (let at = 0; at < chunks.length; at++) {
    const own = tokensOf(chunks[at]!);
    for (let one = 0; one < own.length; one++) tokens.push(own[one]!);
  }
  return tokens;
}

export const termsIn = (text: string): string[] => tokensIn(text).map(({ term }) => term);

/** How often each term occurs. It is quicker than `tokensIn` for a long text. */
export function countTerms(text: string): Map<string, number> {
  const chunks = new Map<string, { count: number }>();
  for (const chunk of chunksIn(text)) {
    const seen = chunks.get(chunk);
    if (seen) seen.count++;
    else chunks.set(chunk, { count: 1 });
  }
  const terms = new Map<string, number>();
  for (const [chunk, { count }] of chunks) {
    for (const { term } of tokensOf(chunk)) terms.set(term, (terms.get(term) ?? 0) + count);
  }
  return terms;
}
