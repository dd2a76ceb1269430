/** The least score from words alone, or from a model. */
export const DEFAULT_THRESHOLD = 0.375;
/** The least probability at which a skill gets a full offer. A miss costs an agent more than a wrong offer does. */
export const LIKELY = 0.23;
const DEFAULT_FALL_OFF = 0.5;

export interface Cut {
  /** The least score that passes. At 0 everything does. */
  threshold: number;
  /** A match with less than this share of the best one's evidence is padding. */
  fallOff?: number;
}

const odds = (score: number): number => score / (1 - score);

/** Judges matches, given best first, by their words alone. Skills for an agent are judged by `tiersOf`. */
export const cutAt =
  ({ threshold, fallOff = DEFAULT_FALL_OFF }: Cut) =>
  <M extends { score: number }>(matches: M[]): M[] => {
    const floor = threshold === 0 ? 0 : fallOff * odds(matches[0]?.score ?? 0);
    return matches.filter(({ score }) => score >= threshold && odds(score) >= floor);
  };
