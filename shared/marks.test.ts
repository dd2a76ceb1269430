import * as fc from "fast-check";
import { expect, test } from "vitest";
import { decodeMarked, firstBadLine } from "./bad-bytes.ts";
import { decode } from "./decode.ts";
import { marked, markedLine, markedProse } from "./marks.ts";

test("what a terminal would act on or not draw is marked, and spelling is left alone", () => {
  expect(marked("a\x1b[8m\x07\r\x9b\u202Eb\u2028\n\t👩‍💻")).toBe(
    "a<U+001B>[8m<U+0007><U+000D><U+009B><U+202E>b<U+2028>\n\t👩‍💻",
  );
  expect(markedLine("a\nb")).toBe("a<U+000A>b");
  expect(markedProse(" a\r\n  b\x1b\uFEFF\n")).toBe("a b<U+001B><U+FEFF>");
});

test("a bad byte is spelt out, with its line", () => {
  const bytes = Buffer.concat([Buffer.from("é\uFFFD\r\n😀\ncaf"), Buffer.from([0xe9, 0x20, 0xe2, 0x82])]);
  expect(decodeMarked(bytes)).toBe("é\uFFFD\r\n😀\ncaf\uFFFD(0xE9) \uFFFD(0xE2)\uFFFD(0x82)");
  expect([firstBadLine(bytes), firstBadLine(Buffer.from("\uFFFD"))]).toEqual([3, undefined]);
  expect(decodeMarked(Buffer.alloc(20_000, 0xe9))).toBeUndefined();
});

test("any bytes can be had back from their marked text, which has what decode gives", () => {
  const byte = fc.constantFrom(0x61, 0x80, 0xa0, 0xa9, 0xc0, 0xc3, 0xe2, 0xed, 0xf0, 0xf5, 0x9f, 0xff);
  return fc.assert(
    fc.property(fc.array(byte, { maxLength: 12 }), (numbers) => {
      const bytes = Buffer.from(numbers);
      const pieces = decodeMarked(bytes).split(/\uFFFD\(0x(..)\)/);
      expect(Buffer.concat(pieces.map((piece, at) => Buffer.from(piece, at % 2 ? "hex" : "utf8")))).toEqual(bytes);
      expect(pieces.filter((_, at) => at % 2 === 0).join("")).toBe(decode(bytes).replaceAll("\uFFFD", ""));
    }),
  );
});
