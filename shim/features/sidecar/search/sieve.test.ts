import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tree } from "../../../../test/support/scratch.ts";
import { Store } from "../store/store.ts";
import { keep } from "../thread/keep.ts";
import { indexExcerpt } from "./index-file.ts";
import { Indexes } from "./indexes.ts";
import { parseQuery } from "./query.ts";
import { searchIndexes } from "./search.ts";

const WORDS = `a at 0 07 retry retried Retrying pool poolSize PoolRetry unreconciled reconcile HTTPServer server
  café CAFE 连接 超时 src/pool.ts:0 re\x1b[1mtry`.split(/\s+/);

test("an index of only a query's words ranks every chunk as the whole index does", async () => {
  // Runs of the words between long ones, so that chunks often end inside a run.
  const run = fc.array(fc.constantFrom(...WORDS), { maxLength: 8 }).map((words) => words.join(" "));
  const text = (await fc.sample(run, 1200)).map((words, at) => `${words} ${"z".repeat(at % 200)}`).join(" ");
  const store = new Store(tree());
  const { signal } = new AbortController();
  const context = {
    store,
    scope: { project: "/project", session: "one" },
    signal,
    tally: { outputBaseline: 0, outputAdded: 0 },
  };
  const source = store.get(await keep({ tool: "bash", input: "" }, [Buffer.from(text)], context));
  const whole = new Indexes();
  const early = Object.assign(new Indexes(), {
    async excerpts(_, clauses) {
      const excerpt = await indexExcerpt(source, clauses);
      expect(excerpt).toBeDefined();
      return new Map([[source, excerpt]]);
    },
  });

  const word = fc.constantFrom(...WORDS, "re", "size", "econcile", "absent");
  const phrase = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => `"${words.join(" ")}"`);
  const clause = fc.tuple(fc.oneof(word, phrase), fc.constantFrom("", "", "*")).map((parts) => parts.join(""));
  await fc.assert(
    fc.asyncProperty(fc.array(clause, { minLength: 1, maxLength: 3 }), async (parts) => {
      const search = { sources: [source], clauses: parseQuery(parts.join(" ")), limit: 5, signal };
      const hitsOf = async (indexes) => (await searchIndexes(indexes, search)).hits.map(({ source, ...hit }) => hit);
      expect(await hitsOf(early)).toEqual(await hitsOf(whole));
    }),
    { numRuns: 100 },
  );
});
