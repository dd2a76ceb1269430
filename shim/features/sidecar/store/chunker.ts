import { SIDECAR_LIMITS } from "../limits.ts";

const MAX = SIDECAR_LIMITS.chunkBytes;
/** Best first. A break in the first half of a chunk is too early to use. */
const BREAKS = ["\n\n", "\n\r\n", "\n", " ", ",", "\t", ";"];
/** Failing those, any sign, so that no word is cut in two. */
const LAST_SIGN = /[^\w\x80-\xff](?=[\w\x80-\xff]*$)/;

function lengthOfChunk(text: string, from: number): number {
  const window = text.slice(from + MAX / 2, from + MAX);
  for (const mark of BREAKS) {
    // Finding that a mark is absent is far quicker forwards.
    if (window.includes(mark)) return MAX / 2 + window.lastIndexOf(mark) + mark.length;
  }
  const sign = window.search(LAST_SIGN);
  if (sign >= 0) return MAX / 2 + sign + 1;
  let length = MAX;
  while (length > MAX - 3 && (text.charCodeAt(from + length) & 0xc0) === 0x80) length--;
  return length;
}

export function countLineBreaks(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** Cuts a stream into chunks at a paragraph, a line or a word, and never inside a character. Text is one char a byte. */
export class Chunker {
  readonly offsets: number[] = [];
  readonly firstLines: number[] = [];
  bytes = 0;
  lines = 0;
  #lineBreaks = 0;
  #pending = "";

  #emit(chunk: string): void {
    this.offsets.push(this.bytes);
    this.firstLines.push(this.#lineBreaks + 1);
    this.bytes += chunk.length;
    this.#lineBreaks += countLineBreaks(chunk);
    this.lines = this.#lineBreaks + (chunk.endsWith("\n") ? 0 : 1);
  }

  write(piece: string): void {
    const text = this.#pending + piece;
    let at = 0;
    while (text.length - at > MAX) {
      const length = lengthOfChunk(text, at);
      this.#emit(text.slice(at, at + length));
      at += length;
    }
    this.#pending = text.slice(at);
  }

  end(): void {
    if (this.#pending) this.#emit(this.#pending);
  }
}
