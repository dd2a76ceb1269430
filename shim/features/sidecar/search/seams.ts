// A phrase may begin in one chunk and end in the next, where the index of neither has it.
import { offsetOf, readChunks, type StoredOutput } from "../store/source.ts";
import type { Postings } from "./postings.ts";
import type { Phrase } from "./query.ts";
import { wordsOf } from "./words.ts";

/** The chunks in which a phrase begins but does not end. Only those before a chunk that opens with its end are read. */
export function chunksRunningOn(postings: Postings, source: StoredOutput, { words, isOpen }: Phrase): number[] {
  const ends = words.slice(1).map((_, at) => {
    const end = words.slice(at + 1);
    return { words: end.slice(0, 2), isOpen: isOpen && end.length <= 2 };
  });
  if (ends.length === 0) return [];
  const phrase = ` ${words.join(" ")}${isOpen ? "" : " "}`;
  return postings
    .opening(ends)
    .flatMap((next) => (next > 0 ? next - 1 : []))
    .filter((chunk) => {
      const bytes = readChunks(source, chunk, chunk + 2);
      const seam = offsetOf(source, chunk + 1) - offsetOf(source, chunk);
      const before = wordsOf(bytes.toString("utf8", 0, seam)).slice(1 - words.length);
      const after = wordsOf(bytes.toString("utf8", seam)).slice(0, words.length - 1);
      return ` ${[...before, ...after].join(" ")} `.includes(phrase);
    });
}
