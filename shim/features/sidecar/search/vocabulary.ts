import type { Database } from "sql.js";
import { compareText } from "../../../../shared/text.ts";

export interface Term {
  term: string;
  /** How many chunks have it, and how many times it occurs in all. */
  chunks: number;
  occurrences: number;
}

export interface Vocabulary {
  /** The terms that equal `word`, or with `isOpen`, begin with it. */
  find(word: string, isOpen: boolean): Term[];
  /** The terms that have `fragment` anywhere in them. */
  containing(fragment: string): Term[];
  /** False only if no term has `fragment` anywhere in it. */
  mayHold(fragment: string): boolean;
}

const ALL_TERMS = "FROM terms WHERE col = '*'";
/** A one-letter prefix in a huge log has more terms than are worth counting. */
const MAX_TERMS = 2000;

const MAX_HOLDERS = 50;

const termOf = ([term, chunks, occurrences]: unknown[]): Term => ({
  term: String(term),
  chunks: Number(chunks),
  occurrences: Number(occurrences),
});

export function askDatabase(db: Database): Vocabulary {
  const where = (condition: string, values: string[], limit: number) =>
    (
      db.exec(`SELECT term, documents, occurrences ${ALL_TERMS} AND ${condition} LIMIT ${limit}`, values)[0]?.values ??
      []
    ).map(termOf);
  return {
    find: (word, isOpen) => where("term >= ? AND term <= ?", [word, isOpen ? `${word}\u{10ffff}` : word], MAX_TERMS),
    containing: (fragment) => where("instr(term, ?)", [fragment], MAX_HOLDERS),
    mayHold: () => true,
  };
}

export function listVocabulary(terms: Term[]): Vocabulary {
  const sorted = terms.toSorted((a, b) => compareText(a.term, b.term));
  const where = (fits: (term: string) => boolean, limit: number) =>
    sorted.filter(({ term }) => fits(term)).slice(0, limit);
  return {
    find: (word, isOpen) => where((term) => (isOpen ? term.startsWith(word) : term === word), MAX_TERMS),
    containing: (fragment) => where((term) => term.includes(fragment), MAX_HOLDERS),
    mayHold: () => true,
  };
}

/** The whole vocabulary as one sorted string, which answers in a microsecond and long outlives its database. */
export function copyVocabulary(db: Database): { vocabulary: Vocabulary; bytes: number } {
  const query = `SELECT CAST(group_concat(term || ' ' || documents || ' ' || occurrences || char(10), '') AS BLOB) ${ALL_TERMS}`;
  const blob = db.exec(query)[0]?.values[0]?.[0];
  const lines = blob instanceof Uint8Array ? new TextDecoder().decode(blob) : "";

  const find: Vocabulary["find"] = (word, isOpen) => {
    const prefix = isOpen ? word : `${word} `;
    let [low, high] = [0, lines.length];
    while (low < high) {
      const start = lines.lastIndexOf("\n", ((low + high) >>> 1) - 1) + 1;
      if (lines.slice(start, start + prefix.length) < prefix) low = lines.indexOf("\n", start) + 1;
      else high = start;
    }
    const terms: Term[] = [];
    while (lines.startsWith(prefix, low) && terms.length < MAX_TERMS) {
      const end = lines.indexOf("\n", low);
      terms.push(termOf(lines.slice(low, end).split(" ")));
      low = end + 1;
    }
    return terms;
  };
  const containing = (fragment: string) => {
    const terms: Term[] = [];
    for (let at = lines.indexOf(fragment); at >= 0 && terms.length < MAX_HOLDERS; ) {
      const end = lines.indexOf("\n", at);
      terms.push(termOf(lines.slice(lines.lastIndexOf("\n", at) + 1, end).split(" ")));
      at = lines.indexOf(fragment, end);
    }
    return terms;
  };
  return { vocabulary: { find, containing, mayHold: (fragment) => lines.includes(fragment) }, bytes: lines.length };
}
