import { type Document, isMap, isScalar, parseDocument } from "yaml";
import { stripAnsi } from "../ansi.ts";
import { messageOf, SluiceError } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { invalidRecord } from "./document.ts";

export interface FrontMatter {
  /** By key in lower case. */
  fields: Record<string, unknown>;
  /** Keys whose value is not YAML for a plain value, and was read as plain text. */
  repaired: string[];
  /** Keys with a no-break space or the like beside their colon, which was read as a space. */
  respaced: string[];
  /** By key in lower case, the line of the file that it is on. */
  lines: Record<string, number>;
}

/** A top-level `key:` line with the indented lines under it. */
const FIELD = /^([\w-]+):((?:[ \t].*)?(?:\n(?:[ \t]*\n)*[ \t]+\S.*)*)$/gm;
const NESTED_FIELD = /^([ \t]+[\w-]+:[ \t]+)(\S.*)/gm;

/** Prose, or a closed quote or bracket with more after it. One left open is a mistake, not prose. */
const PROSE = /^(?:[^"'[{|>&#]|"[^"]*"|'[^']*'|\[[^\]]*\])/;
/** Valid YAML that is not what a description's author meant: a tag, a map, or `#123` taken for a comment. */
const MISREAD = /^(?![-"'[{|>&#])(?:!(?!!)|[^#]*(?::\s|\s#[^\s#]))/;

const parse = (text: string): Document => parseDocument(text, { prettyErrors: false, logLevel: "error" });
const isValid = (text: string): boolean => parse(text).errors.length === 0;
const isDescription = (key: string): boolean => key.toLowerCase() === "description";

/** Quotes the values that authors write as prose and YAML does not take so, such as `description: Use when: …`. */
function quoteProse(text: string, repaired: string[], isBroken: boolean): string {
  return text.replace(FIELD, (field, key: string, rest: string) => {
    const value = rest.trim();
    const needsQuotes =
      (isDescription(key) && MISREAD.test(value)) || (isBroken && PROSE.test(value) && !isValid(field));
    if (!needsQuotes) return field;
    repaired.push(key);
    if (!isDescription(key) && /^[ \t]*\n/.test(rest)) {
      return field.replace(NESTED_FIELD, (line, start: string, inner: string) =>
        PROSE.test(inner) && !isValid(line) ? start + JSON.stringify(inner.trim()) : line,
      );
    }
    const lines = rest.split("\n");
    // The blank lines keep later errors on the line where the author sees them.
    return `${key}: ${JSON.stringify(
      lines
        .map((line) => line.trim())
        .filter(Boolean)
        .join(" "),
    )}${"\n".repeat(lines.length - 1)}`;
  });
}

/** Text from a web page or a Mac's keyboard has spaces that are letters to YAML. */
function plainSpaces(text: string, respaced: string[]): string {
  return text.replace(/^([\w-]+)[\t\p{Zs}\p{Cf}]*:[\t\p{Zs}\p{Cf}]*/gmu, (start, key: string) => {
    if (/^[\w-]+[ \t]*:(?:[ \t]|$)/.test(start)) return start;
    respaced.push(key);
    return `${key}: `;
  });
}

function toFields(document: Document): Record<string, unknown> {
  if (document.contents === null) return {};
  if (!isMap(document.contents)) throw invalidRecord("The front matter is not a list of `key: value` lines.");
  for (const { key, value } of document.contents.items) {
    // `name: 2048` and `description: 3.10` are text as typed, whatever YAML would make of them.
    const isText = /^(?:name|description)$/i.test(String(key));
    if (isText && isScalar(value) && value.value !== null && typeof value.value !== "string")
      value.value = value.source;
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
  const repaired: string[] = [];
  const respaced: string[] = [];
  const text = plainSpaces(typed, respaced);
  const strict = parse(text);
  const quoted = quoteProse(text, repaired, strict.errors.length > 0);
  const lenient = quoted === text ? strict : parse(quoted);
  const [error] = lenient.errors;
  const keys = text.split("\n").map((row, at) => [/^["']?([^\s:"']*)/.exec(row)![1]!.toLowerCase(), line + at]);
  if (!error) return { fields: toFields(lenient), repaired, respaced, lines: Object.fromEntries(keys) };

  // A quote or bracket left open is noticed past the last line.
  const at = line + quoted.trimEnd().slice(0, error.pos[0]).split("\n").length - 1;
  throw invalidRecord(`The front matter is not valid YAML near line ${at}: ${error.message}. Correct or quote it.`);
}
