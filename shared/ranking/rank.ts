import { parseTask } from "./query.ts";
import { Search } from "./search.ts";
import { buildSegment, type Rankable, type Segment } from "./segment.ts";

/** The evidence, counted in words that only one record has, that earns a score of one half. */
const HALF_SCORE_EVIDENCE = 2;

/** A segment, and what its keys stand for. A key with no item is superseded or unwanted, and is skipped. */
export interface Shelf<T> {
  segment: Segment;
  itemOf(key: number): T | undefined;
}

/** A shelf for items that are not stored anywhere, such as the candidates of one call. */
export const shelfOf = <T extends Rankable>(items: readonly T[]): Shelf<T> => ({
  segment: buildSegment(items),
  itemOf: (position) => items[position],
});

export interface Match<T> {
  item: T;
  /** From 0 to 1, and comparable between pools of different sizes. */
  score: number;
  /** What earned the score. Most matches are never asked. */
  why(): string;
  /** Matches with one topic serve the same need. */
  topic?: string;
  /** Whether it is plausible but not likely, so that only its name is worth giving. */
  nameOnly?: boolean;
  /** Whether its author says that it is not for this task. */
  isRuledOut?: boolean;
}

/** An item, and where a `Search` of its shelves has its evidence. */
export interface Hit<T> {
  item: T;
  evidence: number;
  shelf: number;
  document: number;
}

/** The `limit` items with the most evidence, best first, of those that have more than `least`. */
export function bestOf<T>(shelves: readonly Shelf<T>[], search: Search, limit: number, least = -Infinity): Hit<T>[] {
  const best: Hit<T>[] = [];
  let toBeat = least;
  shelves.forEach(({ segment, itemOf }, shelf) => {
    const gathered = search.evidence[shelf]!;
    for (let document = 0; document < gathered.length; document++) {
      const evidence = gathered[document]!;
      const item = evidence > toBeat ? itemOf(segment.keys[document]!) : undefined;
      if (item === undefined) continue;
      let at = Math.min(best.length, limit - 1);
      for (; at > 0 && best[at - 1]!.evidence < evidence; at--) best[at] = best[at - 1]!;
      best[at] = { item, evidence, shelf, document };
      if (best.length === limit) toBeat = best[limit - 1]!.evidence;
    }
  });
  return best;
}

export const sharedWords = (words: string[]): string =>
  words.length > 0 ? `matches ${words.join(", ")}` : "no word in common";

/**
 * The best `limit` items for a task by BM25F, with word statistics summed over all the shelves.
 * Items that share nothing with the task come last, with a score of 0. `unseen` is as for `Search`.
 *
 * @example rank([shelfOf(skills)], "the deploy failed", 12)
 */
export function rank<T>(shelves: readonly Shelf<T>[], task: string, limit: number, unseen = 0): Match<T>[] {
  const segments = shelves.map(({ segment }) => segment);
  const search = new Search(segments, parseTask(task), unseen);
  return bestOf(shelves, search, limit).map(({ item, evidence, shelf, document }) => ({
    item,
    score: evidence > 0 ? evidence / (evidence + HALF_SCORE_EVIDENCE) : 0,
    why: () => sharedWords(search.wordsFor(shelf, document)),
  }));
}
