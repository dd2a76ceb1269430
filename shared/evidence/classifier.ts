import { memoize } from "../memoize.ts";
import { classOf, cueScale, decodeCells, isAscii, STEP_WEIGHTS, stepOf } from "./cues.ts";
import { BIASES, CUE_WEIGHTS, OTHER_CUE_WEIGHTS } from "./phrasing-weights.ts";

/** The table is searched as it stands, since parsing all of it would take a hook longer than the rest of its work. */
function rowOf(cue: string): string | undefined {
  const table = isAscii(cue) ? CUE_WEIGHTS : OTHER_CUE_WEIGHTS;
  let low = 0;
  let high = table.length;
  while (low < high) {
    const start = table.lastIndexOf("\n", ((low + high) >>> 1) - 1) + 1;
    const space = table.indexOf(" ", start);
    const end = table.indexOf("\n", space);
    const found = table.slice(start, space);
    if (found === cue) return table.slice(space + 1, end);
    if (found < cue) low = end + 1;
    else high = start;
  }
  return undefined;
}

const MAX_CACHED_CUES = 50_000;
const MAX_CACHED_COUNTS = 200;

/** A cell for each class that the cue speaks for or against. */
const cellsOf = memoize(MAX_CACHED_CUES, (cue: string) => decodeCells(rowOf(cue) ?? ""));

/** From 1, for a term that no phrasing has, to near 0, for one that people use whatever they ask for. */
export const rarityOf = (term: string): number => 1 / (1 + cellsOf(term).length / 8);

/** The ids of the tasks, and `none`, in the order of `classify`'s result. */
export const CLASSES: readonly string[] = Object.keys(BIASES);
const PRIOR_ODDS = Object.values(BIASES).map(Math.exp);

/** What a weight multiplies the odds by, among so many cues. It spares each sentence an `exp` for every class. */
const factorsAmong = memoize(MAX_CACHED_COUNTS, (count: number) =>
  new Float64Array(STEP_WEIGHTS).map((weight) => Math.exp(weight * cueScale(count))),
);

/** The probability of each class for one sentence's cues, by multinomial logistic regression. */
export function classify(cues: readonly string[]): number[] {
  const odds = PRIOR_ODDS.slice();
  const factors = factorsAmong(cues.length);
  for (const cue of cues) {
    const cells = cellsOf(cue);
    for (let at = 0; at < cells.length; at++) odds[classOf(cells[at]!)]! *= factors[stepOf(cells[at]!)]!;
  }
  let total = 0;
  for (let at = 0; at < odds.length; at++) total += odds[at]!;
  for (let at = 0; at < odds.length; at++) odds[at]! /= total;
  return odds;
}
