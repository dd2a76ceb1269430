import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { healthFromUpkeep } from "../shim/features/codebase/health.ts";
import { isRunning, supportFile, writeTree } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { countIn, textOf } from "./support/model-mock.ts";
import { forkBefore, HOSTS, openAgent, openSession } from "./support/sessions.ts";
import { systemPromptOf } from "./support/shim.ts";

const extensions = [EXTENSION, supportFile("index-extension.ts")];
const files = { "project/package.json": "{}", "project/a.ts": "the source" };
const statusOf = (session) => session.run.events.findLast((event) => event.statusKey === "sluice-index")?.statusText;

test.each(HOSTS)("on %s, the guard steers while the index works, and lets go when it does not", async (host) => {
  const session = await openAgent(host, { extensions, files });
  const cat = () => session.use("bash", { command: "cat a.ts" });
  const greeting = await session.ask("good morning");
  expect(textOf(greeting)).not.toContain("<sluice-index>");
  await session.ask("where is auth handled?");
  const guided = await session.ask("fix the bug in a.ts");
  expect([countIn(guided, "This project has a semantic index"), systemPromptOf(guided)]).toEqual([
    1,
    systemPromptOf(greeting),
  ]);

  await session.use("codebase_context", {});
  expect(await cat()).toContain("Use the read tool");
  await session.use("codebase_search", {});
  expect([await cat(), statusOf(session)]).toEqual([
    expect.stringContaining("the source"),
    "index: enforce, not current: failing",
  ]);
  expect(textOf(session.run.requests.at(-1))).toContain("Do not rely on the index");
  await session.use("index_status", {});
  expect(await cat()).toContain("Use the read tool");

  expect(await session.command("/cbrouter warn")).toMatch(/index: warn, current\n.*mode: warn \(this session\)/);
  expect(await cat()).toContain("the source");
  expect(textOf(session.run.requests.at(-1))).toContain("<sluice-hint>Use the read tool");
  await session.close();

  const resumed = await openSession(host, { extensions, root: session.root, args: ["--continue"] });
  expect(await resumed.command("/cbrouter status")).toContain("mode: warn (this session)");
  await forkBefore(resumed, host, 9);
  expect(await resumed.command("/cbrouter status")).toContain("mode: enforce (default)");
  await resumed.step("/cbdef parseConfig");
  await expect
    .poll(() => resumed.run.requests.map(textOf).join())
    .toMatch(/implementation_lookup.*\nSymbol: parseConfig/);
});

test("the settings screen shows the mode in force and the state of the index", async () => {
  const titles = [];
  const session = await openAgent("pi", { extensions, files, onDialog: ({ title }) => void titles.push(title) });
  await session.use("codebase_search", {});
  await session.step("/cbrouter-settings");
  expect(titles).toEqual([expect.stringContaining("index: enforce, not current: failing")]);
});

test("without the index tools nothing is added or blocked, and router.json keeps its other keys", async () => {
  const session = await openAgent("pi", { files: { ...files, "project/.codebase-index/router.json": { theirs: 1 } } });
  expect(await session.use("bash", { command: "cat a.ts" }, "fix the bug in a.ts")).toContain("the source");
  expect([JSON.stringify(session.run.requests[0]).match(/sluice-index|context_gather/), statusOf(session)]).toEqual([
    null,
    undefined,
  ]);

  await session.command("/cbrouter global warn");
  expect(await session.command("/cbrouter local toggle")).toMatch(
    /mode: off \(.*project\/.codebase-index\/router.json\)/,
  );
  expect(await session.command("/cbrouter local reset")).toMatch(
    /index tools unavailable\n.*mode: warn \(.*\.config\/codebase-index\/router.json\)/,
  );
  expect(JSON.parse(fs.readFileSync(path.join(session.root, "project/.codebase-index/router.json")))).toEqual({
    theirs: 1,
  });
  await session.step("/skill:indexed-codebase-workflow");
  await expect.poll(() => textOf(session.run.requests.at(-1))).toContain("Take the shortest route");
});

test("background indexing is incremental, one at a time, coalesced, honest, and ended by off", async () => {
  const env = {
    PI_CODEBASE_AUTO_INDEX: "1",
    PI_CODEBASE_AUTO_INDEX_AFTER_WRITE: "yes",
    PI_CODEBASE_INDEX_BIN: supportFile("index-server.ts"),
  };
  const session = await openAgent("pi", { extensions, files, env });
  const project = path.join(session.root, "project");
  const runs = () =>
    fs
      .globSync(`${project}/runs.log`)
      .flatMap((log) => fs.readFileSync(log, "utf8").trim().split("\n").map(JSON.parse));
  const reply = (text) => writeTree(project, { "reply.json": { content: [{ type: "text", text }] } });
  const write = (file) => session.use("write", { path: file, content: "x" });

  await expect
    .poll(runs)
    .toMatchObject([
      { argv: ["--project", project, "--host", "pi"], params: { name: "index_codebase", arguments: { force: false } } },
    ]);
  await write("b.ts");
  await write("c.ts");
  expect([runs().length, statusOf(session)]).toEqual([1, "index: enforce, indexing"]);
  reply("Indexed 3 files.");
  await expect.poll(() => statusOf(session)).toBe("index: enforce, current");
  await write("../outside.ts");
  expect([runs().length, statusOf(session)]).toEqual([2, "index: enforce, current"]);

  reply("INDEXING WARNING: 2 chunks failed");
  await write("d.ts");
  await expect.poll(() => statusOf(session)).toBe("index: enforce, not current: partly built");
  fs.rmSync(path.join(project, "reply.json"));
  await write("e.ts");
  await expect.poll(() => runs().length).toBe(4);
  await session.command("/cbrouter off");
  await expect.poll(() => isRunning(runs()[3].pid)).toBe(false);
});

test("via a turn, the model is asked to index once after a write", async () => {
  const env = { PI_CODEBASE_AUTO_INDEX_AFTER_WRITE: "1", PI_CODEBASE_AUTO_INDEX_VIA_TURN: "on" };
  const session = await openSession("pi", {
    extensions,
    files,
    env,
    script: [{ tool: "write", args: { path: "b.ts", content: "x" } }],
  });
  await session.step("go");
  await expect
    .poll(() => session.run.requests.map((request) => countIn(request, "call index_codebase with force false")))
    .toEqual([0, 0, 1]);
});

test.each([
  [{ text: "INDEX_BUSY" }, "busy"],
  [{ text: "" }, "failing"],
  [{ text: "Done", isError: true }, "failing"],
  [{ text: "The codebase is not indexed." }, "not built"],
  [{ text: "COMPATIBILITY WARNING: model" }, "incompatible"],
  [{ text: "Done", details: { migrationRequired: true } }, "needs migration"],
  [{ text: "Done", details: { failedBatchesCount: 1 } }, "partly built"],
  [{ text: "Done", details: { indexed: true, failedChunks: 0 } }, undefined],
])("the reply %j means %s", (reply, problem) => {
  expect(healthFromUpkeep(reply).problem).toBe(problem);
});
