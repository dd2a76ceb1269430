import { stem } from "porter2";
import { fairShare } from "../../../../shared/text.ts";
import { splitHumps, wordsOf } from "./words.ts";

/** Consecutive words. With `isOpen`, the last may be only the start of one. */
export interface Phrase {
  words: string[];
  isOpen: boolean;
}

/** One thing that the user asked for, as typed, and the phrases of which any will do. */
export interface Clause {
  text: string;
  phrases: Phrase[];
  /** For a plain word: its other forms share this stem, and all begin with this prefix. */
  family?: { stem: string; prefix: string };
  /** For a long plain word: itself, to look for inside others where it does not stand alone. */
  fragment?: string;
}

const MAX_CLAUSES = 24;
/** SQLite walks every occurrence of every word of a phrase, so past this many in all, phrases lose their ends. */
const MAX_WORDS = 128;
const PART = /["“]([^"“”]*)["”](\*?)|[^\s"“”]+/g;

function familyOf(word: string): Clause["family"] {
  if (!/^[a-z]{3,}$/.test(word)) return undefined;
  const root = stem(word);
  // "retry" stems to "retri" and "making" to "make", so the last letter may not be in every form.
  return { stem: root, prefix: root.length > 3 ? root.replace(/[ie]$/, "") : root.replace(/i$/, "") };
}

function clauseOf(text: string, isQuoted: boolean, isOpen: boolean): Clause | undefined {
  const words = wordsOf(text);
  const [first] = words;
  if (!first) return undefined;
  const phrases = [{ words, isOpen }];
  const parts = wordsOf(splitHumps(text));
  // Part of an identifier may stop anywhere: `ReconcileTime` in `ledgerReconcileTimeout`.
  if (parts.length > words.length) phrases.push({ words: parts, isOpen: isOpen || !isQuoted });
  const isPlain = !isQuoted && !isOpen && parts.length === 1;
  return {
    text,
    phrases,
    family: isPlain ? familyOf(first) : undefined,
    fragment: isPlain && /^[a-z]{6,}$/.test(first) ? first : undefined,
  };
}

function withinMaxWords(clauses: Clause[]): Clause[] {
  const lengths = clauses.flatMap(({ phrases }) => phrases.map(({ words }) => words.length));
  const share = fairShare(lengths, MAX_WORDS);
  const cut = (phrase: Phrase): Phrase =>
    phrase.words.length > share ? { words: phrase.words.slice(0, share), isOpen: false } : phrase;
  return clauses.map((clause) => ({ ...clause, phrases: clause.phrases.map(cut) }));
}

/** Any text is a query. Quotes make a phrase and a closing `*` a prefix; nothing else is syntax. */
export function parseQuery(query: string): Clause[] {
  const clauses = [...query.matchAll(PART)].flatMap(([whole, quoted, star]) => {
    const text = quoted ?? whole;
    return (
      clauseOf(text.replace(/^\*/, "").replace(/\*$/, ""), quoted !== undefined, Boolean(star) || text.endsWith("*")) ??
      []
    );
  });
  const meant = clauses.filter(({ text }) => text !== "AND" && text !== "OR");
  const distinct = new Map((meant.length > 0 ? meant : clauses).map((clause) => [clause.text, clause]));
  return withinMaxWords([...distinct.values()].slice(0, MAX_CLAUSES));
}

/** Whether a clause occurs among some words. It answers as the index does, for text too short to index. */
export function occursIn({ phrases, family, fragment }: Clause, words: string[]): boolean {
  if (fragment && words.some((word) => word.includes(fragment))) return true;
  if (family)
    return (
      words.some((word) => word.startsWith(family.prefix) && stem(word) === family.stem) ||
      words.includes(phrases[0]!.words[0]!)
    );
  const line = ` ${words.join(" ")} `;
  return phrases.some((phrase) => line.includes(` ${phrase.words.join(" ")}${phrase.isOpen ? "" : " "}`));
}
