// What the second step weighs. `npm run fit` finds a weight for each signal.
import { rarityOf } from "../evidence/classifier.ts";
import type { Evidence } from "../evidence/evidence.ts";
import { termsOf } from "../evidence/tasks.ts";
import type { Technology } from "../evidence/technologies.ts";
import type { Candidate, Fit, Lead } from "./candidates.ts";
import type { Profile, Skill } from "./profile.ts";

export type Signals = Record<string, number>;

const logit = (probability: number): number => Math.log((probability + 0.01) / (1.01 - probability));
const relative = ({ evidence, best }: Fit): number => (best > 0 ? evidence / best : 0);
/** A lead of one weak word over nothing is no margin, so the whole is taken to be a word larger. */
const shareOf = (part: number, { evidence }: Fit): number => Math.max(0, part) / (evidence + 1);
const count = <T>(items: readonly T[], test: (item: T) => boolean): number =>
  items.reduce((sum, item) => sum + Number(test(item)), 0);

/** How much in play the least of some technologies is. */
export function leastShareOf(named: Technology[], { technologies }: Evidence): number {
  let least = named.length > 0 ? Infinity : 0;
  for (const { name } of named) least = Math.min(least, technologies.get(name) ?? 0);
  return least;
}

/** What is the same for all of a candidate's leads. With no project, a technology that is not named is only unlikely. */
export function commonSignals({ profile, words }: Candidate<Skill>, evidence: Evidence) {
  const { named, described } = profile;
  const { technologies, hasProject, said } = evidence;
  const isInPlay = ({ name }: Technology) => (technologies.get(name) ?? 0) > 0;
  const ownStack = leastShareOf(named, evidence);
  const isForeign = named.length > 0 && ownStack === 0;
  return {
    bias: 1,
    promptLength: Math.log1p(evidence.terms.size),
    laterPrompt: Number(!evidence.isFirst),
    hasProject: Number(hasProject),
    wordsRelative: relative(words),
    ownStack,
    ownFramework: Number(named.some((one) => (one.area === "frontend" || one.area === "backend") && isInPlay(one))),
    stackSaid: Number(named.length > 0 && named.every((one) => said.has(one))),
    otherStack: Number(isForeign && hasProject),
    unnamedStack: Number(isForeign && !hasProject),
    describesOtherStack: Number(described.length > 0 && !described.some(isInPlay)),
  };
}

const rarestShared = (profile: Profile, terms: ReadonlySet<string>): number =>
  profile.termsAmong(terms).reduce((most, term) => Math.max(most, rarityOf(term)), 0);

/** A short prompt, words that anyone uses, and a task that is clearly the one asked for. */
const IN_PASSING = { terms: 8, rarity: 0.5, sure: 0.6, unlikely: 0.1 };

/**
 * Whether a prompt clearly asks for something else, and only happens to share common words with a skill, as "add a
 * dry-run flag" does with `add-feature-flag`. In a small catalog, nothing else would outrank such a match.
 */
export function isInPassing(candidate: Candidate<Skill>, { terms, intents, none }: Evidence): boolean {
  const { profile } = candidate;
  if (terms.size > IN_PASSING.terms || profile.subjects.every((term) => terms.has(term))) return false;
  const own = intents.find(({ task }) => profile.tasks.includes(task))?.probability ?? 0;
  const other = Math.max(none, profile.tasks.length > 0 ? (intents[0]?.probability ?? 0) : 0);
  if (other < IN_PASSING.sure || own >= IN_PASSING.unlikely) return false;
  const rarity = rarestShared(profile, terms);
  return rarity > 0 && rarity < IN_PASSING.rarity;
}

export function leadSignals(lead: Lead, candidate: Candidate<Skill>, evidence: Evidence): Signals {
  const { profile, words } = candidate;
  const { terms, dependencies, intents } = evidence;
  const asked = lead.route === "task" ? termsOf(lead.intent.task) : undefined;
  // How much of the name is about something that nobody has asked for.
  const unasked = Math.log1p(
    count(profile.subjects, (term) => !asked?.has(term) && !terms.has(term) && !dependencies.has(term)),
  );
  const fit = Math.log1p(lead.evidence);
  if (lead.route === "words") {
    return {
      fit,
      unasked,
      margin: shareOf(lead.evidence - lead.margins.rival, lead),
      aboveCrowd: shareOf(lead.evidence - lead.margins.crowd, lead),
      exclusive: Math.log1p(lead.margins.exclusive),
      nameSaid: count(profile.nameTerms, (term) => terms.has(term)) / Math.max(1, profile.nameTerms.length),
      rarestWord: rarestShared(profile, terms),
      noTask: evidence.none,
      // The longer a prompt is, the more its words say.
      longRelative: relative(lead) * Math.log1p(terms.size),
    };
  }
  const [fitRelative, bestByWords] = [relative(lead), Math.log1p(words.best)];
  if (lead.route === "stack") {
    const namedForIt = Number(profile.named.includes(lead.guide.technology));
    return { fit, unasked, fitRelative, bestByWords, namedForIt, task: logit(lead.guide.probability) };
  }
  const { task, probability, origin } = lead.intent;
  return {
    fit,
    unasked,
    fitRelative,
    bestByWords,
    namedForIt: Number(profile.tasks.includes(task)),
    task: logit(probability),
    taskRelative: probability / intents[0]!.probability,
    fromPaste: Number(origin === "paste"),
    fromEarlier: Number(origin === "earlier"),
    fromFile: Number(origin === "file"),
  };
}
