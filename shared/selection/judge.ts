export const DEFAULT_THRESHOLD = 0.375;
const DEFAULT_FALL_OFF = 0.5;

export interface Cut {
  /** The least score that passes. At 0 everything does. */
  threshold: number;
  /** A match with less than this share of the best one's evidence is padding. */
  fallOff?: number;
}

const odds = (score: number): number => score / (1 - score);

/** Which of the ranker's matches, given best first, are worth offering when no model has a say. */
export function judge<M extends { score: number }>(matches: M[], { threshold, fallOff = DEFAULT_FALL_OFF }: Cut): M[] {
  const floor = threshold === 0 ? 0 : fallOff * odds(matches[0]?.score ?? 0);
  return matches.filter(({ score }) => score >= threshold && odds(score) >= floor);
}
