// Finds the lines of a large output that have something which almost no other has, in one pass over its bytes.
import { setImmediate } from "node:timers/promises";
import { countLineBreaks } from "../store/chunker.ts";
import { offsetOf, readBlocks, readChunks, type StoredOutput } from "../store/source.ts";
import { tally } from "./likeness.ts";
import { type Line, readLines } from "./lines.ts";

/** Features that share a slot hide each other, which takes a far larger vocabulary than a log's. */
const SLOT_BITS = 18;
/** A feature that occurs this many times is no longer rare. */
const COMMON = 4;
const LINES_READ = 12;
const LINE_FEED = 10;

/** The kinds of byte, as bits. A word of `HEX` letters alone may be an id. */
const [SIGN, DIGIT, HEX, LETTER] = [0, 1, 2, 4];
const KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  const char = String.fromCharCode(byte);
  return /\d/.test(char) ? DIGIT : /[a-f]/i.test(char) ? HEX : /[a-z\x80-\xff]/i.test(char) ? LETTER : SIGN;
});

const mix = (hash: number, value: number): number => Math.imul(hash ^ value, 0x9e3779b1) + 1;

/** A line's features are its words, its signs in their order, and how many digits each of its numbers has. */
class Novelty {
  readonly #counts = new Uint8Array(1 << SLOT_BITS);
  /** Where the first line with each feature starts. */
  readonly #firsts = new Uint32Array(1 << SLOT_BITS);
  readonly #used: number[] = [];

  #note(feature: number, line: number): void {
    const slot = Math.imul(feature ^ (feature >>> 15), 0x85ebca6b) >>> (32 - SLOT_BITS);
    const count = this.#counts[slot]!;
    if (count === COMMON) return;
    this.#counts[slot] = count + 1;
    if (count > 0) return;
    this.#firsts[slot] = line;
    this.#used.push(slot);
  }

  /** Takes the output's bytes from `offset` on. */
  read(bytes: Uint8Array, offset: number): void {
    let line = offset;
    let shape = 0;
    let word = 0;
    let kinds = SIGN;
    let start = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at]!;
      const kind = KINDS[byte]!;
      if (kind !== SIGN) {
        word = (word * 33 + byte) | 0;
        kinds |= kind;
        continue;
      }
      if (kinds === LETTER || kinds === (LETTER | HEX)) this.#note(word, line);
      else if (kinds & DIGIT && !(kinds & HEX)) this.#note(mix(shape, at - start), line);
      word = 0;
      kinds = SIGN;
      start = at + 1;
      if (byte === LINE_FEED) {
        this.#note(shape, line);
        shape = 0;
        line = offset + start;
      } else if (byte > 32) shape = mix(shape, byte);
    }
  }

  /** Where the lines with rare features start, those with the most first. */
  lines(): number[] {
    const slots = this.#used.filter((slot) => this.#counts[slot]! < COMMON);
    const counts = tally(slots.map((slot) => this.#firsts[slot]!));
    return [...counts].sort(([, a], [, b]) => b - a).map(([line]) => line);
  }
}

function lineAt(source: StoredOutput, offset: number): Line[] {
  const chunk = source.chunkOffsets.findLastIndex((start) => start <= offset);
  const before = readChunks(source, chunk, chunk + 1).toString("latin1", 0, offset - offsetOf(source, chunk));
  const number = source.chunkLines[chunk]! + countLineBreaks(before);
  return readLines(source, Math.max(0, chunk - 1), chunk + 2).filter((line) => line.number === number);
}

/** Candidates only: whether one is worth showing is decided among the rest of the sample. */
export async function novelLines(source: StoredOutput, signal: AbortSignal): Promise<Line[]> {
  const novelty = new Novelty();
  for (const { first, bytes } of readBlocks(source)) {
    await setImmediate();
    signal.throwIfAborted();
    novelty.read(bytes, offsetOf(source, first));
  }
  const offsets = novelty.lines().slice(0, LINES_READ);
  return offsets.flatMap((offset) => lineAt(source, offset));
}
