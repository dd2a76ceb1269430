// Tokenizing for an index. A catalog has too many distinct words for the cache of `tokensIn`: the objects that it kept
// and dropped made the heap grow several times over. This cache is one typed array of a fixed size.
import { chunksIn, hashTerm, tokenize } from "./terms.ts";

const SLOTS = 1 << 15;
/** A slot has two hashes that identify a chunk, how many terms it has, and their hashes. */
const [HEADER, WIDTH] = [3, 8];
let cache: Int32Array | undefined;

/** The hashes of a text's terms, in order. */
export function termHashesIn(text: string): number[] {
  cache ??= new Int32Array(SLOTS * WIDTH);
  const hashes: number[] = [];
  for (const chunk of chunksIn(text)) {
    const [hash, check] = [hashTerm(chunk), secondHash(chunk)];
    const slot = (hash % SLOTS) * WIDTH;
    if (cache[slot] === hash && cache[slot + 1] === check) {
      for (let at = 0; at < cache[slot + 2]!; at++) hashes.push(cache[slot + HEADER + at]!);
      continue;
    }
    const terms = tokenize(chunk).map((token) => token.hash);
    if (terms.length <= WIDTH - HEADER) cache.set([hash, check, terms.length, ...terms], slot);
    for (const term of terms) hashes.push(term);
  }
  return hashes;
}

function secondHash(chunk: string): number {
  let hash = chunk.length;
  for (let at = 0; at < chunk.length; at++) hash = Math.imul((hash >>> 15) ^ hash ^ chunk.charCodeAt(at), 0x5bd1e995);
  return hash;
}
