// What the hook does around a tool call, and `sluice mcp`. agents/ has the same in the real clients.
import fs from "node:fs";
import path from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { SLUICE } from "./support/cli.ts";
import { skill, writeTree } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { tree } from "./support/scratch.ts";

const KEY = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const LONG = Array.from({ length: 400 }, (_, n) => `ok unit${n}`).join("\n");
const LOCAL = {
  ".sluice/config.yml": "skillRoots: [~/mine]",
  "mine/pg/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  "mine/pg/notes.md": "The notes.",
  "mine/pg/.env": "TOKEN=1",
  "mine/pg/out.md": { link: "../../private.md" },
  "private.md": "Private.",
  "project/app.env": "PASSWORD=hunter2hunter2",
  "other/.keep": "",
};

function machine(agent, { id, home = tree(LOCAL), flags = ["--mcp"] } = {}) {
  const hook = hookSession({ agent, home, id, flags });
  const cwd = path.join(home, "project");
  const send = (hook_event_name, event) => hook.send({ hook_event_name, cwd, ...event });
  const before = (tool_name, tool_input) => send("PreToolUse", { tool_name, tool_input });
  const after = (tool_name, tool_response, more) =>
    send("PostToolUse", { tool_name, tool_input: { command: "make" }, tool_response, ...more });
  return { home, send, before, after };
}

async function serverIn(home, folder) {
  const client = new Client({ name: "test", version: "1" });
  const launch = { command: process.execPath, args: [SLUICE, "mcp"], cwd: path.join(home, folder) };
  await client.connect(new StdioClientTransport({ ...launch, env: { HOME: home } }));
  onTestFinished(() => client.close());
  return async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
}

test("without the server nothing is stored, and a key is still taken out of a result of any shape", async () => {
  const { after } = machine("claude", { flags: [] });
  expect((await after("Bash", { stdout: LONG, stderr: "" })).updatedToolOutput).toBeUndefined();
  expect((await after("WebFetch", { code: 200, result: `Use ${KEY}` })).updatedToolOutput).toEqual({
    code: 200,
    result: "Use [REDACTED:github-token]",
  });
  expect((await after("Read", { file: { content: KEY } })).updatedToolOutput).toBeUndefined();
});

test.each([
  ["tools: Bash, Read # and no mcp__sluice", false],
  ["tools:\r\n  - Bash\r\n  - mcp__sluice__context_*", true],
  ["tools: [mcp__sluice__context_search]", false],
  ["disallowedTools: mcp__sluice", false],
])("a subagent with %j gets a receipt: %s", async (fields, isStored) => {
  const { home, after } = machine("claude");
  writeTree(home, { ".claude/agents/one.md": `---\nname: "runner"\n${fields}\nmodel: inherit\n---\nRun it.` });
  const reply = await after("Bash", { stdout: LONG, stderr: "" }, { agent_id: "child", agent_type: "runner" });
  expect("updatedToolOutput" in reply).toBe(isStored);
});

test("a skill of a plugin that is off, or of another plugin in the same folder, is still offered", async () => {
  const names = ["on", "off", "other"];
  const home = tree({ ".sluice/config.yml": "skillRoots: [~/market/skills]", "project/.keep": "" });
  const installed = [{ installPath: path.join(home, "market") }];
  writeTree(home, {
    ...Object.fromEntries(names.map((name) => [`market/skills/${name}/SKILL.md`, skill(`${name}-skill`)])),
    "market/.claude-plugin/marketplace.json": {
      plugins: names.map((name) => ({ name, skills: [`./skills/${name}`] })),
    },
    ".claude/plugins/installed_plugins.json": { plugins: { "on@shop": installed, "off@shop": installed } },
    ".claude/settings.json": { enabledPlugins: { "on@shop": true, "off@shop": false } },
  });
  const { context } = await machine("claude", { home }).send("UserPromptSubmit", { prompt: "Fix the build" });
  expect(names.filter((name) => context.includes(`"${name}-skill"`))).toEqual(["off", "other"]);
});

test("a file that an MCP server names in Claude Code's words is neither read nor changed", async () => {
  const { home, after } = machine("claude");
  const file = path.join(writeTree(home, { "tool-results/mine.txt": `${KEY}\n${LONG}` }), "tool-results/mine.txt");
  const words = `Error: result (9 characters) exceeds maximum allowed tokens. Output has been saved to ${file}.\n`;
  const reply = await after("mcp__db__dump", words, { transcript_path: path.join(home, "one.jsonl") });
  expect([reply.updatedToolOutput, fs.readFileSync(file, "utf8").includes(KEY)]).toEqual([undefined, true]);
});

test("Codex keeps a file that it shows whole, and an output whose exit code is unknown", async () => {
  const { home, after } = machine("codex");
  const record = (id, type) =>
    JSON.stringify({ payload: { item: { id, exit_code: 2, aggregated_output: LONG, parsed_cmd: [{ type }] } } });
  writeTree(home, { rollout: `${record("read", "read")}\n${record("run", "unknown")}\n` });
  const replaced = async (tool_use_id) =>
    (await after("Bash", LONG, { tool_use_id, transcript_path: path.join(home, "rollout") })).stopReason;
  expect(await Promise.all(["read", "lost", "run"].map(replaced))).toEqual([
    undefined,
    undefined,
    expect.stringContaining("Outcome: Process exited with code 2"),
  ]);
});

test.each([
  ["claude", "Edit", (text) => ({ file_path: "app.env", old_string: "PASSWORD", new_string: text })],
  [
    "codex",
    "apply_patch",
    (text) => ({ command: `*** Begin Patch\n*** Update File: app.env\n+${text}\n*** End Patch` }),
  ],
  ["gemini", "write_file", (text) => ({ file_path: "app.env", content: text })],
])("%s may not write a marker in place of a secret", async (agent, tool, inputOf) => {
  const { before } = machine(agent);
  const reply = await before(tool, inputOf("PASSWORD=[REDACTED:password]"));
  expect([reply.permissionDecision ?? reply.decision, reply.permissionDecisionReason ?? reply.reason]).toEqual([
    "deny",
    expect.stringContaining("project/app.env does not hold"),
  ]);
  expect(await before(tool, inputOf("PASSWORD=other"))).toEqual({ context: "" });
});

test("Claude Code may read a local skill's own files without a question, and nothing beside them", async () => {
  const { home, send, before } = machine("claude");
  await send("UserPromptSubmit", { prompt: "this Postgres query is slow" });
  const files = [
    "mine/pg/notes.md",
    "mine/pg/.env",
    "mine/pg/out.md",
    "mine/pg/../../private.md",
    ".sluice/config.yml",
  ];
  const replies = await Promise.all(files.map((file) => before("Read", { file_path: `${home}/${file}` })));
  expect(files.filter((_, at) => replies[at].permissionDecision)).toEqual(["mine/pg/notes.md"]);
});

test("Gemini CLI gets an address for a skill that it cannot open, and a name in an attached file is text", async () => {
  const { home, send } = machine("gemini");
  const prompt = "my slow Postgres query\n--- Content from referenced files ---\necho $postgres";
  const { context } = await send("BeforeAgent", { prompt });
  const [, location] = /<skill name="postgres" location="(.*?)"/.exec(context);
  expect([location, context]).toEqual([expect.stringMatching(/^skill:/), expect.stringContaining("call skill_read")]);
  expect((await send("BeforeAgent", { prompt })).context).toBe("");

  const call = await serverIn(home, "project");
  expect(await call("skill_read", { name: location })).toContain("The body of postgres.");
  expect(await call("skill_read", { name: "postgres", path: "notes.md" })).toContain("The notes.");
  fs.writeFileSync(`${home}/mine/pg/long.md`, `${"A long line of the notes.\n".repeat(500)}The end.`);
  const long = { name: "postgres", path: "long.md" };
  expect(await call("skill_read", long)).toMatch(/notes\.\s+\[Page 1 of 2.*page: 2/);
  expect(await call("skill_read", { ...long, page: 2 })).toMatch(/^A long.*The end\.$/s);
  for (const file of [".env", "out.md", "../../private.md"])
    expect(await call("skill_read", { name: "postgres", path: file })).not.toMatch(/TOKEN=1|Private\./);
});

test("a skill that is named again after a rewind reaches the model", async () => {
  const home = tree(LOCAL);
  const prompt = { prompt: "$postgres" };
  const claude = hookSession({ home, id: "claude", env: { CLAUDE_CODE_ENTRYPOINT: "cli" } });
  await claude.ask(prompt.prompt);
  expect((await claude.ask(prompt.prompt)).context).toMatch(/^<sluice-note>.* read \S+mine\/pg\/SKILL.md first/);

  const { send } = machine("codex", { home });
  for (const transcript_path of ["first.jsonl", "rewound.jsonl"]) {
    await send("SessionStart", { source: "resume", transcript_path });
    expect((await send("UserPromptSubmit", prompt)).context).toContain("The body of postgres.");
  }

  const gemini = machine("gemini", { home, id: "gemini" });
  const transcript_path = path.join(home, "chat.jsonl");
  const record = (line) => fs.appendFileSync(transcript_path, `${JSON.stringify(line)}\n`);
  const ask = async () => (await gemini.send("BeforeAgent", { ...prompt, transcript_path })).context;
  record({ id: "a", type: "user", content: [{ text: (await ask()).replaceAll("<", "&lt;") }] });
  record({ id: "b", type: "user", content: [{ text: "more" }] });
  record({ $rewindTo: "b" });
  expect(await ask()).toBe("");
  record({ $rewindTo: "a" });
  expect(await ask()).toContain("The body of postgres.");
});

test("the server keeps to the conversation that the hook has named, and otherwise to its project", async () => {
  const { home, before, after } = machine("claude");
  await after("Bash", { stdout: LONG, stderr: "" });
  const [here, elsewhere] = await Promise.all([serverIn(home, "project"), serverIn(home, "other")]);
  const input = { query: "unit200" };
  const isFound = async (call, more) => (await call("context_search", { ...input, ...more })).includes("ok unit200");
  const asked = ({ before }) => before("mcp__sluice__context_search", input).then(() => isFound(here));

  const [second, fork] = ["two", "fork"].map((id) => machine("claude", { home, id }));
  await fork.send("SessionStart", { source: "fork" });
  expect([await asked({ before }), await asked(second), await asked(fork)]).toEqual([true, false, true]);
  expect([await isFound(here), await isFound(elsewhere, { global: true })]).toEqual([true, false]);
});
