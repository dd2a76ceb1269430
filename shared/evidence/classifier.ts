import { cueScale, decodeWeights } from "./cues.ts";
import { BIASES, CUE_WEIGHTS } from "./phrasing-weights.ts";

/** The table is searched as it stands, since parsing all of it would take a hook longer than the rest of its work. */
function rowOf(cue: string): string | undefined {
  let [low, high] = [0, CUE_WEIGHTS.length];
  while (low < high) {
    const start = CUE_WEIGHTS.lastIndexOf("\n", ((low + high) >>> 1) - 1) + 1;
    const [space, end] = [CUE_WEIGHTS.indexOf(" ", start), CUE_WEIGHTS.indexOf("\n", start)];
    const found = CUE_WEIGHTS.slice(start, space);
    if (found === cue) return CUE_WEIGHTS.slice(space + 1, end);
    if (found < cue) low = end + 1;
    else high = start;
  }
  return undefined;
}

const MAX_CACHED_CUES = 50_000;
const rows = new Map<string, number[]>();

/** A class's position, then its weight, for each class that the cue speaks for or against. */
function weightsOf(cue: string): number[] {
  let weights = rows.get(cue);
  if (!weights) {
    if (rows.size >= MAX_CACHED_CUES) rows.clear();
    weights = decodeWeights(rowOf(cue) ?? "");
    rows.set(cue, weights);
  }
  return weights;
}

/** From 1, for a term that no phrasing has, to near 0, for one that people use whatever they ask for. */
export const rarityOf = (term: string): number => 1 / (1 + weightsOf(term).length / 16);

/** The ids of the tasks, and `none`, in the order of `classify`'s result. */
export const CLASSES: readonly string[] = Object.keys(BIASES);
const PRIOR = Float64Array.from(Object.values(BIASES));

/** The probability of each class for one sentence's cues, by multinomial logistic regression. */
export function classify(cues: readonly string[]): Float64Array {
  const odds = PRIOR.slice();
  const scale = cueScale(cues.length);
  for (const cue of cues) {
    const weights = weightsOf(cue);
    for (let at = 0; at < weights.length; at += 2) odds[weights[at]!]! += weights[at + 1]! * scale;
  }
  let total = 0;
  for (let at = 0; at < odds.length; at++) total += odds[at] = Math.exp(odds[at]!);
  for (let at = 0; at < odds.length; at++) odds[at]! /= total;
  return odds;
}
