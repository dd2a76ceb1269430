import assert from "node:assert/strict";
import path from "node:path";
import { workerData } from "node:worker_threads";
import { SIDECAR_LIMITS } from "../../../shim/features/sidecar/limits.ts";
import { Indexes } from "../../../shim/features/sidecar/search/indexes.ts";
import { occursIn, parseQuery } from "../../../shim/features/sidecar/search/query.ts";
import { sieveFor } from "../../../shim/features/sidecar/search/sieve.ts";
import { fold, indexable, wordsOf } from "../../../shim/features/sidecar/search/words.ts";
import { Store } from "../../../shim/features/sidecar/store/store.ts";
import { capture } from "../../../shim/features/sidecar/thread/capture.ts";
import { search } from "../../../shim/features/sidecar/thread/searching.ts";

export const tokens = [
  ...String.raw`" “ ” * - ( ) : ^ ' \ _ AND OR NOT NEAR/2 text: a A 1 retry retried reconcile fooBar HTTPServer`.split(
    " ",
  ),
  ..."é \u0301 İ ß Σ ﬁ ㍿ ＂ ＊ ™ 文 한 𠀀 ｚ 😀 \0 \x1b[31m \n \t".split(" "),
  ...[" ", " ", " "],
];

const context = {
  store: new Store(path.join(workerData.scratch, "sidecar")),
  indexes: new Indexes(),
  scope: { project: "/project", session: "one", receipts: [] },
  policy: { retentionDays: 1, maxBytes: 0 },
  tally: { outputBaseline: 0, outputAdded: 0 },
  signal: new AbortController().signal,
};

/** Only words that a source has reach SQLite, so the text is both the source and the query. */
export async function check(text) {
  const query = text.slice(0, SIDECAR_LIMITS.queryChars).toWellFormed();
  const clauses = parseQuery(query);
  if (clauses.length === 0) return;
  const words = wordsOf(indexable(query));
  const isThere = clauses.some((clause) => occursIn(clause, words));
  const { mayKeep, keep } = sieveFor(clauses);
  if (isThere) assert.ok(mayKeep(fold(query)) && keep(query).length > 0);

  const { sourceId } = await capture({ tool: "bash", input: "", reason: "" }, [Buffer.from(text)], context);
  const reply = await search({ query, source_id: sourceId }, context);
  context.store.remove(context.store.get(sourceId));
  assert.match(reply, isThere && query === text ? /^ctx_/ : /^ctx_|^No match/);
}
