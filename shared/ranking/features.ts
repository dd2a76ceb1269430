import { parseSignature } from "./signature.ts";
import { hashFragments, hashPair, hashTerm, tokensIn } from "./terms.ts";
import { TUNING } from "./tuning.ts";

export interface Rankable {
  name: string;
  description: string;
  /** From `signatureOf`. */
  signature?: string;
}

/**
 * BM25's correction for length. The usual lengths, in terms, are those of published skills and not of the pool at hand,
 * so that a record's strengths are its own and can be stored.
 */
const lengthFactor = (usual: number, b: number) => (length: number) => 1 / (1 - b + (b * length) / usual);
const FACTORS = { name: lengthFactor(3, 0.75), description: lengthFactor(35, 0.6), body: lengthFactor(830, 0.9) };

/** How strongly a record speaks of each of its words, word pairs and fragments of its name, from 0 to 1, by hash. */
export function strengthsOf({ name, description, signature = "" }: Rankable): Map<number, number> {
  const { name: nameWeight, body: bodyWeight, k1 } = TUNING.index;
  const strengths = new Map<number, number>();
  const add = (hash: number, weight: number) => strengths.set(hash, (strengths.get(hash) ?? 0) + weight);
  const addPhrase = (hashes: number[], weight: number) => {
    hashes.forEach((hash, at) => {
      add(hash, weight);
      if (at > 0) add(hashPair(hashes[at - 1]!, hash), weight);
    });
  };

  const named = tokensIn(name);
  const perNameWord = nameWeight * FACTORS.name(named.length);
  addPhrase(
    named.map(({ hash }) => hash),
    perNameWord,
  );
  for (const hash of new Set(named.flatMap(({ term }) => hashFragments(term)))) add(hash, perNameWord);

  const described = tokensIn(description).map(({ hash }) => hash);
  addPhrase(described, FACTORS.description(described.length));

  const { counts, examples } = parseSignature(signature);
  // An example is a description in the user's own words.
  for (const terms of examples) addPhrase(terms.map(hashTerm), FACTORS.description(terms.length));
  const perBodyWord = bodyWeight * FACTORS.body(counts.reduce((total, { count }) => total + count, 0));
  for (const { term, count } of counts) add(hashTerm(term), count * perBodyWord);

  for (const [hash, frequency] of strengths) strengths.set(hash, frequency / (k1 + frequency));
  return strengths;
}
