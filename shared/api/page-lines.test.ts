import { expect, test } from "vitest";
import { formatPage, splitPage } from "./page-lines.ts";

const awkward = { name: "a", description: 'two\nlines, "records":[\n],' };
const pageOf = (records) => ({ revision: 3, policy: { views: [{ name: '"records":[\n' }] }, records, removed: ["x"] });

function read(text) {
  const { page, lines } = splitPage(Buffer.from(text));
  return { page: JSON.parse(page), records: Array.from(lines, (line) => JSON.parse(line)) };
}

test.each([[[]], [[awkward]], [[awkward, { name: "日本語" }, awkward]]])(
  "a page is plain JSON, and splits into its records: %#",
  (records) => {
    const text = formatPage(pageOf(records));
    expect(JSON.parse(text)).toEqual(pageOf(records));
    expect(read(text)).toEqual({ page: pageOf([]), records });
  },
);

test.each([0, 2])("a page in another layout is read whole (indent %i)", (indent) => {
  expect(read(JSON.stringify(pageOf([awkward]), null, indent))).toEqual({ page: pageOf([awkward]), records: [] });
});

test("a page that is cut short anywhere is refused", () => {
  const text = formatPage(pageOf([awkward, awkward]));
  for (let end = 0; end < text.length; end++) expect(() => read(text.slice(0, end))).toThrow();
});
