import assert from "node:assert/strict";
import * as fc from "fast-check";
import { SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { parseEntry } from "../../../shared/records/entry.ts";
import { foldName } from "../../../shared/records/names.ts";
import { specWarnings } from "../../../shared/records/spec-warnings.ts";
import { Traits } from "../../../shared/records/traits.ts";

export const MAX_CHARS = LIMITS.frontMatterChars;

const KEYS = "name description tags aliases members metadata examples autoload a __proto__ toString <<".split(" ");

export const tokens = [
  ...KEYS.map((key) => `\n${key}: `),
  ...String.raw`[ ] { } " ' \ | > # , : ! *a *b a 1 ~ true é --- ... %YAML`.split(" "),
  ...["&a ", "&b ", "[*a, *a]", "!!binary ", "!!set ", "!!omap ", "!!timestamp ", "? ", "- ", ": ", "a: "],
  ...["\n", "\n  ", " ", "\t", "\u2028", "\u00a0", "\ufeff"],
];

/** What comes before the text. */
export const extra = fc.constantFrom(
  "",
  "---\n",
  "---\nautoload:\n  rules:\n    match:\n      contains: ",
  ...KEYS.map((key) => `---\n${key}: `),
);

function read(text) {
  try {
    const entry = parseEntry(Buffer.from(text));
    const { fields, ...read } = entry;
    assert.equal(foldName(read.declaredName ?? ""), read.declaredName ?? "");
    assert(read.description.length <= LIMITS.descriptionChars);
    // Traits are stored as JSON and checked again when they are read.
    Traits.parse(JSON.parse(JSON.stringify(read.traits)));
    return { ...read, warnings: specWarnings(entry, "a") };
  } catch (error) {
    if (error instanceof SluiceError) return error.code;
    throw error;
  }
}

export function check(text, start) {
  const file = `${start}${text}\n---\nBody`.replace(/^\ufeff+|\r/g, "");
  assert.deepEqual(read(`\ufeff${file.replaceAll("\n", "\r\n")}`), read(file));
}
