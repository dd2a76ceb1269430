import { setImmediate } from "node:timers/promises";
import { stem } from "porter2";
import { stripAnsi } from "../../../../shared/ansi.ts";
import { offsetOf, readBlocks, readChunks, type StoredOutput } from "../store/source.ts";
import { hasCode } from "../store/store.ts";
import type { Indexes } from "./indexes.ts";
import { type Postings, postingsIn } from "./postings.ts";
import type { Clause, Phrase } from "./query.ts";
import { chunksRunningOn } from "./seams.ts";
import type { Term, Vocabulary } from "./vocabulary.ts";
import { wordsOf } from "./words.ts";

export interface Hit {
  source: StoredOutput;
  chunk: number;
  /** How many of the query's clauses it has. */
  matched: number;
  score: number;
  /** What matches ends in the next chunk. */
  runsOn?: boolean;
}

export interface Found {
  /** Best first. */
  hits: Hit[];
  /** How many more sources have some of the words, but were not compared. */
  uncompared: number;
}

/** How often one clause occurs in a source's vocabulary. For a phrase the counts are those of its rarest word. */
interface ClauseStats {
  /** What to look up, of which any will do. */
  phrases: Phrase[];
  chunks: number;
  occurrences: number;
}

const K1 = 1.2;
/** After this many sources, the search stops as soon as no source left can have more of the words than a hit does. */
const SOURCES_COMPARED = 24;

/** BM25's term weight. Chunks are of nearly one size, so it needs no correction for length. */
const saturate = (count: number): number => count / (K1 + count);

const total = (terms: Term[], key: "chunks" | "occurrences"): number => terms.reduce((sum, term) => sum + term[key], 0);

function statsFor(
  { phrases, family, fragment }: Clause,
  vocabulary: Vocabulary,
  stemOf: (term: string) => string,
): ClauseStats | undefined {
  const stats: ClauseStats = { phrases: [], chunks: 0, occurrences: 0 };
  const add = (phrase: Phrase, terms: Term[]) => {
    if (terms.length === 0) return;
    stats.phrases.push(phrase);
    stats.chunks += total(terms, "chunks");
    stats.occurrences += total(terms, "occurrences");
  };
  const addTerm = (term: Term) => add({ words: [term.term], isOpen: false }, [term]);
  if (family)
    for (const term of vocabulary.find(family.prefix, true)) if (stemOf(term.term) === family.stem) addTerm(term);
  for (const phrase of stats.phrases.length > 0 ? [] : phrases) {
    const { words, isOpen } = phrase;
    const found = words.map((word, at) => vocabulary.find(word, isOpen && at === words.length - 1));
    add(
      phrase,
      found.reduce((a, b) => (total(b, "chunks") < total(a, "chunks") ? b : a)),
    );
  }
  if (fragment && stats.phrases.length === 0) vocabulary.containing(fragment).forEach(addTerm);
  return stats.phrases.length > 0 ? stats : undefined;
}

function scoreChunks(
  postings: Postings,
  source: StoredOutput,
  perClause: (ClauseStats | undefined)[],
  clauses: Clause[],
  weights: number[],
): Hit[] {
  const hits = new Map<number, Hit>();
  perClause.forEach((stats, clause) => {
    if (!stats) return;
    const counts = postings.count(stats.phrases);
    const seams = new Set(clauses[clause]!.phrases.flatMap((phrase) => chunksRunningOn(postings, source, phrase)));
    for (const chunk of seams) counts.set(chunk, (counts.get(chunk) ?? 0) + 1);
    for (const [chunk, count] of counts) {
      const hit = hits.get(chunk) ?? { source, chunk, matched: 0, score: 0 };
      hit.matched++;
      hit.score += weights[clause]! * saturate(count);
      hit.runsOn ||= seams.has(chunk);
      hits.set(chunk, hit);
    }
  });
  return [...hits.values()];
}

const bestFirst = (a: Omit<Hit, "chunk">, b: Omit<Hit, "chunk">): number => b.matched - a.matched || b.score - a.score;

/** A source that another process purges while we read it simply has no hits. */
function skipIfPurged(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
}

export interface Search {
  sources: StoredOutput[];
  clauses: Clause[];
  limit: number;
  signal: AbortSignal;
}

/** Chunks with all of the clauses first, then those with some, by BM25 with statistics summed over the sources. */
export async function searchIndexes(indexes: Indexes, { sources, clauses, limit, signal }: Search): Promise<Found> {
  if (clauses.length === 0) return { hits: [], uncompared: 0 };
  const excerpts = await indexes.excerpts(sources, clauses, signal);
  const stems = new Map<string, string>();
  const stemOf = (term: string) => stems.get(term) ?? stems.set(term, stem(term)).get(term)!;
  const statsIn = (vocabulary: Vocabulary) => clauses.map((clause) => statsFor(clause, vocabulary, stemOf));

  const matching: { source: StoredOutput; perClause: (ClauseStats | undefined)[] }[] = [];
  for (const source of sources) {
    signal.throwIfAborted();
    const excerpt = excerpts.get(source);
    const answer = excerpt ? statsIn(excerpt) : indexes.withVocabulary(source, statsIn, signal);
    const perClause = answer instanceof Promise ? await answer.then(setImmediate, skipIfPurged) : answer;
    if (perClause?.some(Boolean)) matching.push({ source, perClause });
  }

  const size = sources.reduce((sum, { chunkOffsets }) => sum + chunkOffsets.length, 0);
  const weights = clauses.map((_, clause) => {
    const frequency = Math.min(
      size,
      matching.reduce((sum, { perClause }) => sum + (perClause[clause]?.chunks ?? 0), 0),
    );
    return Math.log(1 + (size - frequency + 0.5) / (frequency + 0.5));
  });
  const candidates = matching.map(({ source, perClause }) => ({
    source,
    perClause,
    matched: perClause.filter(Boolean).length,
    score: perClause.reduce(
      (sum, stats, clause) => sum + (stats ? weights[clause]! * saturate(stats.occurrences / stats.chunks) : 0),
      0,
    ),
  }));

  let best: Hit[] = [];
  const all: Hit[][] = [];
  for (const [compared, { source, perClause, matched }] of candidates.sort(bestFirst).entries()) {
    const weakest = best[limit - 1]?.matched ?? 0;
    if (weakest > matched || (weakest === matched && compared >= SOURCES_COMPARED)) break;
    signal.throwIfAborted();
    const score = (postings: Postings) => scoreChunks(postings, source, perClause, clauses, weights);
    const excerpt = excerpts.get(source);
    const hits = excerpt
      ? score(excerpt)
      : await indexes.withDatabase(source, (db) => score(postingsIn(db)), signal).catch(skipIfPurged);
    all.push(hits ?? []);
    best = [...best, ...(hits ?? [])].sort(bestFirst).slice(0, limit);
  }
  return { hits: all.flat().sort(bestFirst), uncompared: candidates.length - all.length };
}

/** For what no index of words can find: the middle of a word, or signs alone. */
export async function scanText(indexes: Indexes, needle: string, { sources, signal }: Search): Promise<Found> {
  const hits: Hit[] = [];
  const plain = (bytes: Buffer) => stripAnsi(bytes.toString()).toLowerCase();
  async function scan(source: StoredOutput): Promise<void> {
    const count = source.chunkOffsets.length;
    for (const { first, end, bytes } of readBlocks(source)) {
      await setImmediate();
      signal.throwIfAborted();
      const block = end < count ? Buffer.concat([bytes, readChunks(source, end, end + 1)]) : bytes;
      if (!plain(block).includes(needle)) continue;
      const startOf = (chunk: number) => offsetOf(source, chunk) - offsetOf(source, first);
      const textOf = (chunk: number) => plain(block.subarray(startOf(chunk), startOf(chunk + 1)));
      for (let chunk = first; chunk < end; chunk++) {
        const text = textOf(chunk);
        const runsOn = !text.includes(needle);
        if (!runsOn || (text + textOf(chunk + 1).slice(0, needle.length - 1)).includes(needle))
          hits.push({ source, chunk, matched: 1, score: 0, runsOn });
      }
    }
  }
  const fragments = wordsOf(needle);
  for (const source of sources) if (indexes.mayHold(source, fragments)) await scan(source).catch(skipIfPurged);
  return { hits, uncompared: 0 };
}
