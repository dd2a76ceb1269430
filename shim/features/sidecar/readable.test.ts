import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readable, readablePieces } from "./readable.ts";

const TEXT = "first line\r\n\r\nkey é 語 😀 value\r\nlast line\r\n";
const ASCII = "first line\r\n\r\nkey value\r\nlast line\r\n";
const wide = (text) => Buffer.from(text, "utf16le");
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const BINARY = bytes("one\0two\0three\0", [0xff, 0, 0, 0, 0, 0xc3]);

test.each([
  ["UTF-16", wide(`\ufeff${TEXT}`), TEXT],
  ["big-endian UTF-16", wide(`\ufeff${TEXT}`).swap16(), TEXT],
  ["UTF-16 after other output", bytes("header\n", wide(ASCII)), `header\n${ASCII}`],
  ["UTF-32", bytes([...ASCII].join("\0\0\0")), ASCII],
  ["UTF-16 that Pi has read as UTF-8", bytes(wide(`\ufeff${ASCII}`).toString()), ASCII],
  ["UTF-16 that OMP has cleaned", bytes(`\ufffd\ufffd${ASCII.replaceAll("\r", "\n")}`), ASCII.replaceAll("\r", "")],
  ["UTF-8 with a mark", bytes(`\ufeff${TEXT}`), `\ufeff${TEXT}`],
  ["binary data", BINARY, BINARY],
  ["one byte", bytes("a"), "a"],
])("%s reads the same however it is cut", (_, input, expected) =>
  fc.assert(
    // The kind of text is told from its first piece.
    fc.asyncProperty(fc.array(fc.integer({ min: 32, max: 120 })), async (cuts) => {
      const offsets = [0, ...cuts.sort((a, b) => a - b)];
      const pieces = offsets.map((offset, at) => input.subarray(offset, offsets[at + 1]));
      const text = (await Array.fromAsync(readablePieces(pieces))).join("");
      expect(Buffer.from(text, "latin1")).toEqual(Buffer.from(expected));
    }),
  ),
);

test("a host's text loses the NULs that space it, and no others", () => {
  expect(readable(`é ${wide("spaced out")}`)).toBe("é spaced out");
  expect(readable("./a\0./b\0")).toBe("./a\0./b\0");
});
