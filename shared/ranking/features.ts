import { keysOfGlob } from "../records/globs.ts";
import { hashExcluded, splitExclusions } from "./exclusions.ts";
import type { Tally } from "./postings.ts";
import { parseSignature } from "./signature.ts";
import { termHashesIn } from "./term-hashes.ts";
import { chunksIn, hashFragments, hashPair, hashTerm, tokenize } from "./terms.ts";
import { TUNING } from "./tuning.ts";

export interface Rankable {
  name: string;
  description: string;
  /** From `signatureOf`. */
  signature?: string;
  paths?: string[];
}

/** What an index files a record under when its `paths` may match files that have this key. */
export const hashPathKey = (key: string): number => hashTerm(`/${key}`);

/**
 * BM25's correction for length. The usual lengths, in terms, are those of published skills and not of the pool at hand,
 * so that a record's strengths are its own and can be stored.
 */
const lengthFactor = (usual: number, b: number) => (length: number) => 1 / (1 - b + (b * length) / usual);
const FACTORS = { name: lengthFactor(3, 0.75), description: lengthFactor(35, 0.6), body: lengthFactor(830, 0.9) };

function addPhrase(tally: Tally, hashes: number[], weight: number): void {
  for (let at = 0; at < hashes.length; at++) {
    tally.add(hashes[at]!, weight);
    if (at > 0) tally.add(hashPair(hashes[at - 1]!, hashes[at]!), weight);
  }
}

/** Adds the weights of a record's words, its word pairs and the fragments of its name, by hash. */
export function addFeatures(tally: Tally, { name, description, signature = "", paths = [] }: Rankable): void {
  const named = chunksIn(name).flatMap(tokenize);
  const perNameWord = TUNING.index.name * FACTORS.name(named.length);
  addPhrase(
    tally,
    named.map(({ hash }) => hash),
    perNameWord,
  );
  for (const hash of new Set(named.flatMap(({ term }) => hashFragments(term)))) tally.add(hash, perNameWord);

  const { included, excluded } = splitExclusions(description);
  const described = termHashesIn(included);
  addPhrase(tally, described, FACTORS.description(described.length));

  const { hashes, counts, phrases, ...signed } = parseSignature(signature);
  // An example is a description in the user's own words, and `when_to_use` is the rest of one.
  for (const phrase of phrases) addPhrase(tally, phrase, FACTORS.description(phrase.length));
  // In "Tune Postgres queries. Do not use for MySQL queries", only MySQL speaks against it.
  const against = [...excluded.map(termHashesIn), ...signed.excluded].map((item) =>
    item.filter((hash) => !tally.has(hash)),
  );
  // One word of "writing tests" says much less than both do.
  for (const item of against) for (const hash of item) tally.add(hashExcluded(hash), item.length ** -1.5);
  for (const key of new Set(paths.flatMap(keysOfGlob))) tally.add(hashPathKey(key), 1);
  const perBodyWord = TUNING.index.body * FACTORS.body(counts.reduce((total, count) => total + count, 0));
  for (let at = 0; at < hashes.length; at++) tally.add(hashes[at]!, counts[at]! * perBodyWord);
}

/** BM25's saturation: from the sum of a term's weights in a record to its strength there, from 0 to 1. */
export const strengthOf = (weight: number): number => weight / (TUNING.index.k1 + weight);
