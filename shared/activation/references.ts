import { blankCode } from "../blank-code.ts";
import { foldName } from "../records/names.ts";
import type { Specifier } from "./resolver.ts";

export interface Reference extends Specifier {
  /** As it was typed, from the `$`. */
  text: string;
  start: number;
}

const RUN = String.raw`[^\s$,!?;:)\]}，。！？；、：）】—–]+`;
const TOKEN = new RegExp(String.raw`(?<![\\$])\$${RUN}(?::${RUN})*`, "g");
/** A colon ends a token, unless it joins two words as in `$plugin:skill`. A URL is no such word. */
const ENDING_COLON = /(?<![\p{L}\p{M}\p{N}]):|:(?![\p{L}\p{N}])|:(?=\w+:\/\/)/u;
const NAME = String.raw`[\p{L}\p{N}](?:(?::|[._-]*)(?:[\p{L}\p{M}\p{N}]|%[\dA-Fa-f]{2}))*`;
/** As in PowerShell's `$env:temp`. */
const VARIABLE_SCOPE = /^(?:env|global|script|using|private):/i;
const PART = String.raw`[\w.%~-]*\w`;
/** `$name`, with `namespace/` before it or up to two `@` parts after, then only what closes a sentence, a quotation or emphasis. */
const FORM = new RegExp(
  String.raw`^(\$(?:([\w.-]+)/)?(${NAME})(?:@(${PART}))?(?:@(${PART}))?)(?:['’]s)?[."'”’»」』*_>…/]*$`,
  "u",
);
/** Most tokens are no more than this, and patterns with Unicode classes are slow to compile. */
const BARE_FORM = /^\$?([a-z][a-z0-9]*(?:-[a-z0-9]+)*)\.?$/;
const MAX_TOKEN_CHARS = 4096;
const VERSION = /^(?:v?([1-9]\d{0,8})|latest)$/i;

/** `$5` is an amount and `$HOME` a variable, whatever the catalog holds. */
export const isPlainText = (word: string): boolean => !/[a-z]/.test(word) && /^[\p{Lu}\P{L}]+$/u.test(word);

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `@namespace`, `@namespace@version` or `@id@namespace`. */
function qualifiers(first?: string, second?: string): Omit<Specifier, "name"> | undefined {
  if (!first || !second) return { namespace: first?.toLowerCase() };
  if (first.includes("%")) return { id: decoded(first), namespace: second.toLowerCase() };
  if (/^[\da-f]{32}$/i.test(first)) return { id: first.toLowerCase(), namespace: second.toLowerCase() };
  const version = VERSION.exec(second);
  return version ? { namespace: first.toLowerCase(), version: version[1] ? Number(version[1]) : "latest" } : undefined;
}

/** Reads one token, with or without its `$`. */
export function parseReference(token: string): (Specifier & { text: string; isPlainText: boolean }) | undefined {
  if (token.length > MAX_TOKEN_CHARS) return undefined;
  const bare = BARE_FORM.exec(token)?.[1];
  if (bare) return { text: `$${bare}`, name: bare, isPlainText: false };

  const [, text, folder, word, first, second] = FORM.exec(token.replace(/^\$?/, "$")) ?? [];
  const rest = folder && first ? undefined : qualifiers(folder ?? first, second);
  if (!text || !word || !rest) return undefined;
  const whole = decoded(word);
  const plugin = whole.includes(":") && !VARIABLE_SCOPE.test(whole) && foldName(whole.split(":", 1)[0]!);
  const isText = !first && isPlainText(folder ?? word);
  return { text, name: foldName(whole), ...(plugin && { plugin }), ...rest, isPlainText: isText };
}

/** The tokens in a prompt's prose that may name a record, in order. */
export function findReferences(prompt: string): Reference[] {
  if (!prompt.includes("$")) return [];
  return [...blankCode(prompt).matchAll(TOKEN)].flatMap(({ 0: run, index: start }) => {
    const token = run.includes(":") ? run.split(ENDING_COLON, 1)[0]! : run;
    // After `$name@team`, a colon can only be punctuation.
    const parsed = parseReference(token.replace(/^([^@]*@[^:]*):.*/, "$1"));
    if (!parsed) return [];
    const { isPlainText: isText, ...reference } = parsed;
    // A completion menu can put a full identity straight after a word, where nothing else is a reference.
    const isInWord = /\w/.test(prompt.charAt(start - 1)) && !reference.id && !reference.version;
    return isText || isInWord ? [] : { ...reference, start };
  });
}

/** Chinese, Japanese and Korean prose follows a name with no space, so `$deploy一下` may mean `$deploy`. */
export function beforeUnspacedProse(reference: Reference): Reference[] {
  const text = /^\$(?:[\w.:-]*\w|[^:]+(?=:))(?=:?[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}])/u.exec(
    reference.text,
  )?.[0];
  return findReferences(text ?? "").map((shorter) => ({ ...shorter, start: reference.start }));
}
