import { setImmediate } from "node:timers/promises";
import { stem } from "porter2";
import type { Database } from "sql.js";
import { stripAnsi } from "../../../../shared/ansi.ts";
import { readBlocks, type Source } from "../store/source.ts";
import { hasCode } from "../store/store.ts";
import type { Indexes } from "./indexes.ts";
import { type Clause, traceOf } from "./query.ts";
import { askDatabase, type Term, type Vocabulary } from "./vocabulary.ts";
import { wordsOf } from "./words.ts";

export interface Hit {
  source: Source;
  chunk: number;
  /** How many of the query's clauses it has. */
  matched: number;
  score: number;
}

/** How often one clause occurs in a source's vocabulary. For a phrase the counts are those of its rarest word. */
interface ClauseStats {
  expression: string;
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
  const expressions: string[] = [];
  const stats = { chunks: 0, occurrences: 0 };
  const add = (expression: string, terms: Term[]) => {
    if (terms.length === 0) return;
    // Words hold no ASCII but letters and digits, so nothing in them can be syntax.
    expressions.push(`"${expression}"`);
    stats.chunks += total(terms, "chunks");
    stats.occurrences += total(terms, "occurrences");
  };
  if (family)
    for (const term of vocabulary.find(family.prefix, true))
      if (stemOf(term.term) === family.stem) add(term.term, [term]);
  for (const { words, isOpen } of expressions.length > 0 ? [] : phrases) {
    const found = words.map((word, at) => vocabulary.find(word, isOpen && at === words.length - 1));
    add(
      words.join(" ") + (isOpen ? "*" : ""),
      found.reduce((a, b) => (total(b, "chunks") < total(a, "chunks") ? b : a)),
    );
  }
  if (fragment && expressions.length === 0) for (const term of vocabulary.containing(fragment)) add(term.term, [term]);
  return expressions.length > 0 ? { ...stats, expression: expressions.join(" OR ") } : undefined;
}

function scoreChunks(
  db: Database,
  source: Source,
  perClause: (ClauseStats | undefined)[],
  weights: number[],
): Iterable<Hit> {
  const hits = new Map<number, Hit>();
  perClause.forEach((stats, clause) => {
    if (!stats) return;
    const rows = db.exec("SELECT docid, matchinfo(chunks, 'y') FROM chunks WHERE chunks MATCH ?", [stats.expression]);
    for (const [docid, info] of rows[0]?.values ?? []) {
      const chunk = Number(docid) - 1;
      const count = new Uint32Array((info as Uint8Array).buffer).reduce((sum, hitsOfPhrase) => sum + hitsOfPhrase, 0);
      const hit = hits.get(chunk) ?? { source, chunk, matched: 0, score: 0 };
      hit.matched++;
      hit.score += weights[clause]! * saturate(count);
      hits.set(chunk, hit);
    }
  });
  return hits.values();
}

const bestFirst = (a: Omit<Hit, "chunk">, b: Omit<Hit, "chunk">): number => b.matched - a.matched || b.score - a.score;

/** A source that another process purges while we read it simply has no hits. */
function skipIfPurged(error: unknown): undefined {
  if (!hasCode(error, "ENOENT")) throw error;
}

export interface Search {
  sources: Source[];
  clauses: Clause[];
  limit: number;
  signal: AbortSignal;
}

async function rankChunks(indexes: Indexes, excerpts: Map<Source, Database>, search: Search): Promise<Hit[]> {
  const { sources, clauses, limit, signal } = search;
  const stems = new Map<string, string>();
  const stemOf = (term: string) => stems.get(term) ?? stems.set(term, stem(term)).get(term)!;
  const statsIn = (vocabulary: Vocabulary) => clauses.map((clause) => statsFor(clause, vocabulary, stemOf));

  const matching: { source: Source; perClause: (ClauseStats | undefined)[] }[] = [];
  for (const source of sources) {
    signal.throwIfAborted();
    const excerpt = excerpts.get(source);
    const answer = excerpt ? statsIn(askDatabase(excerpt)) : indexes.withVocabulary(source, statsIn, signal);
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
  for (const [compared, { source, perClause, matched }] of candidates.sort(bestFirst).entries()) {
    const weakest = best[limit - 1]?.matched ?? 0;
    if (weakest > matched || (weakest === matched && compared >= SOURCES_COMPARED)) break;
    signal.throwIfAborted();
    const score = (db: Database) => scoreChunks(db, source, perClause, weights);
    const excerpt = excerpts.get(source);
    const hits = excerpt ? score(excerpt) : await indexes.withDatabase(source, score, signal).catch(skipIfPurged);
    best = [...best, ...(hits ?? [])].sort(bestFirst).slice(0, limit);
  }
  return best;
}

/** Chunks with all of the clauses first, then those with some, by BM25 with statistics summed over the sources. */
export async function searchIndexes(indexes: Indexes, search: Search): Promise<Hit[]> {
  if (search.clauses.length === 0) return [];
  const excerpts = await indexes.excerpts(search.sources, traceOf(search.clauses));
  return rankChunks(indexes, excerpts, search).finally(() => {
    for (const db of excerpts.values()) db.close();
  });
}

/** For what no index of words can find: the middle of a word, or signs alone. */
export async function scanText(indexes: Indexes, needle: string, { sources, limit, signal }: Search): Promise<Hit[]> {
  const hits: Hit[] = [];
  const has = (text: string) => stripAnsi(text).toLowerCase().includes(needle);
  async function scan(source: Source): Promise<void> {
    for (const { first, end, bytes, textOf } of readBlocks(source)) {
      await setImmediate();
      signal.throwIfAborted();
      if (!has(bytes.toString())) continue;
      for (let chunk = first; chunk < end; chunk++) {
        if (has(textOf(chunk)) && hits.push({ source, chunk, matched: 1, score: 0 }) === limit) return;
      }
    }
  }
  const fragments = wordsOf(needle);
  for (const source of sources) {
    if (hits.length < limit && indexes.mayHold(source, fragments)) await scan(source).catch(skipIfPurged);
  }
  return hits;
}
