import { evidenceOf, type Situation } from "../evidence/evidence.ts";
import { findCandidates, type Pool } from "./candidates.ts";
import { LIKELY } from "./judge.ts";
import { REST, type Weights, weigh } from "./probability.ts";
import type { Skill } from "./profile.ts";
import { DEFAULT_LIMIT, type Question } from "./select.ts";
import { plausibleAt, tiersOf } from "./tiers.ts";

export const MIN_POOL = { withModel: 8, without: 25 };

/** What a developer has chosen. Whatever is left out has its default. */
export interface OfferSettings {
  hasModel: boolean;
  threshold?: number;
  /** Caps a small pool too, which the default does not. */
  maxSkills?: number;
  minPool?: number;
  /** For the script that fits them. */
  weights?: Weights;
}

/** The names of the skills that the model has been told of. */
export interface Told {
  inFull: ReadonlySet<string>;
  /** These may still get a full offer. */
  byName?: ReadonlySet<string>;
}

/** How the selector is asked which skills to offer in a situation. */
export function offerQuestion<Key, T extends Skill>(
  situation: Situation,
  pool: Pool<Key, T>,
  told: Told,
  { hasModel, threshold = LIKELY, maxSkills, minPool, weights }: OfferSettings,
): Question<T> {
  const evidence = evidenceOf(situation);
  const isKnown = ({ name }: T) => told.inFull.has(name);
  return {
    task: situation.prompt,
    rank: (depth) => weigh(findCandidates(pool, evidence, depth), evidence, { weights, rulesOut: threshold > 0 }),
    judge: (matches) =>
      tiersOf(matches, evidence, threshold, isKnown).filter(
        ({ item, nameOnly }) => !(nameOnly && told.byName?.has(item.name)),
      ),
    limit: maxSkills ?? DEFAULT_LIMIT,
    findsAllThatPass: plausibleAt(threshold) > REST,
    known: { size: told.inFull.size, has: isKnown },
    smallPool: { size: minPool ?? MIN_POOL[hasModel ? "withModel" : "without"], limit: maxSkills ?? Infinity },
  };
}
