// The second step: how likely each candidate is to be needed.
import type { Evidence } from "../evidence/evidence.ts";
import type { Origin } from "../evidence/intents.ts";
import { type Match, sharedWords } from "../ranking/rank.ts";
import { compareText } from "../text.ts";
import { filesMatching, isAnySource, negativeExampleFinder, repeatsDescription } from "./authors.ts";
import type { Candidate, Lead } from "./candidates.ts";
import type { Profile, Skill } from "./profile.ts";
import { commonSignals, isInPassing, leadSignals, leastShareOf, type Signals } from "./signals.ts";
import { WEIGHTS } from "./weights.ts";

export type Weights = Record<Lead["route"], Signals>;

/** The skills whose `paths` match share this much probability, so a glob that many have makes none of them likely. */
const PATHS = { shared: 1.5, most: 0.9, forAnySource: 0.1 };
/** What a repeated description adds, and what is left of a match in passing. */
const WHEN_REPEATED = 0.5;
const WHEN_IN_PASSING = 0.15;
/** Excluded words with this much evidence halve a probability, or more of them where a long prompt has more for it. */
const EXCLUDED = { halves: 0.35, usualEvidence: 4 };

/** The skills that only fill up a ranking keep their order by words, below any that could be offered. */
export const REST = 0.0001;

function weighted(signals: Signals, weights: Signals): number {
  let sum = 0;
  for (const name in signals) {
    const signal = signals[name]!;
    // Most are 0, and to find a weight by its name is the slow part.
    if (signal !== 0) sum += signal * weights[name]!;
  }
  return sum;
}

/** Each lead's probability, by the logistic model of its route. */
function probabilitiesOf(candidate: Candidate<Skill>, evidence: Evidence, weights: Weights): number[] {
  const common = commonSignals(candidate, evidence);
  return candidate.leads.map((lead) => {
    const own = weights[lead.route];
    const probability =
      1 / (1 + Math.exp(-weighted(common, own) - weighted(leadSignals(lead, candidate, evidence), own)));
    return lead.route === "words" && isInPassing(candidate, evidence) ? probability * WHEN_IN_PASSING : probability;
  });
}

/** The probability that none of some independent reasons holds. */
const noneOf = (probabilities: number[]): number => probabilities.reduce((none, one) => none * (1 - one), 1);

/** The share of its probability that a skill keeps, when the prompt has words that it says it is not for. */
function keptDespiteExclusions({ words, wordsAgainst }: Candidate<Skill>): number {
  let against = 0;
  for (const { evidence } of wordsAgainst()) against += evidence;
  if (against === 0) return 1;
  return 1 / (1 + (against / EXCLUDED.halves / Math.max(1, words.evidence / EXCLUDED.usualEvidence)) ** 4);
}

const ORIGINS: Record<Origin, string> = {
  prompt: "the prompt",
  paste: "the pasted text",
  earlier: "an earlier prompt",
  file: "a file",
};

const topicOf = (lead: Lead): string =>
  lead.route === "task"
    ? lead.intent.task.id
    : lead.route === "stack"
      ? lead.guide.technology.area
      : `${lead.margins.strongest}`;

function stackReason({ named }: Profile, evidence: Evidence): string | undefined {
  const stack = named.map(({ name }) => name).join(" and ");
  if (leastShareOf(named, evidence) > 0) return `the work is in ${stack}`;
  return evidence.hasProject ? `it is for ${stack}, which the project does not use` : undefined;
}

function whyOf(candidate: Candidate<Skill>, evidence: Evidence, each: number[], file?: string): string {
  const { leads, profile } = candidate;
  const reasons = file ? [`its paths match ${file}`] : [];
  const words = candidate.wordsFor();
  if (words.length > 0 || leads.length === 0) reasons.push(sharedWords(words));
  const telling = Math.max(...each) / 4;
  for (const [at, lead] of leads.entries())
    if (lead.route === "task" && each[at]! >= telling)
      reasons.push(`${ORIGINS[lead.intent.origin]} suggests ${lead.intent.task.phrases[0]}`);
  const stack = profile.named.length > 0 && stackReason(profile, evidence);
  if (stack) reasons.push(stack);
  const against = candidate.wordsAgainst();
  if (against.length > 0) reasons.push(`it says that it is not for ${against.map(({ word }) => word).join(", ")}`);
  return reasons.join("; ");
}

/** The candidates, the most likely first. A match's score is its probability. */
export function weigh<T extends Skill>(
  { candidates, rest }: { candidates: Candidate<T>[]; rest: Match<T>[] },
  evidence: Evidence,
  { weights = WEIGHTS, rulesOut = true }: { weights?: Weights; rulesOut?: boolean } = {},
): Match<T>[] {
  const files = candidates.map(({ item }) => filesMatching(item, evidence.files));
  const byPaths = Math.min(PATHS.most, PATHS.shared / files.filter(({ length }) => length > 0).length);
  const matches = candidates.map((candidate, at): Match<T> => {
    const { item, leads } = candidate;
    const each = probabilitiesOf(candidate, evidence, weights);
    const highest = Math.max(...each);
    const telling = files[at]!.find((one) => !isAnySource(item, one));
    const file = telling ?? files[at]![0];
    // The best matches by words have any skill whose description the prompt repeats.
    const isRepeated = leads[0]?.route === "words" && repeatsDescription(candidate.profile, evidence);
    const byFile = telling ? byPaths : Math.min(byPaths, PATHS.forAnySource);
    const fitted = 1 - noneOf(each) * (file ? 1 - byFile : 1) * (isRepeated ? 1 - WHEN_REPEATED : 1);
    return {
      item,
      score: fitted * keptDespiteExclusions(candidate),
      topic: file || isRepeated ? item.name : leads.length > 0 ? topicOf(leads[each.indexOf(highest)]!) : "",
      why: () => whyOf(candidate, evidence, each, file),
    };
  });
  const negativeExampleFor = negativeExampleFinder(evidence);
  const unlessRuledOut = (match: Match<T>): Match<T> => {
    const example = negativeExampleFor(match.item);
    if (!example) return match;
    return { item: match.item, score: 0, isRuledOut: rulesOut, why: () => `it must not be offered for "${example}"` };
  };
  for (const match of rest) match.score *= REST;
  // Catalogs keep their rows in different orders, which must not decide a tie.
  return [...matches, ...rest]
    .map(unlessRuledOut)
    .sort((a, b) => b.score - a.score || compareText(a.item.name, b.item.name));
}
