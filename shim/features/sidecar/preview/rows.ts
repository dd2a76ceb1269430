import { COMPARISON, type Cue, cueOf, HINTS, LIBRARY, LOCATION, QUOTED_CODE, withoutPrefix } from "./cues.ts";
import { ceilingOf, cellsOf, gistOf, oddValues, patternOf, shapeOf, tally } from "./likeness.ts";
import type { Line } from "./lines.ts";

/** A line with what is known of it among the others. */
export interface Row extends Line, Cue {
  /** Its text without a runner's prefix. */
  body: string;
  indent: number;
  gist: string;
  pattern: string;
  /** The output has many like it, and not only beside failures. */
  isRoutine: boolean;
  /** It is a frame in a dependency or the runtime, or the source line under one. */
  isLibrary: boolean;
  /** It is like many others but for one thing in which they agree: a column, the size of a number, or the wording. */
  isOdd: boolean;
  /** It is shown if the excerpt then has no more than this many bytes. */
  worth: number;
  /** Added to its text, to count the lines that it stands for. */
  note?: string;
}

const LINE_CHARS = 360;
const PADDING = /(?<=\S) {12,}|([=_*.─⎯━-])\1{11,}/g;
const AMOUNT = /(?<=^|=)-?\d+(?:\.\d+)?(?=[a-zA-Zµ%]{0,3}$)/;
/** This many of a kind make a routine. */
const MANY = 10;
/** How far below a failure its own lines may be. */
const REACH = 30;
/** How many cells may come before the message of a log's line. */
const OPENING_CELLS = 6;

export const isTrouble = ({ tone }: Cue): boolean => tone === "failure" || tone === "error";

export const isOwnPlace = ({ body, isLibrary }: Row): boolean =>
  LOCATION.test(body) && !isLibrary && !QUOTED_CODE.test(body);
export const saysSomething = ({ body }: Row): boolean => /[\p{L}\p{N}]|^\s*[+-] /u.test(body.replace(QUOTED_CODE, ""));

/** The start of a long line, and the part that tells of trouble or else its end. */
function shorten(text: string): string {
  if (text.length <= LINE_CHARS) return text;
  const half = LINE_CHARS / 2;
  const hint = text.slice(half).search(HINTS[0]!);
  const from = Math.min(text.length - half, hint < 0 ? Infinity : Math.max(half, half + hint - 40));
  const cut = `${text.slice(0, half)}${from > half ? "…" : ""}${text.slice(from, from + half)}`;
  return `${cut}${from + half < text.length ? "…" : ""}`.toWellFormed();
}

/** Padding and rules take room, but in a value that is compared they may be the difference. */
const compact = (text: string): string =>
  text.length < 60 || COMPARISON.test(text) ? text : text.replace(PADDING, (run) => run.slice(0, 4));

function rowOf({ text: whole, number, chunk, total }: Line): Row {
  const text = shorten(compact(whole)).replace(/[^\P{Cc}\t]/gu, " ");
  const body = withoutPrefix(text).trimEnd();
  const { tone, sign } = cueOf(body);
  const gist = COMPARISON.test(body) ? body.trim() : gistOf(body);
  return {
    text,
    number,
    chunk,
    total,
    body,
    tone,
    sign,
    gist,
    pattern: patternOf(body),
    indent: body.search(/\S/),
    isRoutine: false,
    isLibrary: false,
    isOdd: false,
    worth: 0,
  };
}

function markRoutine(rows: Row[]): void {
  const logged = tally(rows.filter(({ tone }) => tone === "error").map(({ pattern }) => pattern));
  // An error that is logged all the time is part of the routine.
  const isEvent = (row: Row) => isTrouble(row) && (logged.get(row.pattern) ?? 0) < 5 * MANY;
  let lastTrouble = -Infinity;
  const apart = rows.map((row, at) => {
    if (isEvent(row)) lastTrouble = at;
    return at - lastTrouble > REACH;
  });
  const troubles = rows.filter(isEvent).length;
  for (const keys of [rows.map(({ pattern }) => pattern), rows.map(({ body }) => shapeOf(body))]) {
    const [all, far] = [tally(keys), tally(keys.filter((_, at) => apart[at]))];
    for (const [at, key] of keys.entries())
      rows[at]!.isRoutine ||=
        (far.get(key) ?? 0) >= MANY || all.get(key)! >= MANY + (rows[at]!.tone === "calm" ? 0 : 3 * troubles);
  }
}

/** Routine lines with as many cells make a table, and so do errors or warnings of one pattern. */
function markOdd(rows: Row[]): void {
  const split = rows
    .filter((row) => row.tone !== "calm" && (row.isRoutine || row.tone !== "plain"))
    .map((row) => ({ row, cells: cellsOf(row.gist) }));
  const tableOf = ({ row, cells }: (typeof split)[number]) => `${cells.length} ${row.sign && row.pattern}`;
  for (const table of Map.groupBy(split, tableOf).values()) {
    for (const column of table.length > MANY ? table[0]!.cells.keys() : []) {
      const odd = oddValues(tally(table.map(({ cells }) => cells[column]!)));
      const amounts = table.map(({ cells }) => Number(AMOUNT.exec(cells[column]!)?.[0]));
      const ceiling = ceilingOf(amounts);
      const hasFewNegatives = amounts.filter((amount) => amount < 0).length <= table.length / 50;
      for (const [at, { row, cells }] of table.entries())
        row.isOdd ||= odd.has(cells[column]!) || amounts[at]! > ceiling || (hasFewNegatives && amounts[at]! < 0);
    }
  }
}

/** Whatever follows, a log's lines open with the same columns. One is its level or state, in words that we may not know. */
function markOddOpenings(rows: Row[]): void {
  const split = rows
    .filter(({ isRoutine }) => isRoutine)
    .map((row) => ({ row, cells: cellsOf(row.gist).slice(0, OPENING_CELLS) }));
  for (let column = 0; column < OPENING_CELLS; column++) {
    const table = split.filter(({ cells }) => /^\W*\p{L}[\p{L}_]*\W*$/u.test(cells[column] ?? ""));
    if (table.length < 0.95 * split.length) continue;
    const odd = oddValues(tally(table.map(({ cells }) => cells[column]!)));
    for (const { row, cells } of table) row.isOdd ||= row.tone !== "calm" && odd.has(cells[column]!);
  }
}

/** Among the lines of a few statements, that of another has the same shape and says something new. */
function markOddWording(rows: Row[]): void {
  const routine = rows.filter(({ isRoutine }) => isRoutine);
  const odd = oddValues(tally(routine.map(({ pattern }) => pattern)));
  for (const row of routine) row.isOdd ||= row.tone !== "calm" && odd.has(row.pattern);
}

export function rowsOf(lines: Line[]): Row[] {
  const rows = lines.map(rowOf);
  const filled = rows.filter(({ body }) => body);
  for (const [at, row] of filled.entries()) {
    const above = filled[at - 1];
    const isQuoted = above?.isLibrary && row.indent > above.indent && !LOCATION.test(row.body);
    row.isLibrary = isQuoted || LIBRARY.test(row.body);
  }
  markRoutine(filled);
  markOdd(filled);
  markOddOpenings(filled);
  markOddWording(filled);
  // A worrying word that is all over the routine lines is part of the names of tests, or of the like.
  const signs = tally(filled.filter(({ tone }) => tone === "suspect").map(({ sign }) => sign));
  for (const row of filled)
    if (row.tone === "suspect" && row.isRoutine && signs.get(row.sign)! > MANY / 2) row.tone = "plain";
  return rows;
}
