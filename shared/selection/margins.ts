import { areDescribedAlike } from "./near-copies.ts";
import type { Profile } from "./profile.ts";

/** How a skill's evidence from the prompt's words stands out. Its near copies do not count against it. */
export interface Margins {
  /** The evidence of the best other skill. */
  rival: number;
  /** That of a skill which has only the words that many have. */
  crowd: number;
  /** The part of its evidence that none of the other leaders has, as when a prompt asks for two things. */
  exclusive: number;
  /** Tells its strongest term from other skills'. */
  strongest: number;
}

const LEADERS = 8;
const CROWD_PLACE = 20;

/** The margins of skills that are given best first. `byTerm` says what each term gives the skill at a place. */
export function marginsOf(
  ranked: { profile: Profile; words: { evidence: number } }[],
  byTerm: (place: number) => number[],
): Margins[] {
  const leaders: { profile: Profile; evidence: number; terms: number[] }[] = [];
  const leaderAt = ranked.map(({ profile, words: { evidence } }, place) => {
    if (leaders.length === LEADERS) return undefined;
    const original = leaders.find((leader) => areDescribedAlike(profile, leader.profile));
    return original ?? leaders[leaders.push({ profile, evidence, terms: byTerm(place) }) - 1];
  });
  const crowd = leaders.length === LEADERS ? (ranked[CROWD_PLACE]?.words.evidence ?? 0) : 0;
  return leaderAt.map((own) => {
    if (!own) return { rival: leaders[0]!.evidence, crowd, exclusive: 0, strongest: 0 };
    const others = leaders.filter((leader) => leader !== own);
    let exclusive = 0;
    let strongest = 0;
    for (let at = 0; at < own.terms.length; at++) {
      const evidence = own.terms[at]!;
      if (evidence === 0) continue;
      let most = 0;
      for (const { terms } of others) most = Math.max(most, terms[at]!);
      exclusive += Math.max(0, evidence - most);
      if (evidence > own.terms[strongest]!) strongest = at;
    }
    return { rival: others[0]?.evidence ?? 0, crowd, exclusive, strongest };
  });
}
