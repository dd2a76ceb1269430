import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tree } from "../../../../test/support/scratch.ts";
import { Store } from "../store/store.ts";
import { keep } from "../thread/keep.ts";
import { readExcerpt } from "./excerpt.ts";
import { Indexes } from "./indexes.ts";
import { parseQuery } from "./query.ts";
import { searchIndexes } from "./search.ts";

const WORDS = `a at 0 07 retry retried Retrying pool poolSize PoolRetry unreconciled reconcile HTTPServer server
  café CAFE 连接 超时 src/pool.ts:0 re\x1b[1mtry ОШИБКА 𠀀 İ`.split(/\s+/);

const SEED = 15;
const { signal } = new AbortController();

async function stored(text) {
  const store = new Store(tree());
  const scope = { project: "/project", session: "one" };
  const context = { store, scope, signal, tally: { outputBaseline: 0, outputAdded: 0 } };
  return store.get(await keep({ tool: "bash", input: "" }, [Buffer.from(text)], context));
}

const whole = new Indexes();
const early = Object.assign(new Indexes(), {
  excerpts: async ([source], clauses) => new Map([[source, await readExcerpt(source, clauses, signal)]]),
  withDatabase: () => expect.unreachable("The excerpt must answer."),
});

async function expectSameHits(source, query) {
  const search = { sources: [source], clauses: parseQuery(query), limit: 5, signal };
  const hitsOf = async (indexes) => (await searchIndexes(indexes, search)).hits.map(({ source, ...hit }) => hit);
  const hits = await hitsOf(early);
  expect(hits).toEqual(await hitsOf(whole));
  return hits;
}

test.each([
  // Chunks then often end inside a run.
  ["runs of them between long words", (words, at) => `${words} ${"z".repeat(at % 200)}`],
  ["nothing else", (words) => words],
])("an excerpt of a query's words ranks every chunk as the index does, in a text of %s", async (_, pad) => {
  const run = fc.array(fc.constantFrom(...WORDS), { maxLength: 8 }).map((words) => words.join(" "));
  const source = await stored((await fc.sample(run, { numRuns: 1200, seed: SEED })).map(pad).join(" "));

  const word = fc.constantFrom(...WORDS, "re", "size", "econcile", "absent");
  const phrase = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => `"${words.join(" ")}"`);
  const clause = fc.tuple(fc.oneof(word, phrase), fc.constantFrom("", "", "*")).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.array(clause, { minLength: 1, maxLength: 24 }), async (parts) => {
      await expectSameHits(source, parts.join(" "));
    }),
    { numRuns: 50, seed: SEED },
  );
});

const numbered = (count) => Array.from({ length: count }, (_, at) => `itemnumber${count - at}`).join("\n");

test("where a query has more words than are counted, an excerpt counts the same ones", async () => {
  const source = await stored(numbered(5000));
  for (const query of ["item*", "number"]) expect(await expectSameHits(source, query)).not.toEqual([]);
});

test("there is no excerpt of more words than it can number", async () => {
  expect(await readExcerpt(await stored(numbered(70_000)), parseQuery("item*"), signal)).toBeUndefined();
});
