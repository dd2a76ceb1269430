import type { Match } from "../ranking/rank.ts";

export interface Picked<T> {
  item: T;
  score: number;
  why: string;
  nameOnly?: boolean;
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

export const pickOf = <T>({ item, score, why, nameOnly }: Match<T>): Picked<T> => ({
  item,
  score,
  why: why(),
  ...(nameOnly && { nameOnly }),
});

/** Sorts those that get only their name last, and keeps the order otherwise. */
export const byTier = (a: { nameOnly?: boolean }, b: { nameOnly?: boolean }): number =>
  Number(a.nameOnly ?? false) - Number(b.nameOnly ?? false);

/** A tier with nothing in it is absent. */
export const inTiers = <T extends { nameOnly?: boolean }>(picks: T[]) =>
  Object.groupBy(picks, ({ nameOnly }) => (nameOnly ? "named" : "full"));
