// The preview of any text: its failures, its rare lines and its totals, in their order, with each gap named.
import { ALL_PASSED, COMPARISON, FINISHED, LOCATION, SECTION, TOTALS } from "./cues.ts";
import { weighFailures } from "./failures.ts";
import { leftOutBetween, NOTE_BYTES, nameChunks, sizeOf } from "./layout.ts";
import { counter } from "./likeness.ts";
import type { Line } from "./lines.ts";
import { headingsOf, placeOf } from "./reports.ts";
import { isTrouble, type Row, rowsOf, saysSomething } from "./rows.ts";

/** For each state of a run, the size of excerpt in bytes up to which each kind of line is worth adding. */
const WORTHS = {
  failed: { failure: 6000, error: 6000, suspect: 3000, warning: 2800, rare: 2000, odd: 1500, edge: 0 },
  unclear: { failure: 6000, error: 6000, suspect: 4000, warning: 3600, rare: 2400, odd: 3000, edge: 1200 },
  // In prose or source code nearly every line is rare, and worrying words are its subject.
  document: { failure: 5000, error: 4000, suspect: 0, warning: 0, rare: 0, odd: 0, edge: 3600 },
  passed: { failure: 0, error: 600, suspect: 0, warning: 450, rare: 0, odd: 0, edge: 0 },
};
type State = keyof typeof WORTHS;

const ALWAYS = 10_000;
const CLOSING_LINES = 14;
const EDGE_LINES = 10;
/** About what it takes to name a gap. */
const GAP_BYTES = 26;
/** A gap of up to this size is shown in place of its name, while the excerpt stays under `ROOMY_BYTES`. */
const SMALL_GAP_BYTES = 140;
const ROOMY_BYTES = 2800;

function stateOf(rows: Row[], hasFailed: boolean): State {
  const closing = rows.slice(-CLOSING_LINES);
  const lastSaying = (words: RegExp) => (hasFailed ? -1 : closing.findLastIndex(({ body }) => words.test(body)));
  const verdict = lastSaying(ALL_PASSED);
  // Tests that pass often log errors on the way.
  const isClean = !rows.some(({ tone }) => tone === "failure") && !closing.slice(verdict).some(isTrouble);
  if (verdict >= 0 && isClean) return "passed";
  const isVaried = rows.length > 100 && rows.filter(({ isRoutine }) => isRoutine).length < rows.length / 2;
  const troubles = rows.filter(isTrouble);
  const isReport = troubles.length > rows.length / 20 || closing.some(isTrouble);
  if (!hasFailed && isVaried && !isReport) return "document";
  if (troubles.length > 0) return "failed";
  const isUneventful = !rows.some(({ tone, isOdd }) => isOdd || tone === "suspect" || tone === "warning");
  return isUneventful && lastSaying(FINISHED) >= 0 ? "passed" : "unclear";
}

function weigh(rows: Row[], state: State): void {
  const worths = WORTHS[state];
  const nth = counter();
  const filled = rows.filter(saysSomething);
  for (const [at, row] of filled.entries()) {
    const { body, isRoutine, isOdd, pattern } = row;
    const fromEnd = filled.length - 1 - at;
    const fromEdge = Math.min(at, fromEnd);
    const isTelling = [COMPARISON, FINISHED, LOCATION, TOTALS].some((cue) => cue.test(body));
    const isRare = !isRoutine && !row.isLibrary && !isTrouble(row) && row.tone !== "warning";
    row.worth = Math.max(
      row.worth,
      isRare ? (worths.rare * (isTelling ? 1.5 : 1)) / (1 + nth(pattern) + Math.min(fromEdge, 20) / 200) : 0,
      isOdd ? worths.odd / (1 + nth(`odd ${pattern}`) / 4) : 0,
      fromEdge < EDGE_LINES ? worths.edge / (1 + fromEdge / 4) : 0,
      state === "document" && SECTION.test(body) ? 2800 : 0,
      at === 0 && state !== "passed" ? 3000 : 0,
      fromEnd < 4 && (isRare || fromEnd === 0) ? (state === "passed" ? 400 : ALWAYS / (1 + fromEnd)) : 0,
      fromEnd < CLOSING_LINES && !isRoutine && TOTALS.test(body) && nth("totals") < 8 ? ALWAYS : 0,
    );
    const isFind = (isRare || isOdd) && fromEdge >= EDGE_LINES && row.worth > 0;
    for (const label of isFind ? [...headingsOf(filled, at), ...placeOf(filled, at)] : [])
      label.worth = Math.max(label.worth, row.worth * 0.8);
  }
}

const textOf = ({ text, note }: Row): string => (note ? `${text} ${note}` : text);

/** The positions of the rows that are shown. */
function choose(rows: Row[], bytes: number): Set<number> {
  const chosen = new Set<number>();
  const neighbour = (at: number, step: number) => {
    let next = at + step;
    while (rows[next] && !saysSomething(rows[next]!) && Math.abs(next - at) < 8) next += step;
    return Number(chosen.has(next) || !rows[next]);
  };
  let size = GAP_BYTES;
  const wanted = [...rows.keys()].filter((at) => rows[at]!.worth > 0);
  for (const at of wanted.sort((a, b) => rows[b]!.worth - rows[a]!.worth).slice(0, 1000)) {
    const cost = sizeOf([textOf(rows[at]!)]) + GAP_BYTES * (1 - neighbour(at, -1) - neighbour(at, 1));
    if (size + cost > Math.min(bytes, rows[at]!.worth)) continue;
    chosen.add(at);
    size += cost;
  }
  return chosen;
}

/** What stands for the rows between two that are shown: nothing, the rows if they are short, or where they are. */
function gapOf(rows: Row[], from: number, to: number, filled: number): string[] {
  const gap = rows.slice(from, to);
  const [before, after] = [rows[from - 1], rows[to]];
  const count = (after?.number ?? rows.at(-1)!.number + 1) - (before?.number ?? rows[0]!.number - 1) - 1;
  const isWhole = count <= gap.length;
  const texts = isWhole && gap.length <= filled && gap.filter(saysSomething).map(({ text }) => text);
  if (texts && sizeOf(texts) <= filled) return texts;
  const [first, last] = isWhole ? [gap[0]!, gap.at(-1)!] : [before ?? gap[0]!, after ?? gap.at(-1)!];
  return [leftOutBetween(Math.max(count, gap.length), "line", first.chunk, last.chunk)];
}

function render(rows: Row[], chosen: Set<number>, filled: number): string[] {
  const text: string[] = [];
  let from = 0;
  for (const at of [...chosen].sort((a, b) => a - b)) {
    text.push(...gapOf(rows, from, at, filled), textOf(rows[at]!));
    from = at + 1;
  }
  text.push(...gapOf(rows, from, rows.length, filled));
  const shown = new Set(text);
  const gists = new Set(rows.filter((row) => shown.has(row.text) || shown.has(textOf(row))).map(({ gist }) => gist));
  const missed = rows.filter((row) => isTrouble(row) && !gists.has(row.gist)).map(({ chunk }) => chunk);
  return missed.length > 0 ? [...text, `[Error lines not shown: ${missed.length}, in ${nameChunks(missed)}]`] : text;
}

export function excerptOf(lines: Line[], bytes: number, hasFailed: boolean): string[] {
  if (lines.length === 0) return [];
  const rows = rowsOf(lines);
  const state = stateOf(rows.filter(saysSomething), hasFailed);
  weighFailures(rows, WORTHS[state], hasFailed);
  weigh(rows, state);
  for (let room = bytes - NOTE_BYTES; ; room -= 4 * GAP_BYTES) {
    const chosen = choose(rows, room);
    const roomy = state === "failed" && render(rows, chosen, SMALL_GAP_BYTES);
    if (roomy && sizeOf(roomy) <= Math.min(bytes, ROOMY_BYTES)) return roomy;
    const text = render(rows, chosen, GAP_BYTES);
    if (sizeOf(text) <= bytes || room <= 0) return text;
  }
}
