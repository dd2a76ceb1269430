// Three degrees to which lines are alike, from the strictest.

const TIME = /(?<=^.{0,30})(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?|\(\d[\d.]* ?m?s\)$/;
const VALUE = /(?<!\w)(?:'[^']*'|`[^`']*[`']|‘[^’]*’|(?<![=:])"[^"]*"(?!:))|[\w@~$./\\-]+/g;

/** Equal for lines that differ only in when they were written, or in how long a test took. */
export const gistOf = (text: string): string => text.replace(TIME, "").trim();

/** Equal for lines that one statement could have printed: numbers, paths, identifiers and quotations are masked. */
export const patternOf = (text: string): string =>
  text
    .replace(VALUE, (word) => (/^(?:[A-Za-z-]+\.*|[A-Z]{1,4}\d{3,5})$/.test(word) ? word : "*"))
    .replace(/\s+/g, " ")
    .replace(/(\W)\1+/g, "$1")
    .trim();

/** Equal for lines with the same indentation and punctuation, whatever their words. */
export const shapeOf = (text: string): string =>
  text.replace(/[\p{L}\p{N}_](?:[\p{L}\p{N}_ -]|[.+](?=\d))*/gu, "w").replace(/(\S)\1+/g, "$1");

export const cellsOf = (text: string): string[] => text.split(/[\s,;|]+/);

export function tally<Key>(keys: Iterable<Key>): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

/** Gives how many times it has been called with a key before. */
export function counter(): (key: string) => number {
  const counts = new Map<string, number>();
  return (key) => {
    const before = counts.get(key) ?? 0;
    counts.set(key, before + 1);
    return before;
  };
}

const FEWEST_COMPARED = 12;

/** A number above this is far beyond the others. Nothing is, if many are no numbers. */
export function ceilingOf(numbers: number[]): number {
  const sorted = Float64Array.from(numbers).sort();
  return 10 * Math.max(1, sorted[Math.floor((sorted.length - 1) * 0.95)]!);
}

/** The rare values of a column that nearly always has one of a few. Where values vary freely, none is odd. */
export function oddValues(counts: Map<string, number>): Set<string> {
  const total = [...counts.values()].reduce((sum, count) => sum + count, 0);
  const rare = [...counts].filter(([, count]) => count <= Math.max(2, total * 0.02));
  const share = rare.reduce((sum, [, count]) => sum + count, 0) / total;
  // A value that is usual only a few times over makes no other odd.
  const mostUsual = Math.min(8, total / 8);
  const isUniform =
    total >= FEWEST_COMPARED && share <= (total < 50 ? 0.2 : 0.08) && counts.size - rare.length <= mostUsual;
  return new Set(isUniform ? rare.map(([value]) => value) : []);
}
