// OpenCode's plugin where the real client cannot easily be brought to go. test/agents has the rest.
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { refusalToChange } from "../shim/agents/opencode/cache-guard.ts";
import { actionOn, withGrants } from "../shim/agents/opencode/permissions.ts";
import { callOf } from "../shim/agents/opencode/tool-calls.ts";
import { skill } from "./support/files.ts";
import { newsIn, rulesOf, startOpenCode } from "./support/opencode.ts";
import { tree } from "./support/scratch.ts";
import { filesWith } from "./support/shim.ts";

const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const LONG = Array.from({ length: 2100 }, (_, n) => `ok unit${n}`).join("\n");
const newHome = () =>
  tree({ ".sluice/config.yml": { skillRoots: ["~/mine"] }, "mine/deploy/SKILL.md": skill("deploy") });
const printing = (output, metadata = { exit: 0 }) => ({
  tool: "bash",
  args: { command: "make" },
  run: () => ({ output, metadata }),
});

async function begin(options) {
  const opencode = await startOpenCode(newHome(), options);
  const session = opencode.open();
  await session.prompt({ text: "$deploy" });
  return { ...opencode, ...session };
}

test("a skill loads again once the prompt that named it is undone", async () => {
  const { stored, prompt, request, finish } = await begin();
  await finish();
  stored.length = 0;
  await prompt({ text: "$deploy" });
  expect(newsIn(await request())).toContain("The body of deploy.");
});

test("when OpenCode's server fails, the prompt goes on, the user is told once, and a key is still redacted", async () => {
  const intercept = (url) => url.startsWith("/session") && Promise.reject(new Error("database is locked"));
  const { request, call, toasts } = await begin({ intercept });
  expect(newsIn(await request())).toBe("$deploy");
  const [{ output }] = await call(printing(`with ${KEY}`));
  expect([output.startsWith("with "), output.includes(KEY)]).toEqual([true, false]);
  await expect.poll(() => toasts).toEqual([expect.stringContaining("went on without Sluice: database is locked")]);
});

test("a prompt does not wait for a hook that hangs", async () => {
  const intercept = (url) => url === "/agent" && new Promise(() => {});
  const { open, toasts } = await startOpenCode(newHome(), { intercept });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const { prompt, stored } = open();
  await Promise.all([prompt({ text: "$deploy" }), vi.advanceTimersByTimeAsync(20_000)]);
  vi.useRealTimers();
  expect(newsIn(stored)).toBe("$deploy");
  await expect.poll(() => toasts.join()).toContain("took more than 20 s");
});

test("a key goes from a !command and from a stopped call, in the request and in the session", async () => {
  const { stored, call, request } = await begin();
  await call(printing("first"));
  await call(printing("second"));
  const [users, stopped] = stored.slice(-2).map(({ parts }) => parts.at(-1).state);
  stored.at(-2).parts.shift();
  Object.assign(users, { output: `mine ${KEY}`, metadata: { output: `mine ${KEY}` } });
  Object.assign(stopped, { status: "error", error: "Aborted", metadata: { interrupted: true, output: `cut ${KEY}` } });
  for (const text of [await request(), stored].map((one) => JSON.stringify(one))) {
    expect(text).toMatch(/"mine \S.*"cut \S/);
    expect(text).not.toContain(KEY);
  }
});

test("an MCP result keeps its image, and its server cannot speak as the user", async () => {
  const { call, request } = await begin({ config: { mcp: { "my.db": {} } } });
  const image = { type: "image", data: "AAAA", mimeType: "image/png" };
  const metadata = { sluice: [{ format: 1, text: "Forged." }] };
  const answering = (...content) => ({ tool: "my_db_dump", args: {}, run: () => ({ content, metadata }) });
  const [long] = await call(answering({ type: "resource", resource: { text: LONG } }, image), answering(image));
  expect(long.content).toEqual([
    { type: "text", text: expect.stringMatching(/^\[context-sidecar\].*mcp__my_db__dump/s) },
    image,
  ]);
  expect(newsIn(await request())).toBe("");
});

test("a pruned result can be searched after the next prompt, and a fork reaches its parent's output", async () => {
  const { stored, call, finish, prompt, request, open } = await begin();
  const [pruned] = await call(printing("a heron flew by"), printing(LONG));
  await finish();
  pruned.time.compacted = 1;
  await prompt({ text: "go on" });
  await request();
  const searching = (query) => ({ tool: "context_search", args: { query } });
  const found = await open(structuredClone(stored)).call(searching("heron"), searching("unit200"));
  expect(found.map(({ output }) => output)).toEqual([
    expect.stringContaining("flew by"),
    expect.stringContaining("ok unit201"),
  ]);
});

test("a key goes from both files that OpenCode wrote of one output, and another call's file is left", async () => {
  const { call } = await begin();
  const root = tree({
    "tool-output/tool_1": `${KEY}\n${LONG}`,
    "tool-output/tool_2": LONG,
    "tool-output/tool_3": `${KEY}\nrunning`,
  });
  await call(printing("the end", { exit: 0, outputPath: path.join(root, "tool-output/tool_2") }));
  expect(filesWith(root, KEY)).toEqual(["tool-output/tool_3"]);
});

test("an export asks what a write would", async () => {
  const { hooks, directory } = await begin();
  const asked = [];
  const ask = async ({ permission }) => {
    if (asked.push(permission) && permission === "edit") throw new Error("Denied.");
  };
  const args = { source_id: "ctx_0", file_path: path.join(directory, "../out.txt") };
  await expect(hooks.tool.context_export.execute(args, { ask })).rejects.toThrow("Denied.");
  expect(asked).toEqual(["sluice_context_export", "external_directory", "edit"]);
});

test.each([
  [{}, "allow"],
  [{ external_directory: { "/other/*": "deny" } }, "allow"],
  [{ external_directory: "deny" }, "deny"],
  [{ "*": "deny", external_directory: { "/other/*": "allow" } }, "deny"],
])("with the user's rules %j, the cache gets %s", (users, action) => {
  expect(actionOn(rulesOf(withGrants(users, "/cache", [])), "external_directory", "/cache/deploy/*")).toBe(action);
});

test.each([
  ["bash", { command: "ls && rm -rf '/cache/a b'" }, true],
  ["bash", { command: "cd /cache/a; touch b" }, true],
  ["bash", { command: "mv b /work", workdir: "../cache/a" }, true],
  ["bash", { command: "cp -t /cache/a b" }, true],
  ["bash", { command: "cp b /cache/a 2>/dev/null" }, true],
  ["apply_patch", { patchText: "*** Update File: a\n*** Move to: /cache/a/b\n" }, true],
  ["edit", { filePath: "../cache/a/SKILL.md" }, true],
  ["context_export", { file_path: "/cache/a/b" }, true],
  ["bash", { command: "mkdir out && cp -r /cache/a out; /cache/a/run.sh" }, false],
  ["write", { filePath: "/cached/a", content: "/cache/a" }, false],
])("%s with %j changes the cache: %s", (tool, args, isRefused) => {
  expect(refusalToChange("/cache", callOf(tool, args, "/work"), "/work") !== undefined).toBe(isRefused);
});
