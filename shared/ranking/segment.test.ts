import { expect, test } from "vitest";
import { buildSegment, mayHave } from "./segment.ts";
import { termHashesIn } from "./term-hashes.ts";
import { hashTerm, tokensIn } from "./terms.ts";

test("the index finds the terms that a query does, whether or not it has seen a word before", () => {
  const many = Array.from({ length: 40_000 }, (_, n) => `w${n}`).join(" ");
  const text = `The useEffect of C++ 数据库查询优化指南 café ${many} useEffect the`;
  const expected = tokensIn(text).map(({ hash }) => hash);
  expect([termHashesIn(text), termHashesIn(text)].map(String)).toEqual([expected, expected].map(String));
});

test("a term has one posting for each document that has it, in order, however many terms there are", () => {
  const words = Array.from({ length: 3000 }, (_, n) => `t${n}`);
  const signatureOf = (terms) => terms.map((term) => `${term}:1`).join(" ");
  const texts = [[...words, ...words], [], words.slice(0, 10)];
  const { terms, starts, postings } = buildSegment(
    texts.map((text) => ({ name: "", description: "", signature: signatureOf(text) })),
  );
  expect([...terms]).toEqual(words.map((word) => hashTerm(word)).sort((a, b) => a - b));
  const documentsOf = (word) => {
    const at = terms.indexOf(hashTerm(word));
    return Array.from(postings.subarray(starts[at], starts[at + 1]), (posting) => posting >>> 8);
  };
  expect(words.map(documentsOf)).toEqual(words.map((_, n) => (n < 10 ? [0, 2] : [0])));
});

test.each([0, 1, 5, 3000])("the filter of %i terms lets them all through, and few others", (length) => {
  const words = Array.from({ length }, (_, n) => `t${n}`);
  const segment = buildSegment([{ name: "", description: "", signature: words.map((word) => `${word}:1`).join(" ") }]);
  expect(words.filter((word) => !mayHave(segment, hashTerm(word)))).toEqual([]);
  const passed = Array.from({ length: 1000 }, (_, n) => hashTerm(`other${n}`)).filter((hash) => mayHave(segment, hash));
  expect(passed.length).toBeLessThan(100);
});
