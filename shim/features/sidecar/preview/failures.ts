// What each line of each failure is worth, so that many of one kind leave room for the one that differs.
import { COMPARISON, QUOTED_CODE } from "./cues.ts";
import { nameChunks } from "./layout.ts";
import { counter } from "./likeness.ts";
import { marginsOf, type Report, reportsIn } from "./reports.ts";
import { isOwnPlace, isTrouble, type Row } from "./rows.ts";

/** Past this many different reports of one pattern, the first and the odd ones stand for the rest. */
const FLOOD = { trouble: 12, other: 3 };
const MARGIN_SHARE = 0.3;

/** Each line's share of its report's worth: most for the message, the values compared and the user's own frames. */
function* sharesOf({ head, before, after }: Report): Generator<[Row, number]> {
  yield [head, 1];
  for (const [side, rows] of [before, after].entries()) {
    const nth = counter();
    const isMarked = ({ body }: Row) => /^\s*[>❯]/.test(body);
    const codeShare = rows.some(isMarked) ? 0.2 : 0.45;
    // The frames at the top of each stack matter most.
    let depth = 0;
    for (const row of rows) {
      // A library's line is worth showing only where it opens the report, as the place that threw.
      if (nth(row.gist) > 0 || (row.isLibrary && row !== rows[0])) continue;
      if (!row.isLibrary && !isOwnPlace(row)) depth = 0;
      if (row.isLibrary) yield [row, 0.3];
      else if (isOwnPlace(row)) yield [row, 0.95 * 0.85 ** depth++ * 0.95 ** nth("place")];
      else if (isMarked(row)) yield [row, 0.55];
      else if (QUOTED_CODE.test(row.body)) yield [row, codeShare * 0.95 ** nth("code")];
      else if (side > 0 && COMPARISON.test(row.body)) yield [row, 0.95 * 0.95 ** nth("value")];
      else yield [row, Math.max(0.3, (side > 0 ? 0.9 : 0.7) * 0.85 ** nth("line"))];
    }
  }
}

/** Keeps one of each set of reports that say the same, and counts the others beside it. */
function withoutRepeats(reports: Report[]): Report[] {
  const gistOf = ({ head, before, after }: Report) =>
    [head, ...after, ...(isOwnPlace(head) ? [] : before.slice(0, 1))].map(({ gist }) => gist).join("\n");
  return [...Map.groupBy(reports, gistOf).values()].map(([first, ...others]) => {
    if (others.length > 0) first!.head.note = `[${others.length + 1} times]`;
    return first!;
  });
}

/** What the others of a flood keep of their worth. Each failure may name another place to mend, and a log only goes on. */
function shareInFlood({ head }: Report, count: number): number {
  if (!isTrouble(head)) return 0;
  return head.tone === "failure" || count <= 3 * FLOOD.trouble ? 0.45 : 0.15;
}

/** `worths` has what the first report of each tone is worth. Later ones like it are worth less and less. */
export function weighFailures(rows: Row[], worths: Partial<Record<Row["tone"], number>>, hasFailed: boolean): void {
  const families = Map.groupBy(reportsIn(rows), ({ head }) => head.pattern);
  const [nthSign, nthGist] = [counter(), counter()];
  const magnitudeOf = (family: Report[]) => Math.floor(Math.log10(family[0]!.head.total ?? family.length));
  for (const family of [...families.values()].sort((a, b) => magnitudeOf(a) - magnitudeOf(b))) {
    const reports = withoutRepeats(family);
    const { head } = reports[0]!;
    const isFlood = reports.length > FLOOD[isTrouble(head) ? "trouble" : "other"];
    const chunks = family.map((report) => report.head.chunk);
    if (head.total) head.note = `[${head.total} of this pattern]`;
    else if (isFlood) head.note = `[${family.length} of this pattern, with other values: ${nameChunks(chunks)}]`;

    const rarity = isTrouble(head) || family.length <= FLOOD.other ? 1 : head.sign ? 0.6 : 0.3;
    const first = ((worths[head.tone] ?? 0) * rarity) / (1 + nthSign(head.tone + head.sign) / 25);
    let rank = 0;
    for (const report of reports) {
      const standsOut = !isFlood || rank === 0 || report.head.isOdd;
      const worth = first * (standsOut ? 1 / (1 + rank++ / 15) : shareInFlood(report, reports.length));
      for (const [row, share] of sharesOf(report)) {
        const isStale = nthGist(row.gist) > 0 && row !== report.head && !COMPARISON.test(row.body);
        row.worth = Math.max(row.worth, worth * share * (isStale ? 0.5 : 1));
      }
      // Where a report starts and ends is a guess, so spare room goes to the lines beside it.
      for (const margin of hasFailed && standsOut && isTrouble(head) ? marginsOf(rows, report) : [])
        for (const [at, row] of margin.entries()) row.worth = Math.max(row.worth, worth * MARGIN_SHARE * 0.9 ** at);
    }
  }
}
