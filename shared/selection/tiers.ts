import type { Evidence } from "../evidence/evidence.ts";
import type { Match } from "../ranking/rank.ts";
import { filesMatching } from "./authors.ts";
import { areDescribedAlike } from "./near-copies.ts";
import { byTier } from "./picks.ts";
import { type Profile, profileOf, type Skill } from "./profile.ts";

/** A second skill for one topic is needed only if the first is wrong, so it must be this much more likely to be offered. */
const FOR_EACH_RIVAL = { full: 0.5, name: 0.72 };

/** The least probability for a name alone. A name costs about a fifteenth of a full offer. */
export const plausibleAt = (threshold: number): number => threshold ** 2.4;

/** A skill that the model has, or is about to be told of. */
interface Given {
  item: Skill;
  profile: Profile;
  topic?: string;
  isFull: boolean;
}

/** Two skills from one template are no copies when only this one has a word of the prompt in its name, or is for a file. */
function isCopyOf(own: Given, other: Given, { terms, files }: Evidence): boolean {
  if (!areDescribedAlike(own.profile, other.profile)) return false;
  const ownFiles = filesMatching(own.item, files);
  if (filesMatching(other.item, ownFiles).length < ownFiles.length) return false;
  return !own.profile.nameTerms.some((term) => terms.has(term) && !other.profile.has(term));
}

/**
 * Of matches given best first, the likely ones and then, as names only, the plausible ones.
 * `isKnown` says which the model has already: they are not given again, but they make their rivals less needed.
 */
export function tiersOf<T extends Skill>(
  matches: Match<T>[],
  evidence: Evidence,
  threshold: number,
  isKnown: (item: T) => boolean,
): Match<T>[] {
  if (threshold === 0) return matches;
  const least = plausibleAt(threshold);
  const given: Given[] = [];
  const fresh: Match<T>[] = [];
  for (const match of matches) {
    const { item, score, topic } = match;
    if (score < least) continue;
    if (isKnown(item)) given.push({ item, profile: profileOf(item), topic, isFull: true });
    else fresh.push(match);
  }
  const picks: Match<T>[] = [];
  for (const { item, score, why, topic } of fresh) {
    let [forFull, forName] = [score, score];
    for (const rival of given) {
      if (rival.topic !== topic) continue;
      forName *= FOR_EACH_RIVAL.name;
      if (rival.isFull) forFull *= FOR_EACH_RIVAL.full;
    }
    const isFull = forFull >= threshold;
    if (!isFull && forName < least) continue;
    const own = { item, profile: profileOf(item), topic, isFull };
    if (given.some((other) => isCopyOf(own, other, evidence))) continue;
    given.push(own);
    picks.push({ item, score, why, topic, nameOnly: !isFull });
  }
  return picks.sort(byTier);
}
