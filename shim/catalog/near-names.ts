// The record that a mistyped name may have meant. It is only ever shown to the user.
import { isWithin } from "../../shared/edits.ts";
import type { Catalog } from "./catalog.ts";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz0123456789-"];
const MAX_CHARS = 64;
const TWO_EDITS_FROM_CHARS = 10;
const RANKED = 20;

const cutsOf = (name: string) =>
  Array.from({ length: name.length + 1 }, (_, at) => [name.slice(0, at), name.slice(at)] as const);

const swapsOf = (name: string): string[] =>
  cutsOf(name).map(([head, tail]) => head + tail.charAt(1) + tail.charAt(0) + tail.slice(2));

/** With a letter swapped, left out, added or changed, or two swapped in a long name. The catalog's size does not matter. */
function* slipsOf(name: string): Generator<string> {
  yield* swapsOf(name);
  for (const [head, tail] of cutsOf(name)) {
    yield head + tail.slice(1);
    for (const letter of LETTERS) yield* [head + letter + tail, head + letter + tail.slice(1)];
  }
  if (name.length >= TWO_EDITS_FROM_CHARS) yield* swapsOf(name).flatMap(swapsOf);
}

/** Two slips in a long name, the same words in another order, or all but one of three or more. */
function isClose(typed: string, name: string): boolean {
  const [given, words] = [typed.split("-"), name.split("-")];
  const hasMostWords = words.length - given.length <= 1 && given.every((word) => words.includes(word));
  return hasMostWords || (typed.length >= TWO_EDITS_FROM_CHARS && isWithin(2, typed, name));
}

/** `typed` is folded. */
export function nearName(catalog: Catalog, typed: string): string | undefined {
  if (typed.length > MAX_CHARS) return undefined;
  const { usable } = catalog;
  const slip = slipsOf(typed).find(
    (name) => name !== typed && usable.some((source) => source.get(name) && catalog.isForHere(name, source)),
  );
  if (slip || !typed.includes("-")) return slip;
  return catalog
    .search(typed, RANKED, () => true)
    .map(({ item }) => item.name)
    .find((name) => name !== typed && isClose(typed, name));
}
