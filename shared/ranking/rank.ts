import { Lexicon } from "./lexicon.ts";
import { parseTask } from "./query.ts";
import { Search } from "./search.ts";
import { buildSegment, type Rankable, type Segment } from "./segment.ts";

/** The evidence, counted in words that only one record has, that earns a score of one half. */
const HALF_SCORE_EVIDENCE = 2;

/** A segment, and what its keys stand for. A key with no item is superseded or unwanted, and is skipped. */
export interface Shelf<T> {
  segment: Segment;
  itemOf(key: number): T | undefined;
  /** Not everyone who searches in this process has it. Such shelves come last. */
  isRestricted?: boolean;
}

/** A shelf for items that are not stored anywhere, such as the candidates of one call. */
export const shelfOf = <T extends Rankable>(items: readonly T[]): Shelf<T> => ({
  segment: buildSegment(items),
  itemOf: (position) => items[position],
});

/** The same shelves, on which a search finds only the items that are wanted. */
export const onlyWith = <T>(shelves: Shelf<T>[], isWanted: (item: T) => boolean): Shelf<T>[] =>
  shelves.map((shelf) => ({
    ...shelf,
    itemOf(key) {
      const item = shelf.itemOf(key);
      return item !== undefined && isWanted(item) ? item : undefined;
    },
  }));

export function lexiconOf(shelves: readonly Shelf<unknown>[]): Lexicon {
  const segments = shelves.map(({ segment }) => segment);
  const restricted = shelves.findIndex(({ isRestricted }) => isRestricted);
  return new Lexicon(segments, restricted < 0 ? segments.length : restricted);
}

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

/** A document, and its evidence in a `Search`. */
export interface Place {
  evidence: number;
  shelf: number;
  document: number;
}

/** An item, and where a `Search` of its shelves has its evidence. */
export interface Hit<T> extends Place {
  item: T;
}

/** The first document from `from` on that has more evidence than `toBeat`, or else the number of documents. */
function nextAbove(gathered: Float32Array, from: number, toBeat: number): number {
  let document = from;
  while (document < gathered.length && gathered[document]! <= toBeat) document++;
  return document;
}

/** The `limit` wanted documents with the most evidence, best first, of those that have more than `least`. */
export function leadersOf(search: Search, limit: number, least: number, isWanted?: (place: Place) => boolean): Place[] {
  const best: Place[] = [];
  let toBeat = least;
  for (let shelf = 0; shelf < search.evidence.length; shelf++) {
    const gathered = search.evidence[shelf]!;
    for (let document = 0; ; document++) {
      document = nextAbove(gathered, document, toBeat);
      if (document === gathered.length) break;
      const place = { evidence: gathered[document]!, shelf, document };
      if (isWanted && !isWanted(place)) continue;
      let at = Math.min(best.length, limit - 1);
      for (; at > 0 && best[at - 1]!.evidence < place.evidence; at--) best[at] = best[at - 1]!;
      best[at] = place;
      if (best.length === limit) toBeat = best[limit - 1]!.evidence;
    }
  }
  return best;
}

const itemAt = <T>(shelves: readonly Shelf<T>[], { shelf, document }: Place): T | undefined =>
  shelves[shelf]!.itemOf(shelves[shelf]!.segment.keys[document]!);

/** How many leaders are taken beyond a limit, to stand in for those that have no item. */
export const SPARE_LEADERS = 8;

/** The first `limit` items of `limit + SPARE_LEADERS` leaders, or nothing if too few of those have an item. */
export function hitsAmong<T>(shelves: readonly Shelf<T>[], leaders: Place[], limit: number): Hit<T>[] | undefined {
  const hits: Hit<T>[] = [];
  for (const place of leaders) {
    const item = itemAt(shelves, place);
    if (item !== undefined) hits.push({ item, evidence: place.evidence, shelf: place.shelf, document: place.document });
    if (hits.length === limit) return hits;
  }
  return leaders.length < limit + SPARE_LEADERS ? hits : undefined;
}

/** The `limit` items with the most evidence, best first, of those that have more than `least`. */
export function bestOf<T>(shelves: readonly Shelf<T>[], search: Search, limit: number, least = -Infinity): Hit<T>[] {
  const hasItem = (place: Place) => itemAt(shelves, place) !== undefined;
  // Finding an item may mean parsing its row, so the documents that only lead for a while are not asked for theirs.
  return (
    hitsAmong(shelves, leadersOf(search, limit + SPARE_LEADERS, least), limit) ??
    hitsAmong(shelves, leadersOf(search, limit, least, hasItem), limit)!
  );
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
  const search = new Search(lexiconOf(shelves), parseTask(task), { unseen });
  return bestOf(shelves, search, limit).map(({ item, evidence, shelf, document }) => ({
    item,
    score: evidence > 0 ? evidence / (evidence + HALF_SCORE_EVIDENCE) : 0,
    why: () => sharedWords(search.wordsFor(shelf, document)),
  }));
}
