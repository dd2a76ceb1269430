import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { rank } from "../../shared/ranking/rank.ts";
import { SEGMENT_FORMAT } from "../../shared/ranking/segment.ts";
import { tree } from "../../test/support/scratch.ts";
import { Listing } from "./listing.ts";
import { hashKey } from "./listing-keys.ts";

const Row = z.object({
  name: z.string(),
  description: z.string(),
  signature: z.string(),
});
const row = (name, term = "common") => ({ name, description: "", signature: `${term}:3` });

function open(folder, options = {}) {
  const listing = new Listing({ folder, row: Row, cursor: z.number(), keyOf: ({ name }) => name, ...options });
  listing.load();
  return listing;
}

const having = (listing, term) =>
  rank(listing.shelves(), term, 1000)
    .flatMap(({ item, score }) => (score > 0 ? item.name : []))
    .sort();

test("after any changes by two sessions, a third reads and ranks what a plain map would hold", () => {
  const change = fc.tuple(fc.nat(400), fc.constantFrom("red", "blue", null));
  return fc.assert(
    fc.property(fc.array(fc.array(change, { maxLength: 150, size: "max" }), { maxLength: 6 }), (batches) => {
      const folder = tree();
      const writers = [open(folder), open(folder)];
      const model = new Map();
      batches.forEach((batch, at) => {
        writers[at % 2].load();
        writers[at % 2].apply(new Map(batch.map(([n, term]) => [`n${n}`, term && row(`n${n}`, term)])), at);
        for (const [n, term] of batch) term ? model.set(`n${n}`, term) : model.delete(`n${n}`);
      });
      const reader = open(folder);
      expect(reader.size).toBe(model.size);
      expect([...reader.rows()].map(({ name }) => name).sort()).toEqual([...model.keys()].sort());
      expect(having(reader, "red")).toEqual([...model.keys()].filter((name) => model.get(name) === "red").sort());
    }),
    { numRuns: 30 },
  );
});

test.each(["head.json", "*.rows", "*.index", "*.keys"])(
  "a damaged %s reads as no listing, and can be filled again",
  (pattern) => {
    const folder = tree();
    open(folder).apply(new Map([["a", row("a")]]), 1);
    fs.truncateSync(fs.globSync(path.join(folder, pattern))[0], 20);
    const listing = open(folder);
    expect([listing.cursor, listing.size]).toEqual([undefined, 0]);
    listing.apply(new Map([["b", row("b")]]), 2);
    expect(having(open(folder), "common")).toEqual(["b"]);
  },
);

test("a later release's listing is refused by name and left as it is", () => {
  const folder = tree({ "head.json": { format: 2 } });
  expect(() => open(folder)).toThrow(/head.json has format 2.*Upgrade Sluice/);
  expect(JSON.parse(fs.readFileSync(path.join(folder, "head.json"), "utf8"))).toEqual({ format: 2 });
});

test("changes rewrite only small parts of a large listing, and the parts do not pile up", () => {
  const folder = tree();
  const listing = open(folder);
  const rows = (first, count, term) =>
    new Map(Array.from({ length: count }, (_, n) => [`n${first + n}`, row(`n${first + n}`, term)]));
  const partIds = () => listing.contents.layers.map(({ part }) => part.reference.id);
  listing.apply(rows(0, 3000, "old"), 0);
  const [, , untouched] = partIds();
  for (let round = 0; round < 60; round++) listing.apply(rows((round % 15) * 130, 130, "red"), round);
  expect(partIds()).toContain(untouched);
  expect(partIds().length).toBeLessThanOrEqual(6);
  const reader = open(folder);
  expect([reader.size, reader.get("n2999").name, having(reader, "red")]).toEqual([
    3000,
    "n2999",
    having(listing, "red"),
  ]);
  expect(rank(reader.shelves(), "red", 3000).filter(({ score }) => score > 0)).toHaveLength(15 * 130);
});

test("a row is the same object however it is reached, whatever its text", () => {
  const folder = tree();
  const texts = ['a,\n{"tags":[]}]', "\ufeff日本語 🦙\u2028", "\ud800", ""];
  const rows = texts.map((description, n) => ({ ...row(`n${n}`), description, ...(n % 2 === 1 && { tags: ["x"] }) }));
  open(folder).apply(new Map(rows.map((one) => [one.name, one])), 1);
  const listing = open(folder);
  const found = rows.map((_, at) => listing.shelves()[0].itemOf(at));
  expect(found.map(({ description }) => description)).toEqual(texts);
  for (const [at, one] of [...listing.rows()].entries()) expect(one).toBe(found[at]);
  for (const one of found) expect(listing.get(one.name)).toBe(one);
});

test.each([
  ["signatures", `${SEGMENT_FORMAT}.0`],
  ["index format", "0.0"],
])("a listing with another release's %s is dropped, or works on if its source asks for that", (what, ranker) => {
  const folder = tree();
  open(folder).apply(
    new Map([
      ["a", row("a", "red")],
      ["b", row("b")],
    ]),
    1,
  );
  const head = path.join(folder, "head.json");
  fs.writeFileSync(head, JSON.stringify({ ...JSON.parse(fs.readFileSync(head, "utf8")), ranker }));
  if (what === "index format") fs.truncateSync(fs.globSync(path.join(folder, "*.index"))[0], 20);
  expect(open(folder).size).toBe(0);
  const listing = open(folder, { keepsOutdated: true });
  expect([listing.isOutdated, listing.cursor, listing.get("b").name, having(listing, "red")]).toEqual([
    true,
    1,
    "b",
    ["a"],
  ]);
});

test("a listing with another release's index format finds rows by this release's words", () => {
  const folder = tree();
  open(folder, { wordsOf: ({ name }) => [name] }).apply(new Map([["a", row("a")]]), 1);
  const head = path.join(folder, "head.json");
  fs.writeFileSync(head, JSON.stringify({ ...JSON.parse(fs.readFileSync(head, "utf8")), ranker: "0.0" }));
  const listing = open(folder, { keepsOutdated: true, wordsOf: ({ name }) => [name, "has rules"] });
  expect(listing.rowsCalled("has rules")).toMatchObject([{ name: "a" }]);
});

test("keys with the same hash keep their own rows", () => {
  const [first, second] = ["plumless", "buckeroo"];
  expect(hashKey(first)).toBe(hashKey(second));
  const listing = open(tree());
  listing.apply(new Map([first, second].map((name) => [name, row(name)])), 1);
  listing.apply(new Map([[first, null]]), 2);
  expect([listing.get(first), listing.get(second).name]).toEqual([undefined, second]);
});

test("a change that fails halfway, or loses its files before the commit, leaves the listing as it was", () => {
  const folder = tree();
  const listing = open(folder);
  listing.apply(new Map([["a", row("a")]]), 1);
  function* failing() {
    yield ["a", null];
    throw new Error("a bad reply");
  }
  expect(() => listing.stage(listing.contents, failing())).toThrow("a bad reply");
  const staged = listing.stage(listing.empty, [["b", row("b")]]);
  listing.abandon(staged, listing.contents);
  expect(() => listing.commit(staged, 2)).toThrow();
  for (const one of [listing, open(folder)]) expect([one.cursor, having(one, "common")]).toEqual([1, ["a"]]);
});
