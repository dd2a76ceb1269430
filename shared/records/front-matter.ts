import { type Document, isMap, isNode, isScalar, type Scalar, visit } from "yaml";
import { stripAnsi } from "../ansi.ts";
import { messageOf, SluiceError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { plainSpaces } from "../yaml-spaces.ts";
import { invalidRecord } from "./document.ts";
import { type Note, outdentKeys, parse, quoteGlobs, quoteProse } from "./yaml-repairs.ts";

export interface FrontMatter {
  /** By key in lower case. */
  fields: Record<string, unknown>;
  /** What was read as its author meant it, though YAML would not. */
  repairs: { key: string; fault: string }[];
  /** By key in lower case, the line of the file that it is on. */
  lines: Record<string, number>;
}

const ODD_SPACE = "has a no-break or invisible space; type a plain one";

function asTyped(_: unknown, scalar: Scalar): void {
  if (typeof scalar.value === "number") scalar.value = scalar.source;
}

function toFields(document: Document): Record<string, unknown> {
  if (document.contents === null) return {};
  if (!isMap(document.contents)) throw invalidRecord("The front matter is not a list of `key: value` lines.");
  for (const { key, value } of document.contents.items) {
    // `name: 2048` and `description: 3.10` are text as typed, whatever YAML would make of them.
    const isText = /^(?:name|description)$/i.test(String(key));
    if (isText && isScalar(value) && value.value !== null && typeof value.value !== "string")
      value.value = value.source;
    // So is `contains: 1.10` in a rule.
    if (/^(?:aliases|autoload|members|tags)$/i.test(String(key)) && isNode(value)) visit(value, { Scalar: asTyped });
  }
  try {
    return Object.fromEntries(
      Object.entries(document.toJS()).map(([key, value]) => [stripAnsi(key).toLowerCase(), value]),
    );
  } catch (error) {
    throw invalidRecord(`The front matter is not valid YAML: ${messageOf(error)}. Put the value in quotes.`);
  }
}

/** Parses the YAML between an entry file's `---` lines, which starts on line `line` of the file. */
export function parseFrontMatter({ text: typed, line }: { text: string; line: number }): FrontMatter {
  if (typed.length > LIMITS.frontMatterChars) {
    const limit = LIMITS.frontMatterChars.toLocaleString("en-US");
    throw new SluiceError("too_large", `The front matter is over ${limit} characters. Move the detail into the body.`);
  }
  const repairs: FrontMatter["repairs"] = [];
  const note: Note = (key, fault) => {
    if (!repairs.some((one) => one.key === key && one.fault === fault)) repairs.push({ key, fault });
  };
  const { text: spaced, respaced } = plainSpaces(typed);
  const globsQuoted = quoteGlobs(spaced, note);
  const strict = parse(globsQuoted);
  const isBroken = strict.errors.length > 0;
  const text = isBroken ? outdentKeys(globsQuoted, note) : globsQuoted;
  const quoted = quoteProse(text, isBroken, note);
  const lenient = quoted === globsQuoted ? strict : parse(quoted);
  const [error] = lenient.errors;
  if (!error) {
    const keys = text.split("\n").map((row) => /^["']?((?:[^\s:"'#-][^\s:"']*)?)/.exec(row)![1]!.toLowerCase());
    for (const at of respaced) note(keys.slice(0, at + 1).findLast(Boolean) ?? "---", ODD_SPACE);
    return { fields: toFields(lenient), repairs, lines: Object.fromEntries(keys.map((key, at) => [key, line + at])) };
  }

  // A quote or bracket left open is noticed past the last line.
  const at = line + quoted.trimEnd().slice(0, error.pos[0]).split("\n").length - 1;
  throw invalidRecord(`The front matter is not valid YAML near line ${at}: ${error.message}. Correct or quote it.`);
}
