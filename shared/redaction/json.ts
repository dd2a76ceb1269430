import type { Finder, Secret } from "./secret.ts";

/** The inside of a string, or a number. */
interface Scalar {
  start: number;
  end: number;
  isNumber: boolean;
}

const PUNCTUATION = /(?:[ \t\r,:[\]{}]|true|false|null){0,4096}/y;
const NUMBER = /-?\d[\d.eE+-]*/y;
const UNESCAPED = /[^"\\\n]*/y;
const ESCAPE = /\\(?:u[\da-fA-F]{4}|["\\/bfnrt])/y;
/** What is left of a token when the text is cut inside it. */
const STUMP = /(?:\\(?:u\w{0,3})?|t\w{0,2}|f\w{0,3}|n\w{0,2}|-)?$/y;

function skip(pattern: RegExp, text: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(text) ? pattern.lastIndex : at;
}

/** The scalars from `from` to the end of the line, if there is nothing but JSON. */
function scalarsFrom(text: string, from: number, lineEnd: number): Scalar[] | undefined {
  const scalars: Scalar[] = [];
  for (let at = from; at < lineEnd; ) {
    if (text[at] === '"') {
      let end = skip(UNESCAPED, text, at + 1);
      for (let next = skip(ESCAPE, text, end); next > end; next = skip(ESCAPE, text, end))
        end = skip(UNESCAPED, text, next);
      scalars.push({ start: at + 1, end, isNumber: false });
      if (text[end] !== '"') return skip(STUMP, text, end) === text.length ? scalars : undefined;
      at = end + 1;
      continue;
    }
    const end = skip(NUMBER, text, at);
    if (end > at) scalars.push({ start: at, end, isNumber: true });
    const next = skip(PUNCTUATION, text, end);
    if (next === at) return scalars.length > 0 && skip(STUMP, text, at) === text.length ? scalars : undefined;
    at = next;
  }
  return scalars;
}

/**
 * The line that has `index`, and the part of it that is JSON: all, none, or what follows a prefix such as a log's.
 * A string of JSON never runs over lines, so each can be read alone.
 */
function lineAt(text: string, index: number) {
  const start = index === 0 ? 0 : text.lastIndexOf("\n", index - 1) + 1;
  const end = (text.indexOf("\n", index) + 1 || text.length + 1) - 1;
  const line = text.slice(start, end);
  for (const offset of [0, line.indexOf('"')]) {
    const scalars = offset >= 0 && scalarsFrom(text, start + offset, end);
    // After a prefix, the first quote may be the start of a password instead.
    if (scalars) return { jsonStart: offset > 0 ? start + offset + 1 : start, end, scalars };
  }
  return { jsonStart: end, end, scalars: [] };
}

/** The start of the escape that `index` is inside, or else `index`. `from` is known to be inside none. */
function escapeStart(text: string, from: number, index: number): number {
  const slash = text.slice(Math.max(from, index - 5), index).lastIndexOf("\\") + Math.max(from, index - 5);
  if (slash < from || text[slash] !== "\\") return index;
  let first = slash;
  while (first > from && text[first - 1] === "\\") first--;
  return (slash - first) % 2 === 0 && skip(ESCAPE, text, slash) > index ? slash : index;
}

/** The text from about `index` on, with the quote that is open there, so that it reads as it did in the whole. */
export function resumeAt(text: string, index: number): string {
  const { jsonStart, scalars } = lineAt(text, index);
  const scalar = scalars.find(({ end }) => end >= index);
  if (!scalar || index < jsonStart) return text.slice(index);
  if (scalar.isNumber || index < scalar.start) {
    const letters = /[a-z]*$/.exec(text.slice(Math.max(0, index - 4), index))![0].length;
    return text.slice(scalar.start <= index ? scalar.start : index - letters);
  }
  return `"${text.slice(escapeStart(text, scalar.start, index))}`;
}

/** The part of a secret that lies in a scalar, widened to whole escapes or to the whole number. */
function partIn(text: string, { start, end, isNumber }: Scalar, secret: Secret): Secret {
  if (isNumber) return { ...secret, start, end, quote: '"' };
  const last = Math.min(end, secret.end);
  const escaped = escapeStart(text, start, last);
  return {
    ...secret,
    start: escapeStart(text, start, Math.max(start, secret.start)),
    end: escaped < last ? skip(ESCAPE, text, escaped) : last,
  };
}

/**
 * Keeps secrets, which are in order, to the scalar that each starts in, so that the JSON stays valid.
 * Only a private key runs on into others, as in a list of lines.
 */
export function keepToScalars(text: string, secrets: Secret[]): Secret[] {
  const kept: Secret[] = [];
  let line = { jsonStart: 0, end: -1, scalars: [] as Scalar[] };
  let next = 0;
  for (const secret of secrets) {
    if (secret.start > line.end) [line, next] = [lineAt(text, secret.start), 0];
    while (next < line.scalars.length && line.scalars[next]!.end <= secret.start) next++;
    const scalar = line.scalars[next];
    if (secret.start < line.jsonStart) kept.push(secret);
    else if (scalar && scalar.start <= secret.start) {
      kept.push(partIn(text, scalar, secret));
      if (secret.kind === "private-key") kept.push(...laterParts(text, scalar.end + 1, secret));
    }
  }
  return kept;
}

/** What a private key covers after `from`, where its first string has ended: more strings, or lines that are no JSON. */
function laterParts(text: string, from: number, key: Secret): Secret[] {
  const rest = text.slice(from, key.end);
  const parts: Secret[] = [];
  for (let at = 0; at < rest.length; ) {
    const { jsonStart, end, scalars } = lineAt(rest, at);
    if (jsonStart === end && end > at) parts.push({ ...key, start: from + at, end: from + end });
    for (const { start, end, isNumber } of scalars)
      if (!isNumber && end > start) parts.push({ ...key, start: from + start, end: from + end });
    at = end + 1;
  }
  return parts;
}

/** The strings that have escapes, behind which lines, colours or more JSON may hide. */
export function escapedStrings(text: string): Scalar[] {
  const strings: Scalar[] = [];
  for (let slash = text.indexOf("\\"); slash >= 0; ) {
    const { scalars, end } = lineAt(text, slash);
    for (const scalar of scalars) if (text.slice(scalar.start, scalar.end).includes("\\")) strings.push(scalar);
    slash = text.indexOf("\\", end);
  }
  return strings;
}

/** Searches what the strings say, all at once and each on its own line. `find` gives secrets in order and apart. */
export function findInStrings(text: string, strings: Scalar[], find: Finder): Secret[] {
  const said = strings.map(({ start, end }) => unescaped(text.slice(start, end)));
  const lines = said.map((each) => (each.endsWith("\n") ? each : `${each}\n`));
  const found = find(lines.join(""));

  const secrets: Secret[] = [];
  let [next, offset] = [0, 0];
  for (const [index, string] of strings.entries()) {
    const end = offset + said[index]!.length;
    let [saidAt, textAt] = [offset, string.start];
    const original = (position: number): number => {
      for (; saidAt < position; saidAt++) textAt += text[textAt] !== "\\" ? 1 : text[textAt + 1] === "u" ? 6 : 2;
      return textAt;
    };
    for (; next < found.length && found[next]!.start < end; next++) {
      const secret = found[next]!;
      const quote = secret.quote && JSON.stringify(secret.quote).slice(1, -1);
      if (secret.end > offset)
        secrets.push({ ...secret, start: original(secret.start), end: original(Math.min(secret.end, end)), quote });
      if (secret.end > end) break;
    }
    offset += lines[index]!.length;
  }
  return secrets;
}

/** A tab or a colour code may stand raw in a log's JSON, and `JSON.parse` would refuse it. */
const unescaped = (inside: string): string =>
  JSON.parse(`"${inside.replace(/[^ -\uffff]/g, (char) => JSON.stringify(char).slice(1, -1))}"`);
