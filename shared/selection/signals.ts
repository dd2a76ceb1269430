// What the second step weighs. `npm run fit` finds a weight for each signal.
import { rarityOf } from "../evidence/classifier.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { termsOf } from "../evidence/tasks.ts";
import type { Technology } from "../evidence/technologies.ts";
import type { Candidate, Fit, Lead } from "./candidates.ts";
import { type Profile, profileOf, type Skill } from "./profile.ts";

export type Signals = Record<string, number>;

const logit = (probability: number): number => Math.log((probability + 0.01) / (1.01 - probability));
const relative = ({ evidence, best }: Fit): number => (best > 0 ? evidence / best : 0);
/** A lead of one weak word over nothing is no margin, so the whole is taken to be a word larger. */
const shareOf = (part: number, { evidence }: Fit): number => Math.max(0, part) / (evidence + 1);
const count = <T>(items: readonly T[], test: (item: T) => boolean): number =>
  items.reduce((sum, item) => sum + Number(test(item)), 0);

/** Whether a skill is for this stack or for another. With no project, a technology that is not named is only unlikely. */
export function agreementOf({ named, described }: Profile, { technologies, hasProject }: Evidence) {
  const inPlay = ({ name }: Technology) => technologies.get(name) ?? 0;
  const own = named.length > 0 ? Math.min(...named.map(inPlay)) : 0;
  const isForeign = named.length > 0 && own === 0;
  return {
    ownStack: own,
    otherStack: Number(isForeign && hasProject),
    unnamedStack: Number(isForeign && !hasProject),
    describesOtherStack: Number(named.length === 0 && described.length > 0 && !described.some(inPlay)),
  };
}

const rarestShared = (profile: Profile, { terms }: Evidence): number =>
  Math.max(0, ...[...profile.terms].filter((term) => terms.has(term)).map(rarityOf));

/** A short prompt, words that anyone uses, and a task that is clearly the one asked for. */
const IN_PASSING = { terms: 8, rarity: 0.5, sure: 0.6, unlikely: 0.1 };

/**
 * Whether a prompt clearly asks for something else, and only happens to share common words with a skill, as "add a
 * dry-run flag" does with `add-feature-flag`. In a small catalog, nothing else would outrank such a match.
 */
export function isInPassing(profile: Profile, evidence: Evidence): boolean {
  const { terms, intents, none } = evidence;
  if (terms.size > IN_PASSING.terms || profile.subjects.every((term) => terms.has(term))) return false;
  const own = intents.find(({ task }) => profile.tasks.includes(task))?.probability ?? 0;
  const other = Math.max(none, profile.tasks.length > 0 ? (intents[0]?.probability ?? 0) : 0);
  const rarity = rarestShared(profile, evidence);
  return other >= IN_PASSING.sure && own < IN_PASSING.unlikely && rarity > 0 && rarity < IN_PASSING.rarity;
}

/** The signals of each of a candidate's leads. */
export function signalsOf({ item, words, leads }: Candidate<Skill>, evidence: Evidence): Signals[] {
  const profile = profileOf(item);
  const { subjects, nameTerms } = profile;
  const { terms, dependencies, intents } = evidence;
  const isSaid = (term: string) => terms.has(term);
  /** How much of the name is about something that nobody has asked for. */
  const unasked = (asked?: ReadonlySet<string>) =>
    Math.log1p(count(subjects, (term) => !isSaid(term) && !asked?.has(term) && !dependencies.has(term)));
  const common = {
    bias: 1,
    ...agreementOf(profile, evidence),
    promptLength: Math.log1p(terms.size),
    laterPrompt: Number(!evidence.isFirst),
    hasProject: Number(evidence.hasProject),
    wordsRelative: relative(words),
    stackSaid: Number(profile.named.length > 0 && profile.named.every((one) => evidence.said.has(one))),
    ownFramework: Number(
      profile.named.some(
        ({ area, name }) => (area === "frontend" || area === "backend") && evidence.technologies.has(name),
      ),
    ),
  };

  return leads.map((lead: Lead): Signals => {
    if (lead.route === "words") {
      return {
        ...common,
        words: Math.log1p(lead.evidence),
        margin: shareOf(lead.evidence - lead.rival, lead),
        aboveCrowd: shareOf(lead.evidence - lead.crowd, lead),
        exclusive: Math.log1p(lead.exclusive),
        unasked: unasked(),
        nameSaid: count(nameTerms, isSaid) / Math.max(1, nameTerms.length),
        rarestWord: rarestShared(profile, evidence),
        noTask: evidence.none,
      };
    }
    const fit = {
      ...common,
      fit: Math.log1p(lead.evidence),
      fitRelative: relative(lead),
      bestByWords: Math.log1p(words.best),
    };
    if (lead.route === "stack") {
      const isNamed = profile.named.includes(lead.technology);
      return { ...fit, task: logit(lead.probability), unasked: unasked(), namedForIt: Number(isNamed) };
    }
    const { task, probability, origin } = lead.intent;
    return {
      ...fit,
      task: logit(probability),
      taskRelative: probability / intents[0]!.probability,
      unasked: unasked(termsOf(task)),
      namedForIt: Number(profile.tasks.includes(task)),
      fromPaste: Number(origin === "paste"),
      fromEarlier: Number(origin === "earlier"),
      fromFile: Number(origin === "file"),
    };
  });
}
