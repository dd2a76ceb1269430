// The first step: searches for what the prompt says, for the tasks that it asks for, and for guides to the stack.
import type { Evidence } from "../evidence/evidence.ts";
import type { Intent } from "../evidence/intents.ts";
import { technologyNamed } from "../evidence/stack.ts";
import type { Task } from "../evidence/tasks.ts";
import type { Technology } from "../evidence/technologies.ts";
import { hashPathKey } from "../ranking/features.ts";
import { parseTask, type QueryTerm } from "../ranking/query.ts";
import { bestOf, type Hit, type Match, type Shelf, sharedWords } from "../ranking/rank.ts";
import { Search } from "../ranking/search.ts";
import { hashPair, tokensIn, tokensOf } from "../ranking/terms.ts";
import { keysOfFile } from "../records/globs.ts";
import { type Margins, marginsOf } from "./margins.ts";
import { type Profile, profileOf, type Skill, termsInBoth } from "./profile.ts";

/** The skills to choose from. `describe` is apart from the shelves, since few of their items become candidates. */
export interface Pool<Key, T extends Skill> {
  shelves: readonly Shelf<Key>[];
  describe(item: Key): T;
}

/** A skill's evidence in one search, beside the best there. */
export interface Fit {
  evidence: number;
  best: number;
}

/** A technology, and the probability of the tasks which a general guide to it helps with. */
interface Guide {
  technology: Technology;
  probability: number;
}

/** A way in which a skill was found. */
export type Lead = Fit &
  ({ route: "words"; margins: Margins } | { route: "task"; intent: Intent } | { route: "stack"; guide: Guide });

export interface Candidate<T> {
  item: T;
  profile: Profile;
  /** The terms of its name and description that the user has said. */
  shared: string[];
  /** Its fit to the prompt's words, however it was found. */
  words: Fit;
  leads: Lead[];
  wordsFor(): string[];
  wordsAgainst(): { word: string; evidence: number }[];
}

const SEARCHES = { tasks: 4, guides: 2 };
const HITS = { words: 21, task: 12, guide: 6, paths: 500 };
/** A task or a guide is searched for at this probability, and a hit kept with this share of the best one's evidence. */
const LEAST = { probability: 0.08, fit: 0.35 };
/** What counts in a task's search, against its first phrase. */
const WORTH = { laterPhrase: 0.7, withTechnology: 1 };

const taskQueries = new Map<Task, { query: QueryTerm[]; heads: number[] }>();

function phrasesOf(task: Task) {
  let known = taskQueries.get(task);
  if (!known) {
    const terms = new Map<number, QueryTerm>();
    task.phrases.forEach((phrase, at) => {
      for (const { hash, weight, excluded } of parseTask(phrase))
        if (!terms.has(hash)) terms.set(hash, { hash, excluded, weight: weight * (at === 0 ? 1 : WORTH.laterPhrase) });
    });
    known = { query: [...terms.values()], heads: tokensIn(task.phrases.slice(0, 2).join(" ")).map(({ hash }) => hash) };
    taskQueries.set(task, known);
  }
  return known;
}

const hashesOf = ({ words }: Technology): number[] =>
  words.slice(0, 2).flatMap((word) => tokensOf(word.toLowerCase()).map(({ hash }) => hash));

/** A task's phrases, and pairs such as "python testing" that find the skill for it in this stack. */
function taskQuery(task: Task, stack: number[]): QueryTerm[] {
  const { query, heads } = phrasesOf(task);
  const pairs = new Set(stack.flatMap((technology) => heads.map((head) => hashPair(technology, head))));
  return [...query, ...Array.from(pairs, (hash) => ({ hash, weight: WORTH.withTechnology }))];
}

/** The technologies whose general guides would help most. */
function guidesFor({ intents, technologies }: Evidence): Guide[] {
  const guides = [...technologies].flatMap(([name, share]) => {
    const technology = technologyNamed(name);
    if (!technology) return [];
    const helped = intents.filter(({ task }) => task.areas.includes(technology.area));
    const probability = share * (1 - helped.reduce((doubt, one) => doubt * (1 - one.probability), 1));
    return probability >= LEAST.probability ? { technology, probability } : [];
  });
  // A Next.js project is better served by a guide to Next.js than by one to React.
  const implied = new Set(guides.map(({ technology }) => technology.implies));
  const worth = ({ technology, probability }: Guide) => probability * (implied.has(technology.name) ? 0.9 : 1);
  return guides.sort((a, b) => worth(b) - worth(a)).slice(0, SEARCHES.guides);
}

/**
 * What the searches find, and apart from those, the rest of the `depth` skills that share most with the prompt, even if
 * that is nothing.
 */
export function findCandidates<Key, T extends Skill>(
  { shelves, describe }: Pool<Key, T>,
  evidence: Evidence,
  depth: number,
): { candidates: Candidate<T>[]; rest: Match<T>[] } {
  const segments = shelves.map(({ segment }) => segment);
  const search = new Search(segments, evidence.query);
  const byWords = bestOf(shelves, search, Math.max(depth, HITS.words));
  const best = byWords[0]?.evidence ?? 0;
  const found = new Map<number, Candidate<T>>();
  const placeOf = ({ shelf, document }: Hit<Key>) => document * shelves.length + shelf;
  const candidateOf = (hit: Hit<Key>): Candidate<T> => {
    const known = found.get(placeOf(hit));
    if (known) return known;
    const { shelf, document } = hit;
    const item = describe(hit.item);
    const profile = profileOf(item);
    const candidate = {
      item,
      profile,
      shared: termsInBoth(profile.terms, evidence.terms),
      words: { evidence: Math.max(0, search.evidence[shelf]![document]!), best },
      leads: [],
      wordsFor: () => search.wordsFor(shelf, document),
      wordsAgainst: () => search.wordsAgainst(shelf, document),
    };
    found.set(placeOf(hit), candidate);
    return candidate;
  };
  const follow = (query: QueryTerm[], limit: number, leadOf: (evidence: number, best: number) => Lead) => {
    const hits = bestOf(shelves, new Search(segments, query), limit, 0);
    for (const hit of hits)
      if (hit.evidence >= LEAST.fit * hits[0]!.evidence)
        candidateOf(hit).leads.push(leadOf(hit.evidence, hits[0]!.evidence));
  };

  const matching = byWords.filter((hit, at) => at < HITS.words && hit.evidence > 0).map(candidateOf);
  const margins = marginsOf(matching, (at) => search.byTerm(byWords[at]!.shelf, byWords[at]!.document));
  for (const [at, { words, leads }] of matching.entries())
    leads.push({ route: "words", evidence: words.evidence, best, margins: margins[at]! });

  const intents = evidence.intents.filter((one, at) => at < SEARCHES.tasks && one.probability >= LEAST.probability);
  const stack = [...evidence.technologies.keys()].flatMap((name) => technologyNamed(name) ?? []).flatMap(hashesOf);
  for (const intent of intents)
    follow(taskQuery(intent.task, stack), HITS.task, (own, most) => ({
      route: "task",
      evidence: own,
      best: most,
      intent,
    }));
  for (const guide of guidesFor(evidence)) {
    const query = parseTask(`${guide.technology.words[0]} best practices patterns expert pro`);
    follow(query, HITS.guide, (own, most) => ({ route: "stack", evidence: own, best: most, guide }));
  }
  const pathKeys = new Set(evidence.files.flatMap(keysOfFile));
  const byPaths = Array.from(pathKeys, (one) => ({ hash: hashPathKey(one), weight: 1 }));
  if (pathKeys.size > 0) bestOf(shelves, new Search(segments, byPaths), HITS.paths, 0).forEach(candidateOf);

  const rest = byWords
    .filter((hit) => !found.has(placeOf(hit)))
    .map(({ item, evidence: own, shelf, document }) => ({
      item: describe(item),
      score: own > 0 ? own / best : 0,
      why: () => sharedWords(search.wordsFor(shelf, document)),
    }));
  return { candidates: [...found.values()], rest };
}
