import { foldName } from "../../shared/records/names.ts";
import type { Wanted } from "../catalog/catalog.ts";
import { blankCode } from "./blank-code.ts";

export interface Reference extends Wanted {
  /** As it was typed, from the `$`. */
  text: string;
  start: number;
}

const TOKEN = /(?<![\w\\$])\$[^\s$,!?;:)\]}，。！？；、：）】—–]+/gu;
/** A name and a namespace, then only what closes a sentence, a quotation or emphasis. So `$dir/file` is no name. */
const FORM = /^(\$([\p{L}\p{N}](?:[._-]*[\p{L}\p{M}\p{N}])*)(?:@([\w.-]*\w))?)(?:['’]s)?[."'”’»」』*_>…]*$/u;
const MAX_TOKEN_CHARS = 512;

/** `$5` is an amount and `$HOME` a variable, whatever the catalog holds. */
const isPlainText = (word: string): boolean => /^[\p{Lu}\P{L}]+$/u.test(word);

/** The `$name` and `$name@namespace` tokens in a prompt's prose, in order. */
export function findReferences(prompt: string): Reference[] {
  if (!prompt.includes("$")) return [];
  return [...blankCode(prompt).matchAll(TOKEN)].flatMap(({ 0: token, index: start }) => {
    const [, text, word, namespace] = (token.length <= MAX_TOKEN_CHARS && FORM.exec(token)) || [];
    if (!text || !word || (!namespace && isPlainText(word))) return [];
    return { text, start, name: foldName(word), namespace: namespace?.toLowerCase() };
  });
}
