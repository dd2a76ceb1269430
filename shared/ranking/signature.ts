import { countTerms } from "./terms.ts";

/** Raise this when terms or their choice change: the Worker then recomputes every stored signature. */
export const SIGNATURE_VERSION = 1;
const SIGNATURE_TERMS = 64;

/**
 * A body's most frequent terms with their counts, which rank nearly as well as the body, so bodies need not be synced.
 *
 * @example signatureOf("Deploy, then check the deployment.") // "deploy:2 check:1"
 */
export const signatureOf = (body: string): string =>
  countTerms(body)
    .filter(([term]) => !/^\d+$/.test(term))
    .sort((a, b) => b[1] - a[1])
    .slice(0, SIGNATURE_TERMS)
    .map(([term, count]) => `${term}:${count}`)
    .join(" ");

export const countsOfSignature = (signature: string): [term: string, count: number][] =>
  Array.from(signature.matchAll(/(?<=^| )([^ :]+):(\d+)/g), ([, term = "", count]) => [term, Number(count)]);
