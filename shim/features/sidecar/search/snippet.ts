import { stripAnsi } from "../../../../shared/ansi.ts";
import { type Clause, occursIn } from "./query.ts";
import { indexable, wordsOf } from "./words.ts";

const LINE_CHARS = 300;
const LINES_AROUND = 1;
const MATCHES_SHOWN = 3;

function strengthOf(text: string, clauses: Clause[], needle: string): number {
  const words = wordsOf(indexable(text));
  return clauses.filter((clause) => occursIn(clause, words)).length + (text.toLowerCase().includes(needle) ? 0.5 : 0);
}

/** The part of a long line that holds the match, found among windows that overlap by two thirds. */
function crop(line: string, strength: (text: string) => number): string {
  if (line.length <= LINE_CHARS) return line;
  const step = LINE_CHARS / 3;
  const strengths = Array.from({ length: Math.ceil(line.length / step) }, (_, at) =>
    strength(line.slice(at * step, at * step + LINE_CHARS)),
  );
  const first = strengths.indexOf(Math.max(...strengths));
  // The next window has the match nearer its middle. The first stays, unless the match is in its last third.
  const isLate = strengths[first]! > 0 && strengths[Math.max(first + 1, 2)] === strengths[first];
  const start = (isLate ? first + 1 : first) * step;
  const end = start + LINE_CHARS;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}

/** A chunk's best-matching lines and their neighbours, numbered as `grep -n -C1` would, and the other lines that match as well. */
export function snippetOf(
  chunk: string,
  firstLine: number,
  clauses: Clause[],
  needle: string,
): { line: number; text: string; others: number[] } {
  const strength = (text: string) => strengthOf(text, clauses, needle);
  const lines = stripAnsi(chunk)
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const alone = lines.map(strength);
  // A phrase may run on into the next line.
  const strengths = alone.some(Boolean) ? alone : lines.map((line, at) => strength(`${line}\n${lines[at + 1] ?? ""}`));
  const ranked = [...lines.keys()].sort((a, b) => strengths[b]! - strengths[a]!);
  const [best = 0] = ranked;
  const isShown = (at: number) =>
    Math.abs(at - best) <= LINES_AROUND || (strengths[at]! > 0 && ranked.indexOf(at) < MATCHES_SHOWN);
  const shown = [...lines.keys()]
    .filter(isShown)
    .map((at) => `${firstLine + at}${strengths[at] ? ":" : "-"} ${crop(lines[at]!, strength)}`);
  const others = [...lines.keys()].filter(
    (at) => !isShown(at) && strengths[at]! >= (Math.floor(strengths[best]!) || 0.5),
  );
  return { line: firstLine + best, text: shown.join("\n"), others: others.map((at) => firstLine + at) };
}
