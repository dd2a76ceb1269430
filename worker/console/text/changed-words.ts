import { diffArrays } from "diff";

/** Comparing costs the square of the edits, and a line with more is better read whole. */
const MAX_EDITS = 40;

export type Part = { text: string; isChanged: boolean };

/** A word keeps its marks and joiners, so that what is invisible in it is still judged in its place. */
const wordsOf = (line: string): string[] => line.split(/( +|[、。，])/).filter(Boolean);

function compare(before: string, after: string): [Part[], Part[]] | undefined {
  const runs = diffArrays(wordsOf(before), wordsOf(after), { maxEditLength: MAX_EDITS });
  const kept = runs?.flatMap(({ added, removed, value }) => (added || removed ? [] : value)).join("");
  if (!runs || 3 * kept!.trim().length < Math.min(before.length, after.length)) return undefined;
  const side = (other: "added" | "removed") =>
    runs.filter((run) => !run[other]).map((run) => ({ text: run.value.join(""), isChanged: run.added || run.removed }));
  return [side("added"), side("removed")];
}

/** For the lines of a hunk that were edited and not rewritten, their text in parts, by the line's index. */
export function changedWords(lines: string[]): Map<number, Part[]> {
  const parts = new Map<number, Part[]>();
  const signs = lines.map((line) => line.charAt(0)).join("");
  for (const { index, 1: removed, 2: added } of signs.matchAll(/(?<!-)(-+)\\?(\++)/g)) {
    const firstAdded = signs.indexOf("+", index);
    for (let n = 0; n < Math.min(removed!.length, added!.length); n++) {
      const sides = compare(lines[index + n]!.slice(1), lines[firstAdded + n]!.slice(1));
      if (sides) parts.set(index + n, sides[0]).set(firstAdded + n, sides[1]);
    }
  }
  return parts;
}
