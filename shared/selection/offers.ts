import type { Match } from "../ranking/rank.ts";
import { compareText } from "../text.ts";
import { DEFAULT_THRESHOLD } from "./judge.ts";
import { DEFAULT_LIMIT, type Question } from "./select.ts";

const MIN_POOL = { withModel: 8, without: 25 };

/** What a developer has chosen. Whatever is left out has its default. */
export interface OfferSettings {
  hasModel: boolean;
  threshold?: number;
  /** Caps a small pool too, which the default does not. */
  maxSkills?: number;
  minPool?: number;
}

/** How the selector is asked which skills to offer for a task, leaving out the names in `known`. */
export const offerQuestion = <T extends { name: string }>(
  task: string,
  rank: (limit: number) => Match<T>[],
  known: ReadonlySet<string>,
  { hasModel, threshold = DEFAULT_THRESHOLD, maxSkills, minPool }: OfferSettings,
): Question<T> => ({
  task,
  // Catalogs keep their rows in different orders, which must not decide a tie.
  rank: (limit) => rank(limit).sort((a, b) => b.score - a.score || compareText(a.item.name, b.item.name)),
  cut: { threshold },
  limit: maxSkills ?? DEFAULT_LIMIT,
  known: { size: known.size, has: ({ name }) => known.has(name) },
  smallPool: { size: minPool ?? MIN_POOL[hasModel ? "withModel" : "without"], limit: maxSkills ?? Infinity },
});
