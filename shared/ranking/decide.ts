import { type Match, rank, type Shelf } from "./rank.ts";
import { buildSegment, type Rankable } from "./segment.ts";

export const DEFAULT_LIMIT = 12;
export const DEFAULT_THRESHOLD = 0.375;
const DEFAULT_FALL_OFF = 0.5;

export interface Cut {
  limit: number;
  /** The least score that is picked. At 0 nothing but `limit` cuts. */
  threshold: number;
  /** A match with less than this share of the best one's evidence is padding. */
  fallOff?: number;
}

/** A shelf for items that are not stored anywhere, such as the candidates of one call. */
export const shelfOf = <T extends Rankable>(items: readonly T[]): Shelf<T> => ({
  segment: buildSegment(items),
  itemOf: (position) => items[position],
});

const odds = (score: number): number => score / (1 - score);

/** The matches, best first, that are worth telling the model about. */
export function cutMatches<M extends { score: number }>(matches: M[], cut: Cut): M[] {
  const { limit, threshold, fallOff = DEFAULT_FALL_OFF } = cut;
  const floor = threshold === 0 ? 0 : fallOff * odds(matches[0]?.score ?? 0);
  return matches.filter(({ score }) => score >= threshold && odds(score) >= floor).slice(0, limit);
}

export const decide = <T>(shelves: readonly Shelf<T>[], task: string, cut: Cut): Match<T>[] =>
  cutMatches(rank(shelves, task, cut.limit), cut);

export function whyOf(match: Match<unknown>): string {
  const words = match.words();
  return words.length > 0 ? `matches ${words.join(", ")}` : "no word in common";
}
