// Searches that come again from one prompt to the next, such as a task's in one stack.
import type { Lexicon } from "./lexicon.ts";
import type { QueryTerm } from "./query.ts";
import { bestOf, type Hit, hitsAmong, leadersOf, type Place, type Shelf, SPARE_LEADERS } from "./rank.ts";
import { Search } from "./search.ts";

const MAX_KEPT = 1024;
/** Shelves with this share of the documents have much the same word statistics without the rest. */
const NEARLY_ALL = 0.98;

/** Only places are kept, since which of them have an item may change at any time. */
let kept = { lexicon: "", leaders: new Map<string, Place[]>() };

export interface KeptSearch {
  /** It must always stand for the same query and limit. */
  key: string;
  query(): QueryTerm[];
  limit: number;
}

function keptLeaders(lexicon: Lexicon, search: KeptSearch): Place[] {
  const { key, query, limit } = search;
  const { common } = lexicon;
  // Few people have the same private shelves, so what is kept is for the common ones.
  if (common && common.size >= NEARLY_ALL * lexicon.size) {
    const own = leadersOf(new Search(lexicon, query(), { from: common.segments.length }), limit + SPARE_LEADERS, 0);
    const all = [...keptLeaders(common, search), ...own];
    return all.sort((a, b) => b.evidence - a.evidence).slice(0, limit + SPARE_LEADERS);
  }
  if (kept.lexicon !== lexicon.id || kept.leaders.size >= MAX_KEPT) kept = { lexicon: lexicon.id, leaders: new Map() };
  if (!kept.leaders.has(key)) kept.leaders.set(key, leadersOf(new Search(lexicon, query()), limit + SPARE_LEADERS, 0));
  return kept.leaders.get(key)!;
}

/** The best items that have any evidence. */
export const bestOfKept = <T>(shelves: readonly Shelf<T>[], lexicon: Lexicon, search: KeptSearch): Hit<T>[] =>
  hitsAmong(shelves, keptLeaders(lexicon, search), search.limit) ??
  bestOf(shelves, new Search(lexicon, search.query()), search.limit, 0);
