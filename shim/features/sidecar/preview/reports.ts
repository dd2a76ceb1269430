// Finds the lines that belong to each failure, by indentation and rarity alone.
import { COMPARISON, QUOTED_CODE } from "./cues.ts";
import { isOwnPlace, isTrouble, type Row, saysSomething } from "./rows.ts";

/** A line that tells of trouble, with the lines that lead to it, nearest first, and those that follow from it. */
export interface Report {
  head: Row;
  at: number;
  before: Row[];
  after: Row[];
}

const LINES_BEFORE = 12;
const LINES_AFTER = { trouble: 120, other: 8 };
const MARGIN = { before: 4, after: 6 };
const LOOKAHEAD = 3;
const HEADING_REACH = 400;
const NAME = /^[\s-]*"?(?:name|id|title)"?: /;
/** A row of a linter's table, whose indentation only aligns its numbers. */
const ALIGNED = /^\s+\d+:\d+ /;

const isHead = (row: Row): boolean => isTrouble(row) || row.tone === "suspect" || row.tone === "warning";

/** The line that an indented one stands under, and in a tree of fields the name of its item. */
export function headingsOf(rows: Row[], at: number): Row[] {
  const { indent, body } = rows[at]!;
  if (indent === 0) return [];
  const above = rows.slice(Math.max(0, at - HEADING_REACH), at).reverse();
  const heading = above.find((row) => row.body && row.indent < indent && !ALIGNED.test(row.body));
  const name = /^\s+"?\w+"?: /.test(body) ? above.find((row) => row.indent === 0 || NAME.test(row.body)) : undefined;
  return [heading, name].filter((row): row is Row => row !== undefined && !isHead(row));
}

/** The nearest line that names a place in the user's files, for one that names none itself. */
export function placeOf(rows: Row[], at: number): Row[] {
  const place = [0, 1, -1, 2, -2, 3].map((step) => rows[at + step]).find((row) => row && isOwnPlace(row));
  return place && place !== rows[at] && !isHead(place) && place.tone !== "calm" ? [place] : [];
}

/** The lines on either side of a report, nearest first, up to one that is known to be about something else. */
export function marginsOf(rows: Row[], { at, after }: Report): Row[][] {
  const end = after.length > 0 ? rows.indexOf(after.at(-1)!, at) : at;
  const sides = [
    rows.slice(Math.max(0, at - MARGIN.before), at).reverse(),
    rows.slice(end + 1, end + 1 + MARGIN.after),
  ];
  return sides.map((side) => {
    const stop = side.findIndex(({ tone }) => tone !== "plain");
    return side.slice(0, stop < 0 ? undefined : stop).filter((row) => saysSomething(row) && !row.isLibrary);
  });
}

/** `above` has the lines that no earlier report has claimed, nearest first. */
function leadingTo(head: Row, above: Row[]): Row[] {
  const end = above.findIndex((row) => row.body && row.isRoutine && !QUOTED_CODE.test(row.body));
  const unusual = above.slice(0, end < 0 ? undefined : end).filter(saysSomething);
  const place = isOwnPlace(head) ? -1 : above.slice(0, 4).findIndex((row) => !row.body || isOwnPlace(row));
  if (above[place]?.body && above[place].tone === "plain") return [...above.slice(0, place + 1).reverse(), ...unusual];
  // Some runners name each test on the line before its verdict.
  const previous = above.slice(0, 2).find(({ body }) => body);
  return unusual.length === 0 && head.tone === "failure" && previous?.tone === "plain" ? [previous] : unusual;
}

/** The first line of the paragraph that a trouble is in, which names the step where nothing is indented. */
function titleOf(head: Row, above: Row[]): Row[] {
  const title = above[above.findIndex(({ body }) => !body) - 1];
  return isTrouble(head) && title?.tone === "plain" ? [title] : [];
}

/** A line may look routine by chance, or repeat the name of the test, so the next ones must agree. */
function isRoutineAfter(rows: Row[], at: number, count: number): boolean {
  const next = rows.slice(at + 1, at + 1 + count).find((row) => row.body && (!row.isRoutine || row.tone === "calm"));
  return !next || (next === rows[at + 1] ? next.isRoutine : next.tone !== "plain");
}

/** A report runs until the output's routine resumes, at no deeper an indentation than the trouble began at. */
export function reportsIn(rows: Row[]): Report[] {
  const reports: Report[] = [];
  let open: (Report & { indent: number; end: number }) | undefined;
  let claimed = 0;
  for (const [at, row] of rows.entries()) {
    if (!row.body) continue;
    if (open && at >= open.end) open = undefined;
    const outer = open && isTrouble(open.head) ? open : undefined;
    const isNested = open && (row.indent > open.indent || QUOTED_CODE.test(row.body) || row.isLibrary);
    const hasNoLevel = row.tone === "suspect" || row.sign === "";
    if (isTrouble(row) || (isHead(row) && !(outer && hasNoLevel && (isNested || !row.isRoutine)))) {
      const above = rows.slice(Math.max(claimed, at - LINES_BEFORE), at).reverse();
      const before = [...new Set([...headingsOf(rows, at), ...leadingTo(row, above), ...titleOf(row, above)])].filter(
        saysSomething,
      );
      const indent = outer && isTrouble(row) ? Math.min(outer.indent, row.indent) : row.indent;
      open = { head: row, at, before, after: [], indent, end: at + LINES_AFTER[isTrouble(row) ? "trouble" : "other"] };
      reports.push(open);
      claimed = at + 1;
    } else if (open) {
      const isValue = COMPARISON.test(row.body) && open.after.filter(({ isRoutine }) => isRoutine).length < 6;
      const resumes = !isNested && !isValue && isRoutineAfter(rows, at, outer ? LOOKAHEAD : 1);
      if (row.isRoutine && (resumes || row.tone === "calm")) open = undefined;
      else if (saysSomething(row)) open.after.push(row);
      if (open && isNested && !outer) claimed = at + 1;
    }
  }
  return reports;
}
