// An output too large to weigh line by line is scanned for trouble, and only the lines around that are read.
import { setImmediate } from "node:timers/promises";
import { stripAnsi } from "../../../../shared/ansi.ts";
import { countLineBreaks } from "../store/chunker.ts";
import { readBlocks, type Source } from "../store/source.ts";
import { cueOf, HINT, withoutPrefix } from "./cues.ts";
import { counter, gistOf, patternOf } from "./likeness.ts";
import { type Line, readLines } from "./lines.ts";
import { isTrouble } from "./rows.ts";

/** Where the first different lines of one pattern are, and how many there are in all. */
interface Trouble {
  places: { chunk: number; number: number; gist: string }[];
  sign: string;
  count: number;
}

const AROUND_HINT = 200;
const PATTERNS_KEPT = 5000;
const PLACES_OF_A_PATTERN = 3;
const PLACES_READ = 30;
const LINES = { before: 12, after: 50 };
const CHUNKS_AT_EACH_END = 4;

async function findTroubles(source: Source, signal: AbortSignal): Promise<Trouble[]> {
  const troubles = new Map<string, Trouble>();
  for (const { first, end, textOf } of readBlocks(source)) {
    await setImmediate();
    signal.throwIfAborted();
    for (let chunk = first; chunk < end; chunk++) {
      const text = `\n${stripAnsi(textOf(chunk))}\n`;
      HINT.lastIndex = 0;
      for (let hint = HINT.exec(text); hint; hint = HINT.exec(text)) {
        const start = Math.max(text.lastIndexOf("\n", hint.index) + 1, hint.index - AROUND_HINT);
        HINT.lastIndex = Math.min(text.indexOf("\n", hint.index + 1), hint.index + AROUND_HINT);
        const line = withoutPrefix(text.slice(start, HINT.lastIndex));
        const cue = cueOf(line);
        // A place in a file with no level may be a compiler's error.
        if (!isTrouble(cue) && cue.tone !== "suspect" && !(cue.tone === "warning" && !cue.sign)) continue;
        // Once there are too many patterns, only a new sign is news.
        const key = troubles.size < PATTERNS_KEPT ? patternOf(line) : cue.sign;
        const trouble = troubles.get(key) ?? { places: [], sign: cue.sign, count: 0 };
        if (troubles.size < 2 * PATTERNS_KEPT) troubles.set(key, trouble);
        trouble.count++;
        const gist = gistOf(line);
        if (trouble.places.length === PLACES_OF_A_PATTERN || trouble.places.some((place) => place.gist === gist))
          continue;
        trouble.places.push({ chunk, gist, number: source.chunkLines[chunk]! + countLineBreaks(text.slice(1, start)) });
      }
    }
  }
  return [...troubles.values()];
}

/** The output's two ends, and the lines around its troubles: one of each sign first, and the rarest first. */
export async function sampleOf(source: Source, signal: AbortSignal): Promise<{ lines: Line[]; unread: number[] }> {
  const troubles = await findTroubles(source, signal);
  const nth = counter();
  const places = troubles
    .toSorted((a, b) => a.count - b.count)
    .flatMap(({ places, sign, count }) => {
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
  for (const { chunk, number } of read) {
    readLines(source, Math.max(0, chunk - 1), chunk + 2)
      .filter((line) => line.number >= number - LINES.before && line.number <= number + LINES.after)
      .forEach(keep);
  }
  const sorted = [...lines.values()].sort((a, b) => a.number - b.number || a.chunk - b.chunk);
  for (const { number, count } of read) {
    const line = count > PLACES_OF_A_PATTERN && sorted.find((line) => line.number === number);
    if (line) line.total = count;
  }
  const unread = places.slice(PLACES_READ).map(({ chunk }) => chunk);
  return { lines: sorted, unread };
}
