// The names that a mistyped one may have meant.
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz0123456789-"];
export const SLIP_MAX_CHARS = 64;
export const TWO_EDITS_FROM_CHARS = 10;

const cutsOf = (name: string) =>
  Array.from({ length: name.length + 1 }, (_, at) => [name.slice(0, at), name.slice(at)] as const);

const swapsOf = (name: string): string[] =>
  cutsOf(name).map(([head, tail]) => head + tail.charAt(1) + tail.charAt(0) + tail.slice(2));

/** With a letter swapped, left out, added or changed, or two swapped in a long name. The catalog's size does not matter. */
export function* slipsOf(name: string): Generator<string> {
  if (name.length > SLIP_MAX_CHARS) return;
  yield* swapsOf(name);
  for (const [head, tail] of cutsOf(name)) {
    yield head + tail.slice(1);
    for (const letter of LETTERS) yield* [head + letter + tail, head + letter + tail.slice(1)];
  }
  if (name.length >= TWO_EDITS_FROM_CHARS) yield* swapsOf(name).flatMap(swapsOf);
}
