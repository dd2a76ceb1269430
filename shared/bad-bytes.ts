// `decode` turns every byte that is not text into the same character. This says which byte it was, and where.
import { isUtf8 } from "node:buffer";
import { decode } from "./decode.ts";

/** Whether the bytes start with UTF-16's byte order mark. */
export const isUtf16 = ([first, second]: Uint8Array): boolean =>
  (first === 0xff && second === 0xfe) || (first === 0xfe && second === 0xff);

function* badOffsets(bytes: Uint8Array): Generator<number> {
  if (isUtf8(bytes) || isUtf16(bytes)) return;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at]! < 0x80) continue;
    // A character's first byte starts with as many ones as it has bytes.
    const length = Math.clz32(~bytes[at]! << 24);
    if (isUtf8(bytes.subarray(at, at + length))) at += length - 1;
    else yield at;
  }
}

/** The first line that has a byte which is not text. */
export function firstBadLine(bytes: Uint8Array): number | undefined {
  const [at] = badOffsets(bytes);
  return at === undefined ? undefined : decode(bytes.subarray(0, at)).split(/\r\n?|\n/).length;
}

/** Past this, the marks would be the text. */
const MAX_BAD_BYTES = 10_000;

/** What `decodeMarked` puts in place of a byte. */
export const BAD_BYTE = /\uFFFD\(0x[0-9A-F]{2}\)/g;

/** The text with each bad byte spelt out, as in `caf�(0xE9)`. Nothing if there are too many. */
export function decodeMarked(bytes: Uint8Array): string | undefined {
  const pieces: Uint8Array[] = [];
  let from = 0;
  for (const at of badOffsets(bytes)) {
    if (pieces.length === 2 * MAX_BAD_BYTES) return undefined;
    pieces.push(bytes.subarray(from, at), Buffer.from(`\uFFFD(0x${bytes[at]!.toString(16).toUpperCase()})`));
    from = at + 1;
  }
  return decode(from === 0 ? bytes : Buffer.concat([...pieces, bytes.subarray(from)]));
}
