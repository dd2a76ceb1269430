// An output too large to weigh line by line is scanned for trouble and for novelty, and only the lines there are read.
import { setImmediate } from "node:timers/promises";
import { stripAnsi } from "../../../../shared/ansi.ts";
import { countLineBreaks } from "../store/chunker.ts";
import { readBlocks, type StoredOutput } from "../store/source.ts";
import { cueOf, HINTS, withoutPrefix } from "./cues.ts";
import { cellsOf, counter, gistOf, oddValues, patternOf } from "./likeness.ts";
import { type Line, readLines } from "./lines.ts";
import { novelLines } from "./novelty.ts";

interface Place {
  chunk: number;
  number: number;
  gist: string;
}

/** Where the first different lines of one pattern are, and how many there are in all. */
interface Trouble {
  places: Place[];
  /** Each value of each column, with its count and its first line. A column that varies freely is given up. */
  columns: (Map<string, { count: number; place: Place }> | null)[];
  sign: string;
  count: number;
}

const AROUND_HINT = 200;
const PATTERNS_KEPT = 5000;
const PLACES_OF_A_PATTERN = 3;
const VALUES_OF_A_COLUMN = 16;
const PLACES_READ = 30;
const LINES = { before: 12, after: 50 };
const CHUNKS_AT_EACH_END = 4;

/** The lines of a chunk that have a hint, by where they start. Of a long line, the part around the hint. */
function hintedLines(text: string): Map<number, string> {
  const lines = new Map<number, string>();
  for (const hints of HINTS) {
    hints.lastIndex = 0;
    for (let hint = hints.exec(text); hint; hint = hints.exec(text)) {
      const start = Math.max(text.lastIndexOf("\n", hint.index) + 1, hint.index - AROUND_HINT);
      hints.lastIndex = Math.min(text.indexOf("\n", hint.index + 1), hint.index + AROUND_HINT);
      lines.set(start, withoutPrefix(text.slice(start, hints.lastIndex)));
    }
  }
  return lines;
}

function noteValues({ columns }: Trouble, gist: string, placeOf: () => Place): void {
  for (const [at, cell] of cellsOf(gist).entries()) {
    if (columns[at] === null) continue;
    const values = columns[at] ?? new Map();
    const value = values.get(cell) ?? { count: 0, place: placeOf() };
    value.count++;
    columns[at] = values.set(cell, value).size > VALUES_OF_A_COLUMN ? null : values;
  }
}

/** The lines that differ from the others of their pattern where those agree. */
function oddPlaces({ columns }: Trouble): Place[] {
  return columns.flatMap((values) => {
    const counts = new Map([...(values ?? [])].map(([value, { count }]) => [value, count]));
    return [...oddValues(counts)].map((value) => values!.get(value)!.place);
  });
}

async function findTroubles(source: StoredOutput, signal: AbortSignal): Promise<Trouble[]> {
  const troubles = new Map<string, Trouble>();
  for (const { first, end, textOf } of readBlocks(source)) {
    await setImmediate();
    signal.throwIfAborted();
    for (let chunk = first; chunk < end; chunk++) {
      const text = `\n${stripAnsi(textOf(chunk))}\n`;
      for (const [start, line] of hintedLines(text)) {
        const { tone, sign } = cueOf(line);
        // A place in a file with no level may be a compiler's error.
        if (tone === "plain" || tone === "calm" || (tone === "warning" && sign)) continue;
        // Once there are too many patterns, only a new sign is news.
        const key = troubles.size < PATTERNS_KEPT ? patternOf(line) : sign;
        const trouble = troubles.get(key) ?? { places: [], columns: [], sign, count: 0 };
        if (troubles.size < 2 * PATTERNS_KEPT) troubles.set(key, trouble);
        trouble.count++;
        const { places } = trouble;
        const gist = gistOf(line);
        const placeOf = () => ({
          chunk,
          gist,
          number: source.chunkLines[chunk]! + countLineBreaks(text.slice(1, start)),
        });
        if (places.length < PLACES_OF_A_PATTERN && !places.some((place) => place.gist === gist)) places.push(placeOf());
        else noteValues(trouble, gist, placeOf);
      }
    }
  }
  return [...troubles.values()];
}

/** The lines around one, up to where the output is calm again. */
function linesAround(source: StoredOutput, { chunk, number }: { chunk: number; number: number }): Line[] {
  const near = readLines(source, Math.max(0, chunk - 1), chunk + 2).filter(
    (line) => line.number >= number - LINES.before && line.number <= number + LINES.after,
  );
  const isCalm = ({ text }: Line) => cueOf(withoutPrefix(text.slice(0, AROUND_HINT))).tone === "calm";
  const start = near.findLastIndex((line) => line.number < number && isCalm(line));
  const end = near.findIndex((line) => line.number > number + 1 && isCalm(line));
  return near.slice(Math.max(0, start - 1), end < 0 ? undefined : end + 1);
}

/** The output's two ends, its novel lines, and those around its troubles: one of each sign first, and the rarest first. */
export async function sampleOf(
  source: StoredOutput,
  signal: AbortSignal,
): Promise<{ lines: Line[]; unread: number[] }> {
  const troubles = await findTroubles(source, signal);
  const nth = counter();
  const places = troubles
    .toSorted((a, b) => a.count - b.count)
    .flatMap((trouble) => {
      const { sign, count } = trouble;
      const places = trouble.places.toSpliced(1, 0, ...oddPlaces(trouble));
      const rank = nth(sign);
      return places.map((place, at) => ({ ...place, rank: rank + 5 * at, count: at === 0 ? count : 0 }));
    })
    .sort((a, b) => a.rank - b.rank);
  const read = places.slice(0, PLACES_READ);

  const lines = new Map<string, Line>();
  const keep = (line: Line) => lines.set(`${line.number} ${line.text}`, line);
  const last = source.chunkOffsets.length;
  readLines(source, 0, CHUNKS_AT_EACH_END).forEach(keep);
  readLines(source, Math.max(0, last - CHUNKS_AT_EACH_END)).forEach(keep);
  for (const place of read) linesAround(source, place).forEach(keep);
  // Errors come first, so with more of them than can be read, a pass for other lines would be wasted.
  if (places.length <= PLACES_READ) (await novelLines(source, signal)).forEach(keep);
  const sorted = [...lines.values()].sort((a, b) => a.number - b.number || a.chunk - b.chunk);
  for (const { number, count } of read) {
    const line = count > PLACES_OF_A_PATTERN && sorted.find((line) => line.number === number);
    if (line) line.total = count;
  }
  const unread = places.slice(PLACES_READ).map(({ chunk }) => chunk);
  return { lines: sorted, unread };
}
