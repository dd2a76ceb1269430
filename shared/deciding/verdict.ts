import { type Cut, cutMatches, whyOf } from "../ranking/decide.ts";
import type { Match } from "../ranking/rank.ts";

export const ROUND_DEFAULTS = {
  /** For the whole round, retries included. */
  timeoutMs: 8000,
  /** The most candidates in one call. */
  chunkSize: 50,
  /** The most calls at once, or 0 for all. */
  concurrency: 0,
  maxPromptChars: 4000,
  maxDescriptionChars: 400,
};
export type RoundOptions = typeof ROUND_DEFAULTS;

/** How many of the ranker's best a model is asked about. */
export const DEFAULT_SHORTLIST = 50;

export interface Scores {
  /** For each candidate: from 0 to 1, or null if the model did not say. */
  scores: (number | null)[];
  failure?: { message: string; isSetup: boolean };
}

export const FAIL_MODES = ["ranker", "closed", "open"] as const;
export type FailMode = (typeof FAIL_MODES)[number];

export interface Pick<T> {
  item: T;
  score: number;
  why: string;
}

export const pickOf = <T>(match: Match<T>): Pick<T> => ({ item: match.item, score: match.score, why: whyOf(match) });

export interface VerdictOptions<T> {
  /** Has the model score the shortlist. */
  score(shortlist: T[]): Promise<Scores>;
  shortlist: number;
  /** The least score from the model. */
  threshold: number;
  /** What becomes of the candidates that the model did not score. */
  failMode: FailMode;
  /** The ranker's own cut, for the mode of that name. */
  cut: Omit<Cut, "limit">;
  /** False for what has been chosen before. */
  isNew?(item: T): boolean;
}

export interface Verdict<T> {
  /** All that pass, best first: those that the model scored, then those that `failMode` lets through. */
  picks: Pick<T>[];
  /** Those that the model scored too low. Absent if it was not asked. */
  declined?: T[];
  /** Whether the model failed and `failMode` lifts the cap. */
  isOpen: boolean;
  failure?: string;
}

export const rankerPicks = <T>(matches: Match<T>[], cut: Omit<Cut, "limit">): Match<T>[] =>
  cutMatches(matches, { ...cut, limit: Infinity });

/** Has a model score the best of the ranker's matches. To show that a pool is larger than the shortlist, give more. */
export async function verdictOn<T>(matches: Match<T>[], options: VerdictOptions<T>): Promise<Verdict<T>> {
  const { threshold, failMode, cut, isNew = () => true } = options;
  const fresh = matches.filter(({ item }) => isNew(item));
  // In a pool too large to ask about whole, sharing no word rules a candidate out.
  const asksAll = fresh.length <= options.shortlist || threshold === 0;
  const shortlist = fresh.filter(({ score }) => asksAll || score > 0).slice(0, options.shortlist);
  if (shortlist.length === 0) return { picks: [], isOpen: false };

  const { scores, failure } = await options.score(shortlist.map(({ item }) => item));
  const scored = shortlist
    .map((match, at) => ({ ...pickOf(match), score: scores[at] ?? -1 }))
    .filter(({ score }) => score >= threshold)
    .map((pick) => ({ ...pick, why: `the model scored it ${pick.score.toFixed(2)}; ${pick.why}` }))
    .sort((a, b) => b.score - a.score);

  // A wrong setting must not open the gates on every prompt.
  const isOpen = failMode === "open" && failure !== undefined && !failure.isSetup;
  const byRanker = new Set(failMode === "ranker" ? rankerPicks(matches, cut) : []);
  const unscored = shortlist
    .filter((match, at) => (scores[at] ?? null) === null && (isOpen || byRanker.has(match)))
    .map((match) => ({ ...pickOf(match), why: `no score from the model; ${whyOf(match)}` }));
  const declined = shortlist.filter((_, at) => (scores[at] ?? 1) < threshold).map(({ item }) => item);
  return { picks: [...scored, ...unscored], declined, isOpen, failure: failure?.message };
}
