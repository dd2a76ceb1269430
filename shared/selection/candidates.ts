// The first step: searches for what the prompt says, for the tasks that it asks for, and for guides to the stack.
import type { Evidence } from "../evidence/evidence.ts";
import type { Intent } from "../evidence/intents.ts";
import { technologyNamed } from "../evidence/stack.ts";
import type { Task } from "../evidence/tasks.ts";
import type { Technology } from "../evidence/technologies.ts";
import { memoize } from "../memoize.ts";
import { hashPathKey } from "../ranking/features.ts";
import { bestOfKept, type KeptSearch } from "../ranking/kept-searches.ts";
import type { Lexicon } from "../ranking/lexicon.ts";
import { parseTask, type QueryTerm } from "../ranking/query.ts";
import { bestOf, type Hit, lexiconOf, type Match, type Shelf, sharedWords } from "../ranking/rank.ts";
import { Search } from "../ranking/search.ts";
import { hashPair, tokensIn } from "../ranking/terms.ts";
import { keysOfFile } from "../records/globs.ts";
import { type Margins, marginsOf } from "./margins.ts";
import { type Profile, profileOf, type Skill } from "./profile.ts";

/** The skills to choose from. `describe` is apart from the shelves, since few of their items become candidates. */
export interface Pool<Key, T extends Skill> {
  shelves: readonly Shelf<Key>[];
  describe(item: Key): T;
  /** Is told which items are about to be described, where reading them together costs less. */
  prefetch?(items: Key[]): unknown;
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

const phrasesOf = memoize(Infinity, ({ phrases }: Task) => {
  const terms = new Map<number, QueryTerm>();
  phrases.forEach((phrase, at) => {
    for (const { hash, weight, excluded } of parseTask(phrase))
      if (!terms.has(hash)) terms.set(hash, { hash, excluded, weight: weight * (at === 0 ? 1 : WORTH.laterPhrase) });
  });
  return { query: [...terms.values()], heads: new Set(hashesIn(phrases.slice(0, 2))) };
});

const hashesIn = (phrases: string[]): number[] => tokensIn(phrases.join(" ")).map(({ hash }) => hash);

/** The terms by which the authors of skills name a technology. */
const termsOfTechnology = memoize(Infinity, ({ words }: Technology) =>
  hashesIn(words.slice(0, 2).map((word) => word.toLowerCase())),
);

function stackOf({ technologies }: Evidence): Set<number> {
  const stack = new Set<number>();
  for (const name of technologies.keys()) {
    const technology = technologyNamed(name);
    if (technology) for (const hash of termsOfTechnology(technology)) stack.add(hash);
  }
  return stack;
}

/** A task's phrases, and pairs such as "python testing" that find the skill for it in this stack. */
function taskSearch(task: Task, stack: Set<number>, lexicon: Lexicon): KeptSearch {
  const { query, heads } = phrasesOf(task);
  // Few pairs are in any skill, so many stacks come to the same search.
  const pairs: number[] = [];
  for (const technology of stack) {
    for (const head of heads) {
      const pair = hashPair(technology, head);
      if (lexicon.find(pair) && !pairs.includes(pair)) pairs.push(pair);
    }
  }
  return {
    key: `${task.id}:${pairs}`,
    query: () => [...query, ...pairs.map((hash) => ({ hash, weight: WORTH.withTechnology }))],
    limit: HITS.task,
  };
}

function guideSearch({ words: [word = ""] }: Technology): KeptSearch {
  return { key: word, query: () => parseTask(`${word} best practices patterns expert pro`), limit: HITS.guide };
}

/** The skills that have a glob in `paths` which may match one of the files. */
export function hitsByPaths<Key>(
  shelves: readonly Shelf<Key>[],
  files: readonly string[],
  lexicon = lexiconOf(shelves),
): Hit<Key>[] {
  const hashes = new Set<number>();
  for (const file of files)
    for (const hash of keysOfFile(file).map(hashPathKey)) if (lexicon.find(hash)) hashes.add(hash);
  const query = Array.from(hashes, (hash) => ({ hash, weight: 1 }));
  return query.length > 0 ? bestOf(shelves, new Search(lexicon, query), HITS.paths, 0) : [];
}

/** The technologies whose general guides would help most. */
function guidesFor({ intents, technologies }: Evidence): Guide[] {
  const guides: Guide[] = [];
  for (const [name, share] of technologies) {
    const technology = technologyNamed(name);
    if (!technology) continue;
    let doubt = 1;
    for (const { task, probability } of intents) if (task.areas.includes(technology.area)) doubt *= 1 - probability;
    const probability = share * (1 - doubt);
    if (probability >= LEAST.probability) guides.push({ technology, probability });
  }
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
  { shelves, describe, prefetch }: Pool<Key, T>,
  evidence: Evidence,
  depth: number,
): { candidates: Candidate<T>[]; rest: Match<T>[] } {
  const lexicon = lexiconOf(shelves);
  const search = new Search(lexicon, evidence.query);
  const byWords = bestOf(shelves, search, Math.max(depth, HITS.words));
  prefetch?.(byWords.map(({ item }) => item));
  const best = byWords[0]?.evidence ?? 0;
  const found = new Map<number, Candidate<T>>();
  const placeOf = ({ shelf, document }: Hit<Key>) => document * shelves.length + shelf;
  const candidateOf = (hit: Hit<Key>): Candidate<T> => {
    const known = found.get(placeOf(hit));
    if (known) return known;
    const { shelf, document } = hit;
    const item = describe(hit.item);
    const candidate = {
      item,
      profile: profileOf(item),
      words: { evidence: Math.max(0, search.evidence[shelf]![document]!), best },
      leads: [],
      wordsFor: () => search.wordsFor(shelf, document),
      wordsAgainst: () => search.wordsAgainst(shelf, document),
    };
    found.set(placeOf(hit), candidate);
    return candidate;
  };
  const follow = (kept: KeptSearch, leadOf: (evidence: number, best: number) => Lead) => {
    const hits = bestOfKept(shelves, lexicon, kept).filter(
      (hit, _, [first]) => hit.evidence >= LEAST.fit * first!.evidence,
    );
    prefetch?.(hits.map(({ item }) => item));
    for (const hit of hits) candidateOf(hit).leads.push(leadOf(hit.evidence, hits[0]!.evidence));
  };

  const matching = byWords.filter((hit, at) => at < HITS.words && hit.evidence > 0).map(candidateOf);
  const margins = marginsOf(matching, (at) => search.byTerm(byWords[at]!.shelf, byWords[at]!.document));
  for (const [at, { words, leads }] of matching.entries())
    leads.push({ route: "words", evidence: words.evidence, best, margins: margins[at]! });

  const intents = evidence.intents.filter((one, at) => at < SEARCHES.tasks && one.probability >= LEAST.probability);
  const stack = stackOf(evidence);
  for (const intent of intents)
    follow(taskSearch(intent.task, stack, lexicon), (own, most) => ({
      route: "task",
      evidence: own,
      best: most,
      intent,
    }));
  for (const guide of guidesFor(evidence))
    follow(guideSearch(guide.technology), (own, most) => ({ route: "stack", evidence: own, best: most, guide }));
  hitsByPaths(shelves, evidence.files, lexicon).forEach(candidateOf);

  const rest = byWords
    .filter((hit) => !found.has(placeOf(hit)))
    .map(({ item, evidence: own, shelf, document }) => ({
      item: describe(item),
      score: own > 0 ? own / best : 0,
      why: () => sharedWords(search.wordsFor(shelf, document)),
    }));
  return { candidates: [...found.values()], rest };
}
