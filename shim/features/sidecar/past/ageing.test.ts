import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tree } from "../../../../test/support/scratch.ts";
import { Notices } from "../../../conversation/notices.ts";
import { Sidecar } from "../sidecar.ts";
import { nextBatch } from "./ageing.ts";
import { keepDropped } from "./dropped.ts";

const PROMPT = { kind: "prompt", chars: 20 };
const REPLY = { kind: "reply", chars: 100 };
const signal = new AbortController().signal;

const outputOf = (key, chars, more) => ({
  key: String(key),
  tool: "bash",
  input: { command: "make" },
  text: `output ${key} `.padEnd(chars, "went well\n"),
  isError: false,
  ...more,
});
const round = (result) => [REPLY, { kind: "other", chars: result.text.length, result }];
const rounds = (count, chars, more) => Array.from({ length: count }, (_, n) => round(outputOf(n, chars, more))).flat();

async function sidecarWith(settings = {}) {
  const sidecar = new Sidecar();
  onTestFinished(() => sidecar.stop());
  const root = tree({ file: "" });
  const folder = path.join(root, settings.folder ?? "sidecar");
  const values = { "sidecar.folder": folder, "sidecar.retentionDays": 7, "sidecar.maxMb": 0, ...settings };
  const workspace = { settings: { values, isUnreadable: () => false }, invocation: { cwd: root }, catalog: {} };
  const conversation = { id: "one", workspace, notices: new Notices() };
  const keeper = await sidecar.keeper();
  return {
    stored: () => fs.globSync("ctx_*", { cwd: folder }),
    onDisk: () =>
      fs
        .globSync("*/*", { cwd: folder })
        .map((name) => fs.readFileSync(path.join(folder, name)))
        .join(),
    notices: conversation.notices,
    age: async (...messages) =>
      (await nextBatch({ messages: messages.flat(), pointers: new Map(), signal }, conversation, keeper))?.putAway ??
      [],
    drop: (outputs, earlier = []) => keepDropped({ outputs, earlier, signal }, conversation, keeper),
  };
}

test("a batch waits until it is large, has paid for itself, and the run is under way", async () => {
  const { age, stored } = await sidecarWith();
  expect(await age(PROMPT, rounds(20, 6000))).toEqual([]);
  expect(await age({ ...PROMPT, chars: 400_000 }, rounds(30, 6000))).toEqual([]);
  expect(await age(PROMPT, rounds(30, 6000), REPLY, PROMPT)).toEqual([]);
  expect(await age(PROMPT, rounds(8, 50_000))).toEqual([]);
  expect(stored()).toEqual([]);
  expect((await age(PROMPT, rounds(30, 6000))).map(({ key }) => Number(key))).toEqual([...Array(22).keys()]);
});

test.each([
  { tool: "read", input: { path: "skill://deploy/references/api.md" } },
  { tool: "read", input: { path: "/repo/AGENTS.md" } },
  { tool: "bash", input: { command: "cd deploy && sed -n 1,200p SKILL.md" } },
  { tool: "skill_search" },
  { tool: "ask" },
  { tool: "edit" },
  { receipt: "ctx_0123456789abcdef" },
])("%o stays", async (output) => {
  expect(await (await sidecarWith()).age(PROMPT, rounds(30, 6000, output))).toEqual([]);
});

test.each([
  [{ tool: "read", input: { path: ".env" } }, {}, 0],
  [{ tool: "context_get" }, {}, 0],
  [{ tool: "read", input: { path: "a.log" } }, { "sidecar.captureReads": true }, 22],
  [{ tool: "read", input: { path: "mcp://db/schema" } }, {}, 22],
])("%o with %o ages out, and %i are stored", async (output, settings, count) => {
  const { age, stored } = await sidecarWith(settings);
  expect(await age(PROMPT, rounds(30, 6000, output))).toHaveLength(22);
  expect(stored()).toHaveLength(count);
});

test("what cannot be stored gets no pointer, and the user is told once", async () => {
  const { age, drop, notices } = await sidecarWith({ folder: "file/sidecar" });
  expect(await age(PROMPT, rounds(30, 6000))).toEqual([]);
  expect(await drop([outputOf("other", 20)])).toEqual({ putAway: [] });
  expect(notices.take()).toEqual([expect.stringMatching(/could not store earlier tool output.*ENOTDIR/)]);
});

test("no pointer names what the size cap has removed", async () => {
  const { age, stored } = await sidecarWith({ "sidecar.maxMb": 1 });
  const sources = (await age(PROMPT, rounds(70, 20_000))).map(({ source }) => source);
  expect(sources.length).toBeLessThan(60);
  expect(sources.length).toBeGreaterThan(40);
  expect(sources.sort()).toEqual(stored().sort());
});

test("a compaction stores each output once, and neither skills, files nor receipts", async () => {
  const { drop } = await sidecarWith();
  const outputs = [
    outputOf("new", 1),
    outputOf("aged", 9000),
    outputOf("skill", 90, { input: { command: "cat deploy/SKILL.md" } }),
    outputOf("file", 90, { tool: "read" }),
    outputOf("receipt", 90, { receipt: "ctx_0123456789abcdef" }),
  ];
  const { putAway } = await drop(outputs, [{ key: "aged", source: "ctx_0123456789abcdef" }]);
  expect(putAway.map(({ key }) => key)).toEqual(["new"]);
});

test.each([{ password: "Zq9k1abc11" }, { api_key: "Zq9k2abc11defgh" }, { command: "mysql -pZq9k3abc11", timeout: 5 }])(
  "ageing and compaction store no secret of the output, or of the call %o",
  async (input) => {
    const { age, drop, onDisk } = await sidecarWith();
    const text = "DB_PASSWORD=Zq9k4abc11\n".padEnd(6000, "went well\n");
    expect(await age(PROMPT, rounds(60, 0, { input, text }))).not.toEqual([]);
    await drop([outputOf("small", 0, { input, text: "postgres://app:Zq9k5abc11@db/shop" })]);
    expect(onDisk()).toContain("@db/shop");
    expect(onDisk()).not.toContain("Zq9k");
  },
);
