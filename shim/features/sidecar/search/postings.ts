import type { Database } from "sql.js";
import type { Phrase } from "./query.ts";

/** Where a source's words are. Chunks come in order. */
export interface Postings {
  /** The chunks that have any of the phrases, and how many times in all. */
  count(phrases: Phrase[]): Map<number, number>;
  /** The chunks that open with any of the phrases. */
  opening(phrases: Phrase[]): number[];
}

// Words hold no ASCII but letters and digits, so nothing in them can be syntax.
const anyOf = (phrases: Phrase[], anchor = ""): string =>
  [...new Set(phrases.map(({ words, isOpen }) => `"${anchor}${words.join(" ")}${isOpen ? "*" : ""}"`))].join(" OR ");

export function postingsIn(db: Database): Postings {
  const select = (columns: string, expression: string) =>
    db.exec(`SELECT ${columns} FROM chunks WHERE chunks MATCH ?`, [expression])[0]?.values ?? [];
  return {
    count: (phrases) =>
      new Map(
        select("docid - 1, matchinfo(chunks, 'y')", anyOf(phrases)).map(([chunk, info]) => [
          Number(chunk),
          new Uint32Array((info as Uint8Array).buffer).reduce((sum, hitsOfPhrase) => sum + hitsOfPhrase, 0),
        ]),
      ),
    opening: (phrases) => select("docid - 1", anyOf(phrases, "^")).map(([chunk]) => Number(chunk)),
  };
}
