import * as fc from "fast-check";
import { expect, test } from "vitest";
import { pageOf } from "./paging.ts";

function readAll(texts) {
  const pages = [pageOf(texts)];
  while (
    pages
      .at(-1)
      .at(-1)
      .includes(`page: ${pages.length + 1} `)
  )
    pages.push(pageOf(texts, pages.length + 1));
  return pages;
}

test("pages fit a client's limit, split no character, and add up to the text", () => {
  const run = fc.tuple(fc.constantFrom("a", "\n", '"', "é", "部", "😀", "\x01", "A line.\n"), fc.nat(4000));
  const text = fc.array(run, { maxLength: 5 }).map((runs) => runs.map(([unit, count]) => unit.repeat(count)).join(""));
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 2 }), (texts) => {
      const pages = readAll(texts);
      for (const page of pages) expect(Buffer.byteLength(JSON.stringify(page))).toBeLessThan(10_200);
      const pieces = pages.flatMap((page, at) => (at < pages.length - 1 ? page.slice(0, -1) : page));
      expect(pieces.every((piece) => piece.isWellFormed())).toBe(true);
      expect(pieces.join("")).toBe(texts.join(""));
    }),
    { numRuns: 25 },
  );
});

test("a short text is left alone, a long one is cut after a line, and a page past the end is refused", () => {
  expect(pageOf(["One.", "Two."])).toEqual(["One.", "Two."]);
  const long = ["A line of a skill.\n".repeat(600)];
  expect(pageOf(long)).toEqual([expect.stringMatching(/skill\.\n$/), expect.stringContaining("Page 1 of 2")]);
  expect(() => pageOf(long, 3)).toThrow("The last is 2.");
});
