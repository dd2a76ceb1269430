// Front matter that YAML refuses or misreads, rewritten to say what its author meant. Every line keeps its number.
import { type Document, parseDocument } from "yaml";

/** Is told of each key that was rewritten, and what its author should do. */
export type Note = (key: string, fault: string) => void;

const READ_AS_TEXT = "was read as plain text, which strict YAML would not do; put it in quotes";

/** A top-level `key:` line with the lines under it. */
const FIELD = /^([\w-]+):((?:[ \t].*)?(?:\n(?:[ \t]*\n)*(?:[ \t]+\S|- ).*)*)$/gm;
const NESTED_VALUE = /^([ \t]+[\w-]+:[ \t]+|[ \t]*-[ \t]+)(\S.*)/gm;

/** Prose, or a closed quote or bracket with more after it. One left open is a mistake, not prose. */
const PROSE = /^(?:[^"'[{|>&#]|"[^"]*"|'[^']*'|\[[^\]]*\])/;
/** Valid YAML that is not what a description's author meant: a tag, a map, or `#123` taken for a comment. */
const MISREAD = /^(?![-"'[{|>&#])(?:!(?!!)|[^#]*(?::\s|\s#[^\s#]))/;
const COMMENTED = /^[^-"'[{|>&#][^#]*\s#\s/;

export const parse = (text: string): Document => parseDocument(text, { prettyErrors: false, logLevel: "error" });
const isValid = (text: string): boolean => parse(text).errors.length === 0;
const isDescription = (key: string): boolean => key.toLowerCase() === "description";
/** Unlike a description, it may be a list. */
const isWhenToUse = (key: string): boolean => /^when[-_]to[-_]use$/i.test(key);

/** A star starts an alias, which needs an anchor. */
const isStrayAlias = (value: string, text: string): boolean =>
  value.startsWith("*") && !text.includes(`&${/^\*([^\s,\]]*)/.exec(value)![1]}`);

/** Quotes the values that authors write as prose and YAML does not take so, such as `description: Use when: …`. */
export function quoteProse(text: string, isBroken: boolean, note: Note): string {
  const isRefused = (value: string, lines: string) =>
    isStrayAlias(value, text) || (isBroken && PROSE.test(value) && !isValid(lines));
  return text.replace(FIELD, (field, key: string, rest: string) => {
    const value = rest.trim();
    if (!isDescription(key) && /^[ \t]*\n/.test(rest)) {
      // Within a block of text, a star is no alias.
      const mayHaveAlias = /[:-][ \t]+\*/.test(rest) && !/[:-][ \t]+[|>]/.test(rest);
      if (!mayHaveAlias && !isRefused(value, field)) return field;
      const quoted = field.replace(NESTED_VALUE, (line, start: string, inner: string) =>
        isRefused(inner, line) ? start + JSON.stringify(inner.trim()) : line,
      );
      if (quoted !== field) note(key, READ_AS_TEXT);
      return quoted;
    }
    const isText = isDescription(key) || isWhenToUse(key);
    if (!(isText && MISREAD.test(value)) && !isRefused(value, field)) {
      if (isText && COMMENTED.test(value))
        note(key, "ends at its `#`, which starts a comment; quote it if the rest belongs");
      return field;
    }
    note(key, READ_AS_TEXT);
    const lines = rest.split("\n").map((line) => line.trim());
    return `${key}: ${JSON.stringify(lines.filter(Boolean).join(" "))}${"\n".repeat(lines.length - 1)}`;
  });
}

const GLOB_FIELD = /^(([ \t]*)(paths|globs):)((?:[ \t].*)?(?:\n(?:[ \t]*\n)*\2(?:[ \t]+\S|- |\]).*)*)$/gim;
const GLOB_IN_BRACKETS = /"[^"]*"|'[^']*'|(?:\{[^{}]*\}|\[[^[\]]*\]|[^,\s])+/g;
const GLOB_ON_LINE = /^([ \t]*(?:-[ \t]+)?)(\S.*?)(?=[ \t]+#|[ \t]*$)/gm;

/** Quotes the globs that start with what YAML takes for an alias, a tag or a bracket, as `*.ts` and `!dist` do. */
export function quoteGlobs(text: string, note: Note): string {
  return text.replace(GLOB_FIELD, (field, start: string, _, key: string, rest: string) => {
    if (/^\s*[|>&]/.test(rest)) return field;
    const quote = (glob: string) =>
      /^(?:[!{@%]|\[.*\].)/.test(glob) || isStrayAlias(glob, text) ? JSON.stringify(glob) : glob;
    const [, opening, items, closing] = /^(\s*\[)(.*)(\][ \t]*(?:#.*)?)$/s.exec(rest) ?? [];
    const quoted =
      items === undefined
        ? rest.replace(GLOB_ON_LINE, (_, lead: string, glob: string) => lead + quote(glob))
        : opening + items.replace(GLOB_IN_BRACKETS, quote) + closing;
    if (quoted !== rest) note(key, READ_AS_TEXT);
    return start + quoted;
  });
}

const KEYS = "name|description|license|paths|allowed-tools|user-invocable|disable-model-invocation";
const INDENTED_KEY = new RegExp(String.raw`^([\w-]+:[ \t]+[^\s|>#&].*\n)[ \t]+(?=(${KEYS}):\s)`, "gm");

/** A known key that is indented under a one-line value would be taken for more of that value. */
export const outdentKeys = (text: string, note: Note): string =>
  text.replace(INDENTED_KEY, (_, above: string, key: string) => {
    note(key, "is indented; start it at the margin");
    return above;
  });
