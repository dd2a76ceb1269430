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

/** Two skills from one template are no copies when only this one has a word of the prompt in its name, or is for a file. */
function isCopyOf(skill: Skill, own: Profile, other: Skill, theirs: Profile, { terms, files }: Evidence): boolean {
  if (!areDescribedAlike(own, theirs)) return false;
  const ownFiles = filesMatching(skill, files);
  if (filesMatching(other, ownFiles).length < ownFiles.length) return false;
  return !own.nameTerms.some((term) => terms.has(term) && !theirs.has(term));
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
  const plausible = matches.filter(({ score }) => score >= plausibleAt(threshold));
  const given = plausible.filter(({ item }) => isKnown(item));
  const profiles = given.map(({ item }) => profileOf(item));
  const picks: Match<T>[] = [];
  for (const match of plausible) {
    if (isKnown(match.item)) continue;
    const rivals = given.filter(({ topic }) => topic === match.topic);
    const inFull = rivals.filter(({ nameOnly }) => !nameOnly).length;
    const isLikely = match.score * FOR_EACH_RIVAL.full ** inFull >= threshold;
    if (!isLikely && match.score * FOR_EACH_RIVAL.name ** rivals.length < plausibleAt(threshold)) continue;
    const profile = profileOf(match.item);
    if (given.some(({ item }, at) => isCopyOf(match.item, profile, item, profiles[at]!, evidence))) continue;
    profiles.push(profile);
    const { item, score, why, topic } = match;
    const pick = { item, score, why, topic, nameOnly: !isLikely };
    given.push(pick);
    picks.push(pick);
  }
  return picks.sort(byTier);
}
