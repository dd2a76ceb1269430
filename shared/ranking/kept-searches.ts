// Searches that come again from one prompt to the next, such as a task's in one stack.
import type { Lexicon } from "./lexicon.ts";
import type { QueryTerm } from "./query.ts";
import { bestOf, type Hit, hitsAmong, leadersOf, type Place, type Shelf, SPARE_LEADERS } from "./rank.ts";
import { Search } from "./search.ts";

const MAX_KEPT = 1024;

/** Only places are kept, since which of them have an item may change at any time. */
let kept = { lexicon: "", leaders: new Map<string, Place[]>() };

export interface KeptSearch {
  /** It must always stand for the same query and limit. */
  key: string;
  query(): QueryTerm[];
  limit: number;
}

/** The best items that have any evidence. */
export function bestOfKept<T>(
  shelves: readonly Shelf<T>[],
  lexicon: Lexicon,
  { key, query, limit }: KeptSearch,
): Hit<T>[] {
  if (kept.lexicon !== lexicon.id || kept.leaders.size >= MAX_KEPT) kept = { lexicon: lexicon.id, leaders: new Map() };
  let search: Search | undefined;
  let leaders = kept.leaders.get(key);
  if (!leaders) {
    search = new Search(lexicon, query());
    leaders = leadersOf(search, limit + SPARE_LEADERS, 0);
    kept.leaders.set(key, leaders);
  }
  return hitsAmong(shelves, leaders, limit) ?? bestOf(shelves, search ?? new Search(lexicon, query()), limit, 0);
}
