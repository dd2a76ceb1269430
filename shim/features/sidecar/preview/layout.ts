// How every kind of preview fits its room, and says what did not fit.
import { plural } from "../../../../shared/text.ts";
import { headWithin } from "../reply.ts";
import type { Line } from "./lines.ts";

export interface Entry {
  text: string;
  chunk: number;
}

/** What a reader of one structure makes of an output, and the lines that are no part of that structure. */
export interface Outline {
  render: (bytes: number) => string[];
  rest: Line[];
}

const RANGES_NAMED = 6;
/** Kept back for the line that says what is left out. */
export const NOTE_BYTES = 80;

export const sizeOf = (lines: string[]): number => lines.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0);

export function clipBytes(text: string, bytes: number): string {
  const head = headWithin(text, Math.max(0, Math.floor(bytes)));
  return head === text ? text : `${head}…`;
}

/** As `context_get` numbers them: "chunk 3", or "chunks 1-4, 9". */
export function nameChunks(chunks: number[]): string {
  const ranges: [number, number][] = [];
  for (const chunk of [...new Set(chunks)].sort((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last && (last[1] === chunk || ranges.length === RANGES_NAMED)) last[1] = chunk + 1;
    else ranges.push([chunk + 1, chunk + 1]);
  }
  const names = ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(", ");
  return `${/\D/.test(names) ? "chunks" : "chunk"} ${names}`;
}

export const leftOutBetween = (count: number, noun: string, first: number, last: number): string =>
  `[… ${plural(count, noun)}, ${first < last ? `chunks ${first + 1}-${last + 1}` : `chunk ${first + 1}`}]`;

/** How many of the first texts fit in `bytes`, with a note of the others. */
export function countWithin(texts: string[], bytes: number): number {
  let left = bytes - NOTE_BYTES;
  const end = texts.findIndex((text) => {
    left -= sizeOf([text]);
    return left < 0;
  });
  return end < 0 ? texts.length : end;
}

/** The first entries that fit in `bytes`, then where the others are. */
export function fit(entries: Entry[], bytes: number, noun: string): string[] {
  const texts = entries.map(({ text }) => text);
  const count = countWithin(texts, bytes);
  const chunks = entries.slice(count).map(({ chunk }) => chunk);
  const note = chunks.length > 0 ? [`[… ${plural(chunks.length, `more ${noun}`)}, ${nameChunks(chunks)}]`] : [];
  return [...texts.slice(0, count), ...note];
}
