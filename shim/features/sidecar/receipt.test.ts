import path from "node:path";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { readOutputs, receiptOf } from "../../../test/support/outputs.ts";
import { tree } from "../../../test/support/scratch.ts";
import { logOf, sidecarAt } from "../../../test/support/sidecar.ts";
import { SidecarThread } from "./thread/client.ts";

const thread = new SidecarThread();
afterAll(() => thread.stop());

const open = () => sidecarAt(tree(), { thread });
const previewIn = (receipt) => receipt.slice(receipt.indexOf("\n---\n") + 5);
const preview = async (output, exitCode = 0) => previewIn(await receiptOf(open(), { output, exitCode }));
const lines = (count, lineOf) => Array.from({ length: count }, (_, at) => `${lineOf(at)}\n`).join("");
const RECORDED = readOutputs();
const recorded = (id) => RECORDED.find((row) => row.id === id);

/** What `context_get` gives for the chunk that a receipt names. */
async function follow(output, pattern) {
  const sidecar = open();
  const { text, sourceId: source_id } = await sidecar.capture(output);
  return sidecar.call("get", { source_id, chunk_id: pattern.exec(text)[1] });
}

test.each(RECORDED)("the receipt of $id has every fact", async (row) => {
  const receipt = await receiptOf(open(), row);
  expect(row.must.filter((fact) => !receipt.includes(fact))).toEqual([]);
  expect(Buffer.byteLength(previewIn(receipt))).toBeLessThanOrEqual(row.green ? 600 : 4096);
});

test.each(["mocha", "git-log-p", "json-one-line", "pino", "tree", "grep-context"])(
  "%s keeps its facts with CRLF and a byte order mark",
  async (id) => {
    const { output, exitCode, must } = recorded(id);
    const text = await preview(`\ufeff${output.replaceAll("\n", "\r\n")}`, exitCode);
    expect(must.filter((fact) => !text.includes(fact))).toEqual([]);
  },
);

describe("failures", () => {
  test("two in TAP format both have their values", async () => {
    const failure = (n, actual) => `not ok ${n} - totals\n  ---\n  expected: 100\n  actual: ${actual}\n  ...`;
    const special = { 120: failure(120, 99), 340: failure(340, 250) };
    const text = await preview(
      lines(500, (n) => special[n] ?? `ok ${n} - totals`),
      1,
    );
    expect(text).toMatch(
      /not ok 120.*\n.*expected: 100\n.*actual: 99\n[\s\S]*not ok 340.*\n.*expected: 100\n.*actual: 250/,
    );
  });

  test("an error in the middle of a progress bar is shown", async () => {
    const bar = Array.from({ length: 2000 }, (_, n) =>
      n === 900 ? "error: checksum differs in part 7" : `${n / 20}% [===>  ]`,
    );
    expect(await preview(bar.join("\r"))).toMatch(/\nerror: checksum differs in part 7\n[\s\S]*99.95%/);
  });

  test.each([
    "./main.go:12:3: undefined: foo",
    "E   assert 3 == 4",
    "10:00:00.1 7 7 E Sync: row 7 has no owner",
    "  ● Cart › adds totals",
    " × adds totals",
    "main.c:(.text+0x5): undefined reference to `foo'",
    "make: *** No rule to make target 'all'.",
    "sh: jq: command not found",
    "connect ECONNREFUSED 127.0.0.1:5432",
    "Out of memory: Killed process 12",
  ])("%j is found in a short log and in a long one", async (line) => {
    for (const count of [900, 40_000]) expect(await preview(logOf(count, { [count / 2]: line }))).toContain(line);
  });

  test.each([5000, 50_000])("in %i lines, repeats are counted and hide nothing that differs", async (count) => {
    const repeats = Array.from({ length: 300 }, (_, n) => [
      100 + n * 10,
      `10:00:${10 + (n % 50)} ERROR upstream said 503`,
    ]);
    const special = {
      ...Object.fromEntries(repeats),
      2005: "\x1b[31mTypeError: total is undefined\x1b[0m",
      2505: "10:00:00 ERROR upstream said 401",
    };
    const text = await preview(logOf(count, special));
    expect(text).toMatch(/said 503 \[30[01] [\s\S]*\nTypeError: total is undefined\n[\s\S]*said 401\n/);
    expect(text.length).toBeLessThan(1500);
  });

  test.each([5000, 50_000])("in %i lines, the one error with another status is shown among hundreds", async (count) => {
    const lineOf = (n) => (n % 20 ? `served ${n}` : `ERROR job ${n} got status ${n === count / 2 ? 401 : 503}`);
    expect(await preview(lines(count, lineOf), 1)).toContain(`job ${count / 2} got status 401`);
  });

  const words = (n) =>
    "so it goes on and on"
      .split(" ")
      .slice(0, 1 + (n % 6))
      .join(" ");
  test.each([
    ["a level of one letter", (n) => `10:00:00.1 7 7 I Net: FAILED ${n}`, "10:00:00.1 7 7 E Sync: row 7 has no owner"],
    ["a shortened level", (n) => `[10:00:00 VRB] FAILED ${n}`, "[10:00:00 FTL] Outbox stopped"],
    ["an unknown level", (n) => `10:00:00 INFOS ${words(n)}`, "10:00:00 GRAVE base close"],
    ["a failed state", (n) => `${n} | STEP${n}_DONE | ${words(n)}`, "9 | CREATE_FAILED | name is taken"],
    ["other wording", (n) => `checked src/${n}.ts`, "the checker left out src/9.ts"],
    ["a far larger number", (n) => `GET /${n} took ${5 + (n % 80)}ms`, "GET /9 took 48211ms"],
  ])("a line with %s stands out, in a short output and in a long one", async (_, lineOf, line) => {
    for (const count of [900, 32_000])
      expect(await preview(lines(count, (n) => (n === count / 2 ? line : lineOf(n))))).toContain(line);
  });

  test("a failure comes with the title of its paragraph", async () => {
    const step = (n) => `\nTASK [step ${n}]\nok: [a]\nok: [b]\n${n === 90 ? "fatal: [c]: no route" : "ok: [c]"}`;
    expect(await preview(lines(200, step), 2)).toMatch(/TASK \[step 90\][\s\S]*no route/);
  });

  test("in a failed run, the lines beside a failure come with it though they look routine", async () => {
    const output = lines(900, (n) => (n === 450 ? "error: the row has no owner" : `read row ${n}`));
    expect(await preview(output, 1)).toMatch(/row 447\n[^[]*no owner\n[^[]*row 453\n/);
    expect(await preview(output)).not.toContain("row 453");
  });

  test("a log's levels outrank its words", async () => {
    const special = { 700: "10:00:00 ERROR lease 7 has ended" };
    const text = await preview(
      lines(900, (n) => special[n] ?? `10:00:00 INFO FAILED probe ${n}: fatal error, will retry`),
    );
    expect(text).toContain("lease 7 has ended");
    expect(text.match(/INFO/g).length).toBeLessThan(4);
    expect(text).not.toContain("Error lines");
  });

  test("words in a diff and a count of none are no errors", async () => {
    const hunk = lines(400, (n) =>
      n === 200 ? '+import { SluiceError } from "./errors.ts";' : `+const a${n} = ${n};`,
    );
    const diff = `diff --git a/a.ts b/a.ts\n--- a/a.ts\n+++ b/a.ts\n@@ -0,0 +1,400 @@\n${hunk}`;
    expect(await preview(diff)).toBe("1 file, +400 -0:\na.ts +400 -0 (chunk 1)\n[… 1 more changed file, chunk 1]");
    const green = await preview(`${lines(400, (n) => `✔ reports error ${n} (1ms)`)}ℹ pass 400\nℹ fail 0\n`);
    expect(green).toMatch(/^\[… 400 lines, chunks 1-\d\]\nℹ pass 400\nℹ fail 0$/);
  });

  test("a failure is shown though the exit code hides it, or an outline comes before it", async () => {
    const { output, must } = recorded("mocha");
    for (const text of [await preview(output), await preview(recorded("git-log-p").output + output, 1)])
      expect(must.filter((fact) => !text.includes(fact))).toEqual([]);
  });

  test("a UTF-16 log reads and is searched as in UTF-8", async () => {
    const log = logOf(900, { 450: "FATAL café ledger" });
    const file = path.join(tree({ log: Buffer.from(`\ufeff${log}`, "utf16le") }), "log");
    const sidecar = open();
    expect(previewIn((await sidecar.capture({ file })).text)).toBe(await preview(log));
    expect(await sidecar.search("cafe ledger")).toContain("450: FATAL café");
  });
});

describe("what is left out", () => {
  test("the lines shown and those counted make up the whole", async () => {
    const text = await preview(logOf(5000, { 1200: "error: one", 3400: "error: two" }));
    const counts = text
      .split("\n")
      .map((line) => Number(/^\[… ([\d,]+) lines?, chunk/.exec(line)?.[1].replace(",", "") ?? 1));
    expect(counts.reduce((sum, count) => sum + count)).toBe(5000);
  });

  test("errors that do not fit are counted, with their chunks", async () => {
    const text = await preview(
      lines(400, (n) => `src/m${n}.ts(1,1): error TS2304: Cannot find name 'v${n}'.`),
      2,
    );
    const [, missing] = /\[Error lines not shown: (\d+), in chunks \d-6\]$/.exec(text);
    expect(text.match(/TS2304/g).length + Number(missing)).toBe(400);
  });

  test.each([
    ["git-log-p", /Speed up paging \(dev, chunk (\d+)\)/, "Speed up paging"],
    ["diff-ru", /quartz\/model.ts .*\(chunk (\d+)\)/, "quartz/model.ts"],
    ["grep-plain", /chunk (\d+): .*velvet\/api.ts/, "velvet/api.ts"],
    ["tree", /rates.csv \(chunk (\d+)\)/, "rates.csv"],
    ["json-one-line", /jobs\[201\] \(chunk (\d+)\)/, "smoke-eu"],
    ["pino", /\(chunk (\d+)\).*o-9921/, "o-9921"],
  ])("the chunk that the outline of %s names has the thing", async (id, pattern, thing) => {
    expect(await follow(recorded(id).output, pattern)).toContain(thing);
  });
});

test("JSON values that follow one another are items, and a long id keeps its digits", async () => {
  const item = (n) => `{\n  "id": 90071992547409${100 + n}1,\n  "state": "${n === 77 ? "stuck" : "done"}"\n}`;
  expect(await preview(lines(200, item))).toMatch(/\n\[77\] \(chunk \d\): id=900719925474091771, state=stuck\n/);
});

test.each([
  [{ qty: -14 }, "qty=-14"],
  [{ qty: null }, "qty=null"],
  [{ qty: "12,5" }, "qty=12,5"],
  [{ qty: undefined }, "qty=(missing)"],
])("a JSON item stands out by %o where the others have a count", async (change, shown) => {
  const items = Array.from({ length: 300 }, (_, n) => ({ sku: `s${n}`, qty: n, ...(n === 177 && change) }));
  expect(await preview(JSON.stringify(items))).toContain(
    `1 item unlike the others:\n[177] (chunk 2): sku=s177, ${shown}`,
  );
});

test("a document gives its start and its headings", async () => {
  const signs = [...",;:?()/"];
  const sentence = (n) =>
    `Some${signs[n % 7]} words${signs[(n >> 3) % 7]} cannot${signs[(n >> 6) % 7]} do ${"x".repeat(n % 97)}.`;
  const text = await preview(lines(400, (n) => (n % 50 === 25 ? `## Part ${n}` : sentence(n))));
  expect(text.startsWith(lines(3, sentence))).toBe(true);
  expect(text.match(/^## Part/gm)).toHaveLength(8);
  expect(text).not.toContain(sentence(200));
});

test("a log inside a JSON string is read as a log", async () => {
  const output = JSON.stringify({ job: 7, log: logOf(2000, { 1200: "error: no such shard" }) });
  expect(await preview(output)).toMatch(/job=7[\s\S]*\nerror: no such shard\n/);
  expect(await follow(output, /no such shard\n.* chunks (\d+)/)).toContain("no such shard");
});

test("an output that no preview can be made of is still stored", async () => {
  const sidecar = open();
  const { text } = await sidecar.capture(`${"[".repeat(50_000)}"kernel"${"]".repeat(50_000)}`);
  expect(text).toContain("Only the end is shown");
  expect(await sidecar.search("kernel")).toMatch(/^ctx_/);
});

test("any output gets a preview of at most 4 KiB, with no control characters", () => {
  const sidecar = open();
  const part = fc.oneof(
    fc.string({ unit: "binary", maxLength: 8 }),
    fc.constantFrom("\n", "\r", "  ", "error: ", "語".repeat(200), "a/b.ts:1:", "a/b.ts\n", "├── x\n", "x:\n"),
    fc.constantFrom(
      "diff --git a/x b/x\n",
      "+++ /dev/null\n",
      "@@ -1 +1 @@\n",
      "+",
      "commit 1234567\n",
      '{"a":1}\n',
      "[",
      "{",
    ),
  );
  const value = fc.array(fc.jsonValue({ stringUnit: "binary" }), { maxLength: 40, size: "max" });
  const outputs = fc.oneof(
    fc.array(part, { minLength: 1, maxLength: 8 }).map((parts) => lines(200, (n) => parts.join("") + (n % 2 ? n : ""))),
    value.map((items) => JSON.stringify(items)),
    value.map((items) => items.map((item) => JSON.stringify({ item })).join("\n")),
  );
  return fc.assert(
    fc.asyncProperty(outputs, fc.nat(1), async (output, exitCode) => {
      const text = previewIn(await receiptOf(sidecar, { output, exitCode }));
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(4096);
      expect(text).not.toMatch(/[^\P{Cc}\t\n]|no preview could/u);
    }),
    { numRuns: 40 },
  );
});
