// The paths that a shell, Python, JavaScript or Ruby script builds from its own place. Nothing is run.
import { posix } from "node:path";
import type { Mention, Reading } from "./mentions.ts";
import { PATH_CHAR } from "./placeholders.ts";

const OWN_FILE = String.raw`\$0\b|\$\{0\}|\$BASH_SOURCE\b|\$\{BASH_SOURCE(?:\[0\])?(?::-\$0)?\}|__file__|__FILE__|__filename|import\.meta\.(?:url|filename)`;
const OWN_FOLDER = String.raw`\$\{(?:0|BASH_SOURCE(?:\[0\])?)%/\*\}|\$PSScriptRoot|__dirname|__dir__|import\.meta\.dir(?:name)?`;
const START = new RegExp(String.raw`(${OWN_FILE})|(${OWN_FOLDER})|(?<![\w./-])(?:\$\{(\w+)\}|\{(\w+)\}|\$?(\w+))`, "g");
const HAS_START = new RegExp(`${OWN_FILE}|${OWN_FOLDER}`);
const ASSIGNMENT = /^\s*(?:(?:export|readonly|local|declare(?: -\w+)?|const|let|var) +)*\$?(\w+)(?:: ?[\w.]+)? ?=(?!=)/;
const MODULES = /^[ \t]*(?:from +\w+|import +[\w., ]+)/gm;
const MODULE = /(?<=(?:from|import|,) *)\b\w+/g;
const IN_BACKTICKS = /`(dirname [^`\n]{1,200})`/g;
/** A line, with those that a formatter has broken it into. */
const STATEMENT = /^(?![ \t]*(?:#|\/\/)).+(?:(?:(?<=[(,])\r?\n|\r?\n(?=[ \t]*(?:[)/]\s|\.\w|\)$))).+){0,8}/gm;
/** Past these, a statement is generated code. */
const MAX_LINE_CHARS = 1000;
const MAX_EXPRESSIONS = 16;

const QUOTED = String.raw`["']([\w. /-]{1,200})["']`;
const STEPS = {
  parents: /\s*\.parents\[(\d{1,2})\]/y,
  parent: /\s*\.parent\b/y,
  /** Leaves the path as it is. */
  same: /\s*\.(?:resolve|absolute)\(\)|["`]|\s*[\d&]?>\s?(?:\/dev\/null|&\d)|\s*(?:&&|;)\s*pwd(?: -P)?/y,
  close: /,?\s*\)/y,
  joined: new RegExp(String.raw`(?:\s*[/,+]\s*|\.joinpath\()${QUOTED}`, "dy"),
  appended: new RegExp(`/(${PATH_CHAR}{1,512})`, "dy"),
};

const isClimb = (path: string): boolean => /^[./]*$/.test(path);

/** For each bracket that is open at the end of a text, whether it is a `dirname`'s. */
function openCalls(before: string): boolean[] {
  const open: boolean[] = [];
  for (const [token] of before.matchAll(/dirname\(|\(\s*dirname\b|[()]/g)) {
    if (token === ")") open.pop();
    else open.push(token.includes("dirname"));
  }
  return open;
}

/** Follows an expression from `from`, where its value is `start`. `named` is its last run of literal parts. */
function evaluate(line: string, from: number, start: string) {
  const open = openCalls(line.slice(0, from));
  let [value, at] = [start, from];
  let named: Reading | undefined;
  function take(step: RegExp) {
    step.lastIndex = at;
    const found = step.exec(line);
    if (found) at = step.lastIndex;
    return found;
  }
  for (let isInRun = false; ; ) {
    const literal = take(STEPS.joined) ?? take(STEPS.appended);
    if (literal) {
      const [first, end] = literal.indices![1]!;
      const part = literal[1]!.replace(/^\//, "");
      if (isInRun && named) named = { ...named, end, path: posix.join(named.path, part) };
      else if (!named || isClimb(named.path))
        named = { start: first + literal[1]!.length - part.length, end, base: value, path: part };
      else return { value: posix.join(value, part, "."), named };
      if (literal[0].startsWith(".joinpath")) open.push(false);
      value = posix.join(value, part, ".");
      isInRun = literal[0].endsWith(literal[1]!) === false;
      continue;
    }
    isInRun = false;
    const levels = take(STEPS.parents)?.[1];
    if (levels) value = posix.join(value, "../".repeat(Number(levels) + 1), ".");
    else if (take(STEPS.parent)) value = posix.join(value, "..");
    else if (take(STEPS.close)) value = open.pop() ? posix.join(value, "..") : value;
    else if (!take(STEPS.same)) return { value, named };
  }
}

/** A Python script imports from its own folder, and from those that it has put on `sys.path`. */
function importsIn(text: string, bases: string[]): Mention[] {
  return [...text.matchAll(MODULES)].flatMap((line) =>
    [...line[0].slice(0, MAX_LINE_CHARS).matchAll(MODULE)].map(({ 0: path, index }): Mention => {
      const start = line.index + index;
      return { kind: "import", readings: bases.map((base) => ({ start, end: start + path.length, base, path })) };
    }),
  );
}

/** An expression that names nothing, as for a folder above the script, gives a mention with an empty path. */
export function computedPathsIn(file: string, text: string): Mention[] {
  const folder = posix.dirname(file);
  const mentions: Mention[] = [];
  const variables = new Map<string, string>();
  const searched = new Set([folder]);
  // Brackets in place of backticks leave every position as it is.
  const statements = HAS_START.test(text) ? text.replace(IN_BACKTICKS, "($1)").matchAll(STATEMENT) : [];
  for (const { 0: line, index: offset } of statements) {
    if (line.length > MAX_LINE_CHARS) continue;
    const [assignment = "", assigned] = ASSIGNMENT.exec(line) ?? [];
    let first: string | undefined;
    let left = MAX_EXPRESSIONS;
    for (const { 0: token, 1: isFile, 2: isFolder, 3: a, 4: b, 5: c, index } of line.matchAll(START)) {
      const start = isFile ? file : isFolder ? folder : variables.get(a ?? b ?? c!);
      if (start === undefined || index < assignment.length) continue;
      if (--left < 0) break;
      const { value, named } = evaluate(line, index + token.length, start);
      first ??= value;
      if (line.includes("sys.path")) searched.add(value);
      const reading = named && !isClimb(named.path) ? named : { start: index, end: index, base: value, path: "" };
      if (value === start && !reading.path) continue;
      mentions.push({
        kind: "computed",
        readings: [{ ...reading, start: offset + reading.start, end: offset + reading.end }],
      });
    }
    if (assigned && first !== undefined) variables.set(assigned, first);
    else if (assigned) variables.delete(assigned);
  }
  return /\.py$/i.test(file) || /^#!.*python/.test(text) ? [...mentions, ...importsIn(text, [...searched])] : mentions;
}
