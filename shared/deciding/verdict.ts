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

/** What a model is to be asked about. In a pool too large to ask about whole, sharing no word rules a candidate out. */
export const shortlistOf = <T>(matches: Match<T>[], size: number): Match<T>[] =>
  matches.length <= size ? matches : matches.filter(({ score }) => score > 0).slice(0, size);

export interface VerdictOptions {
  /** The least score from the model. */
  threshold: number;
  /** What becomes of the candidates that the model did not score. */
  failMode: FailMode;
  /** The ranker's own cut, for the mode of that name. */
  cut: Omit<Cut, "limit">;
}

/** Every candidate that passes, best first: those that the model scored, then those that `failMode` lets through. */
export function verdictOf<T>(shortlist: Match<T>[], { scores, failure }: Scores, options: VerdictOptions) {
  const { threshold, failMode, cut } = options;
  const scored = shortlist
    .flatMap((match, at) => {
      const score = scores[at] ?? -1;
      return score >= threshold
        ? { item: match.item, score, why: `the model scored it ${score.toFixed(2)}; ${whyOf(match)}` }
        : [];
    })
    .sort((a, b) => b.score - a.score);

  // A wrong setting must not open the gates on every prompt.
  const isOpen = failMode === "open" && failure !== undefined && !failure.isSetup;
  const byRanker = new Set(failMode === "ranker" ? cutMatches(shortlist, { ...cut, limit: Infinity }) : []);
  const unscored = shortlist
    .filter((match, at) => (scores[at] ?? null) === null && (isOpen || byRanker.has(match)))
    .map((match) => ({ ...pickOf(match), why: `no score from the model; ${whyOf(match)}` }));
  return { picks: [...scored, ...unscored], isOpen };
}
