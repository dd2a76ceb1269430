// The record that a mistyped name may have meant. It is only ever shown to the user.
import { isWithin } from "../../shared/edits.ts";
import { SLIP_MAX_CHARS, slipsOf, TWO_EDITS_FROM_CHARS } from "../../shared/records/slips.ts";
import type { Catalog } from "./catalog.ts";

const RANKED = 20;

/** Two slips in a long name, the same words in another order, or all but one of three or more. */
function isClose(typed: string, name: string): boolean {
  const [given, words] = [typed.split("-"), name.split("-")];
  const hasMostWords = words.length - given.length <= 1 && given.every((word) => words.includes(word));
  return hasMostWords || (typed.length >= TWO_EDITS_FROM_CHARS && isWithin(2, typed, name));
}

/** `typed` is folded. */
export function nearName(catalog: Catalog, typed: string): string | undefined {
  if (typed.length > SLIP_MAX_CHARS) return undefined;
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
