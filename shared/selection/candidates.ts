// The first step: searches for what the prompt says, for the tasks that it asks for, and for guides to the stack.
import type { Evidence } from "../evidence/evidence.ts";
import type { Intent } from "../evidence/intents.ts";
import { technologyNamed } from "../evidence/stack.ts";
import type { Task } from "../evidence/tasks.ts";
import type { Technology } from "../evidence/technologies.ts";
import { hashExtension } from "../ranking/features.ts";
import { parseTask, type QueryTerm } from "../ranking/query.ts";
import { bestOf, type Hit, type Shelf } from "../ranking/rank.ts";
import { Search } from "../ranking/search.ts";
import { hashPair, tokensIn } from "../ranking/terms.ts";
import { extensionsOfFile } from "../records/globs.ts";
import { type Margins, marginsOf } from "./margins.ts";
import type { Skill } from "./profile.ts";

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

/** A way in which a skill was found. */
export type Lead = Fit &
  (
    | ({ route: "words" } & Margins)
    | { route: "task"; intent: Intent }
    /** `probability` is that of the tasks which a guide to the technology helps with. */
    | { route: "stack"; technology: Technology; probability: number }
  );

export interface Candidate<T> {
  item: T;
  /** Its fit to the prompt's words, however it was found. */
  words: Fit;
  leads: Lead[];
  wordsFor(): string[];
  wordsAgainst(): { word: string; evidence: number }[];
}

const SEARCHES = { tasks: 4, guides: 2 };
const HITS = { task: 14, guide: 8, paths: 100 };
const LEAST_FOR_GUIDE = 0.05;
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

const hashesOf = ({ words }: Technology): number[] => tokensIn(words.join(" ").toLowerCase()).map(({ hash }) => hash);

/** A task's phrases, and pairs such as "python testing" that find the skill for it in this stack. */
function taskQuery(task: Task, stack: number[]): QueryTerm[] {
  const { query, heads } = phrasesOf(task);
  const pairs = new Set(stack.flatMap((technology) => heads.map((head) => hashPair(technology, head))));
  return [...query, ...Array.from(pairs, (hash) => ({ hash, weight: WORTH.withTechnology }))];
}

/** The technologies whose general guides would help most. */
function guidesFor({ intents, technologies }: Evidence): { technology: Technology; probability: number }[] {
  const guides = [...technologies].flatMap(([name, share]) => {
    const technology = technologyNamed(name);
    if (!technology) return [];
    const helped = intents.filter(({ task }) => task.areas.includes(technology.area));
    const probability = share * (1 - helped.reduce((doubt, one) => doubt * (1 - one.probability), 1));
    return probability >= LEAST_FOR_GUIDE ? { technology, probability } : [];
  });
  // A Next.js project is better served by a guide to Next.js than by one to React.
  const implied = new Set(guides.map(({ technology }) => technology.implies));
  const worth = ({ technology, probability }: (typeof guides)[number]) =>
    probability * (implied.has(technology.name) ? 0.9 : 1);
  return guides.sort((a, b) => worth(b) - worth(a)).slice(0, SEARCHES.guides);
}

const fitOf = (evidence: number, [first]: Hit<unknown>[]): Fit => ({
  evidence: Math.max(0, evidence),
  best: first?.evidence ?? 0,
});

/** The `depth` skills that share most with the prompt, even if that is nothing, and those that the other searches find. */
export function findCandidates<Key, T extends Skill>(
  { shelves, describe }: Pool<Key, T>,
  evidence: Evidence,
  depth: number,
): Candidate<T>[] {
  const segments = shelves.map(({ segment }) => segment);
  const search = new Search(segments, evidence.query);
  const byWords = bestOf(shelves, search, depth);
  const found = new Map<number, Candidate<T>>();
  const candidateOf = ({ item, shelf, document }: Hit<Key>): Candidate<T> => {
    const place = document * shelves.length + shelf;
    let candidate = found.get(place);
    if (!candidate) {
      const words = fitOf(search.evidence[shelf]![document]!, byWords);
      candidate = {
        item: describe(item),
        words,
        leads: [],
        wordsFor: () => search.wordsFor(shelf, document),
        wordsAgainst: () => search.wordsAgainst(shelf, document),
      };
      found.set(place, candidate);
    }
    return candidate;
  };
  const follow = (query: QueryTerm[], limit: number, leadOf?: (fit: Fit) => Lead) => {
    const hits = query.length > 0 ? bestOf(shelves, new Search(segments, query), limit, 0) : [];
    for (const hit of hits) {
      const { leads } = candidateOf(hit);
      if (leadOf) leads.push(leadOf(fitOf(hit.evidence, hits)));
    }
  };

  const matching = byWords.map(candidateOf).filter(({ words }) => words.evidence > 0);
  const margins = marginsOf(matching, (at) => search.byTerm(byWords[at]!.shelf, byWords[at]!.document));
  for (const [at, { words, leads }] of matching.entries()) leads.push({ route: "words", ...words, ...margins[at]! });
  const stack = [...evidence.technologies.keys()].flatMap((name) => technologyNamed(name) ?? []).flatMap(hashesOf);
  for (const intent of evidence.intents.slice(0, SEARCHES.tasks))
    follow(taskQuery(intent.task, stack), HITS.task, (fit) => ({ route: "task", intent, ...fit }));
  for (const guide of guidesFor(evidence)) {
    const query = parseTask(`${guide.technology.words[0]} best practices patterns expert pro`);
    follow(query, HITS.guide, (fit) => ({ route: "stack", ...guide, ...fit }));
  }
  const extensions = new Set(evidence.files.flatMap(extensionsOfFile));
  follow(
    Array.from(extensions, (one) => ({ hash: hashExtension(one), weight: 1 })),
    HITS.paths,
  );
  return [...found.values()];
}
