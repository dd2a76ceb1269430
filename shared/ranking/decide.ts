import { type Match, rank, type Shelf } from "./rank.ts";
import { buildSegment, type Rankable } from "./segment.ts";

export const DEFAULT_LIMIT = 12;
export const DEFAULT_THRESHOLD = 0.375;
/** A match with less than this share of the best one's evidence is padding. */
const FALL_OFF = 0.5;

export interface Cut {
  limit: number;
  /** The least score that is picked. At 0 nothing but `limit` cuts. */
  threshold: number;
}

/** A shelf for items that are not stored anywhere, such as the candidates of one call. */
export const shelfOf = <T extends Rankable>(items: readonly T[]): Shelf<T> => ({
  segment: buildSegment(items),
  itemOf: (position) => items[position],
});

const odds = (score: number): number => score / (1 - score);

/** Ranks, then keeps what is worth telling the model about. */
export function decide<T>(shelves: readonly Shelf<T>[], task: string, { limit, threshold }: Cut): Match<T>[] {
  const matches = rank(shelves, task, limit);
  if (threshold === 0) return matches;
  const floor = FALL_OFF * odds(matches[0]?.score ?? 0);
  return matches.filter(({ score }) => score >= threshold && odds(score) >= floor);
}

export const whyOf = ({ words }: Match<unknown>): string =>
  words.length > 0 ? `matches ${words.join(", ")}` : "no word in common";
