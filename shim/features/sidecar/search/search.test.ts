import { globSync } from "node:fs";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { tree } from "../../../../test/support/scratch.ts";
import { logOf, sidecarAt } from "../../../../test/support/sidecar.ts";
import { parseQuery } from "./query.ts";

const LINES = {
  150: "the pool retried three connections",
  400: "WARN ledgerReconcileTimeout exceeded",
  650: "at open (src/billing/invoice_store.ts:88:14)",
  900: "error TS2345: ERR_MODULE_NOT_FOUND",
  1150: "数据库连接超时请稍后重试",
  1400: "設定ファイルが見つかりません",
  1650: "\x1b[31mcheck\x1b[1msum\x1b[0m mismatch",
  1900: "Überprüfung des Café-Menüs ОШИБКА",
  2150: "can't use --no-verify AND keep hooks",
  2400: "quota reached for disk",
  2650: "disk quota is fine",
  2900: `${"filler ".repeat(300)}haystack ${"filler ".repeat(200)}`,
  3150: "left <=> right",
};

// A large source is asked through its database, and a small one through a copy of its vocabulary.
const SIZES = { small: 3200, large: 20_000 };
const ids = {};
let sidecar;
beforeAll(async () => {
  sidecar = sidecarAt(tree());
  for (const [size, count] of Object.entries(SIZES)) ids[size] = (await sidecar.capture(logOf(count, LINES))).sourceId;
});
afterAll(() => sidecar.thread.stop());

const linesOf = (reply) => [...reply.matchAll(/^ctx_\w+ \(\w+\) line (\d+)/gm)].map(([, line]) => Number(line));

test.each([
  ["POOL", 150],
  ["retry connection", 150],
  ["connecting", 150],
  ["conn*", 150],
  ["ReconcileTime", 400],
  ["reconcile", 400],
  ["ledgerreconciletimeout", 400],
  ["oncileTim", 400],
  ["src/billing/invoice_store.ts:88", 650],
  ["invoice_store", 650],
  ["TS2345", 900],
  ["module_not_found", 900],
  ["连接超时", 1150],
  ["ファイル", 1400],
  ["checksum", 1650],
  ["uberprufung cafe", 1900],
  ["ошибка", 1900],
  ["can't --no-verify AND hooks", 2150],
  ['"keep hooks', 2150],
  ['"disk quota"', 2650],
  ["quota reached disk", 2400],
  ["<=>", 3150],
])("%s is found on line %i", async (query, line) => {
  for (const source_id of Object.values(ids)) expect(linesOf(await sidecar.search(query, { source_id }))[0]).toBe(line);
});

test("a search that comes before the index is written gets the same answer", async () => {
  const output = logOf(200_000, LINES);
  const { sourceId: source_id } = await sidecar.capture(output);
  const queries = ['retry ReconcileTime "disk quota" café 连接', "building reconcile conn*"];
  const answers = () => Promise.all(queries.map((query) => sidecar.search(query, { source_id })));
  const early = await answers();
  expect(linesOf(early[0]).sort()).toEqual([1150, 150, 1900, 2650, 400]);
  await expect.poll(() => globSync(`${sidecar.folder}/${source_id}/index.sqlite`), { timeout: 30_000 }).toHaveLength(1);
  expect(await answers()).toEqual(early);
  await sidecar.call("purge", { source_id });
});

test("a phrase keeps its order, and chunks with every word come before those with some", async () => {
  const source_id = ids.small;
  expect(linesOf(await sidecar.search('"disk quota"', { source_id }))).toEqual([2650]);
  const reply = await sidecar.search("fine quota", { source_id });
  expect(linesOf(reply)).toEqual([2650, 2400]);
  expect(reply).toContain("line 2400, 1 of 2 terms");
  expect(await sidecar.search("reconciletime exceeded", { source_id })).toContain("line 400\n");
});

test("a hit shows its line and the neighbours, and of a long line the part that matches", async () => {
  const source_id = ids.small;
  expect(await sidecar.search("pool", { source_id })).toMatch(/\n149- step 149 .*\n150: the pool retried.*\n151- /);
  const long = await sidecar.search("haystack", { source_id });
  expect(long).toMatch(/2900: ….* haystack .*…/);
  expect(long.length).toBeLessThan(600);
});

test("replies stay within 50 KiB and 2,000 lines", async () => {
  const { sourceId: source_id } = await sidecar.capture("x\n".repeat(50_000));
  const found = await sidecar.search("build", { limit: 25, full_content: true });
  const got = await sidecar.call("get", { source_id, chunk_id: "0004", before: 3, after: 3 });
  expect(found).toMatch(new RegExp(`Search again with offset ${linesOf(found).length}, .*$`));
  expect(got).toMatch(/Cut at 50 KiB or 2000 lines/);
  for (const reply of [found, got]) {
    expect(Buffer.byteLength(reply)).toBeLessThanOrEqual(50 * 1024);
    expect(reply.split("\n").length).toBeLessThanOrEqual(2000);
  }
});

const withLines = (numbers, text) => logOf(3000, Object.fromEntries(numbers.map((number) => [number, text])));

test.each(["walrus", "=>>"])(
  "of 12 chunks with %s, a reply says how many are left and how to get them",
  async (query) => {
    const numbers = Array.from({ length: 12 }, (_, at) => 100 + at * 200);
    const { sourceId: source_id } = await sidecar.capture(withLines(numbers, "a walrus =>> here"));
    const first = await sidecar.search(query, { source_id });
    const [, chunk_id] = /\[7 more matching chunks: ctx_\w+ chunks (\d+), .* Search again with offset 5, /.exec(first);
    expect(await sidecar.call("get", { source_id, chunk_id })).toContain("walrus");
    const rest = await sidecar.search(query, { source_id, offset: 5, limit: 7 });
    expect(linesOf(`${first}\n${rest}`)).toEqual(numbers);
    expect(rest).not.toContain("more matching");
    expect(await sidecar.search(query, { source_id, offset: 12 })).toMatch(/^No match past the first 12 /);
  },
);

test("of 12 matches in one chunk, a reply names those that it does not show", async () => {
  const numbers = Array.from({ length: 12 }, (_, at) => 10 + at * 5);
  const { sourceId: source_id } = await sidecar.capture(withLines(numbers, "a narwhal"));
  expect(await sidecar.search("narwhal", { source_id })).toContain(
    `[9 more matching lines in chunk 1: ${numbers.slice(3).join(", ")}. context_get shows them.]`,
  );
});

test.each([
  ["at a line", " all the amber\n", "falcons landed ", ['"amber falcons landed"', '"the amber falc"*']],
  ["at a word", " all the amber ", "falcons landed", ['"all the amber falcons"']],
  ["in a path", "/src/amber/", "falcons.ts/", ["src/amber/falcons.ts"]],
  ["in an unspaced script", "数据库连", "接超时", ["连接超时"]],
  ["between parts of words", " amber ", "falcons", ['"mber falc"']],
])("what runs across two chunks %s is found, before the index is written and after", async (_, end, start, queries) => {
  const seam = `${"z".repeat(4096 - Buffer.byteLength(end))}${end}${start}${"z".repeat(4096)}\n`;
  for (const output of [seam, seam + logOf(30_000)]) {
    const { sourceId: source_id } = await sidecar.capture(output);
    expect(await sidecar.call("get", { source_id, chunk_id: 2 })).toContain(`---\n${start}`);
    for (const query of queries) {
      const reply = await sidecar.search(query, { source_id });
      expect(reply).toMatch(/^ctx_\w+_0001 .*into the next chunk/);
      expect(reply).toContain(start.trim());
    }
    expect(await sidecar.search('"falcons amber"', { source_id })).toMatch(/^No match/);
    await sidecar.call("purge", { source_id });
  }
});

test("a very long phrase is looked for by its start, and leaves the other words whole", () => {
  const phrases = parseQuery(`${"文".repeat(900)} "disk quota"`).flatMap((clause) => clause.phrases);
  expect(phrases.map(({ words }) => words.length)).toEqual([126, 2]);
});

test("no query is a syntax error", () => {
  const part = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom(...'" * - ( ) : ^ AND OR NOT NEAR/2 pool'.split(" ")),
  );
  const queries = fc.array(part, { maxLength: 6 }).map((parts) => `${parts.join(" ")} checksum`);
  return fc.assert(
    fc.asyncProperty(queries, async (query) => {
      expect(await sidecar.search(query, { source_id: ids.small })).toMatch(/^ctx_|^No match/);
    }),
  );
});
