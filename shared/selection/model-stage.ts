import type { Scores } from "../deciding/model.ts";
import type { Match } from "../ranking/rank.ts";
import { byTier, type Picked, pickOf, type Verdict } from "./picks.ts";

export const DEFAULT_SHORTLIST = 50;

export const FAIL_MODES = ["ranker", "closed", "open"] as const;
export type FailMode = (typeof FAIL_MODES)[number];

/** A decision model as the selector's second stage. */
export interface ModelStage<T> {
  score(shortlist: T[]): Promise<Scores>;
  /** How many of the ranker's best it is asked about. */
  shortlist: number;
  /** The least score from the model. */
  threshold: number;
  /** What becomes of the candidates that it did not score. */
  failMode: FailMode;
}

/** Has the model score the best of `candidates`. `fallback` is what would pass without it. */
export async function askModel<T>(
  model: ModelStage<T>,
  candidates: Match<T>[],
  fallback: Picked<T>[],
): Promise<Verdict<T>> {
  const { threshold, failMode } = model;
  // In a pool too large to ask about whole, sharing no word rules a candidate out.
  const asksAll = candidates.length <= model.shortlist || threshold === 0;
  const shortlist = candidates.filter(({ score }) => asksAll || score > 0).slice(0, model.shortlist);
  if (shortlist.length === 0) return { picks: [], isOpen: false };

  const { scores, failure } = await model.score(shortlist.map(({ item }) => item));
  const scored = shortlist
    .map((match, at) => ({ ...pickOf(match), score: scores[at] ?? -1 }))
    .filter(({ score }) => score >= threshold)
    .map((pick) => ({ ...pick, why: `the model scored it ${pick.score.toFixed(2)}; ${pick.why}` }))
    .sort((a, b) => b.score - a.score);

  // A wrong setting must not open the gates on every prompt.
  const isOpen = failMode === "open" && failure !== undefined && !failure.isSetup;
  const byRanker = new Map(failMode === "ranker" ? fallback.map((pick) => [pick.item, pick]) : []);
  const unscored = shortlist
    .filter(({ item }, at) => (scores[at] ?? null) === null && (isOpen || byRanker.has(item)))
    .map((match) => byRanker.get(match.item) ?? pickOf(match))
    .sort(byTier)
    .map((pick) => ({ ...pick, why: `no score from the model; ${pick.why}` }));
  const declined = shortlist.filter((_, at) => (scores[at] ?? 1) < threshold).map(({ item }) => item);
  return { picks: [...scored, ...unscored], declined, isOpen, failure: failure?.message };
}
