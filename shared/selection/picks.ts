import type { Match } from "../ranking/rank.ts";

export interface Picked<T> {
  item: T;
  score: number;
  why: string;
}

export interface Verdict<T> {
  /** Best first: those that a model scored, then those that `failMode` lets through. */
  picks: Picked<T>[];
  /** Those that the model scored too low. Absent if none was asked. */
  declined?: T[];
  /** Whether the model failed and `failMode` lifts the limit. */
  isOpen: boolean;
  failure?: string;
}

export function pickOf<T>({ item, score, words }: Match<T>): Picked<T> {
  const shared = words();
  return { item, score, why: shared.length > 0 ? `matches ${shared.join(", ")}` : "no word in common" };
}
