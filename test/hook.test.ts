// What only the hook has to do. What every agent is told is in adapters/.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sessionFolderOf } from "../shim/catalog/hook-folders.ts";
import { purgeTeams } from "../shim/catalog/team/purge.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { fillerSkills, ROOT, skill, writeTree } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { faults } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { ageChecks, ageCounts, filesWith } from "./support/shim.ts";
import { behindProxy, startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(30),
    "deploy/SKILL.md": skill("deploy"),
    "huge/SKILL.md": skill("huge", "Long.", `${"长".repeat(4000)} The end.`),
    "kept/SKILL.md": skill("kept", "About wombat.", "Mind the wombat."),
    "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  });
});
afterAll(() => team.stop());

const agent = (name, home) => hookSession({ agent: name, home, env: team.env });

test("what compaction restores is not repeated, and a tool event starts the check that finds a revocation", async () => {
  const { home, send, ask } = agent("claude");
  const prompt = "$deploy and my slow Postgres query";
  const { context } = await ask(prompt);
  const location = /<skill name="postgres" location="(.*?)"/.exec(context)[1];
  await send({ hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: location } });
  expect((await send({ hook_event_name: "SessionStart", source: "compact" })).context).toBe(context);
  expect((await ask(prompt)).context).toBe("");

  await team.client.revoke("postgres", { reason: "It drops tables." });
  ageChecks(path.join(home, ".sluice"));
  fs.utimesSync(path.join(home, ".sluice/hook/refreshed"), 0, 0);
  const toolCall = { hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "ls" } };
  await send({ ...toolCall, agent_id: "child" });
  await expect.poll(() => fs.existsSync(location)).toBe(false);
  const told = await ask("<task-notification>Done.</task-notification>");
  expect([told.context, told.systemMessage]).toEqual([
    expect.stringContaining("It drops tables. Stop following it"),
    expect.stringContaining("It drops tables."),
  ]);

  const { versions } = (await sluice(["usage", "--json"], { home, env: team.env })).json();
  expect(versions).toMatchObject([
    { name: "deploy", named: 2 },
    { name: "postgres", offered: 1, loaded: 1 },
  ]);
});

test("a prompt sends no counts and evicts nothing, and starts a process for both once an hour", async () => {
  const { proxy, env } = await behindProxy(team);
  const { sluiceHome, ask } = hookSession({ env });
  const age = (file) => fs.utimesSync(path.join(sluiceHome, file), 0, 0);
  const unused = path.join(sluiceHome, "snapshots/unused-0123456789ab");
  const reports = () => proxy.paths.filter((one) => one.includes("usage"));
  async function askAfterPause(prompt) {
    for (const pause of [ageChecks, ageCounts]) pause(sluiceHome);
    age("hook/refreshed");
    expect((await ask(prompt)).context).toContain("<sluice-loaded");
  }
  await ask("$filler-20");
  fs.utimesSync(writeTree(unused, { "SKILL.md": "Old." }), 0, 0);

  // The download keeps the hook waiting for longer than work in the background would.
  proxy.fault = faults.delay(150);
  await askAfterPause("$filler-21");
  expect([reports(), fs.existsSync(unused)]).toEqual([[], true]);

  age("cache/swept");
  await askAfterPause("$filler-22");
  await expect.poll(() => fs.readdirSync(fs.globSync(`${sluiceHome}/cache/team-*/usage-v1`)[0])).toEqual([]);
  expect([reports().length, fs.existsSync(unused)]).toEqual([1, false]);
});

test("Codex gets a path for what is too long, and nothing twice that it has installed", async () => {
  const { home, ask } = agent("codex", tree({ ".agents/skills/deploy/SKILL.md": skill("deploy") }));
  const { context } = await ask("$huge $deploy $filler-1");
  const location = /<sluice-too-long location="(.*?)"/.exec(context)[1];
  const spilled = fs.readFileSync(location, "utf8");
  expect(["The end.", "Filler text1.", "The body of deploy."].map((text) => spilled.includes(text))).toEqual([
    true,
    true,
    false,
  ]);

  await team.client.revoke("huge");
  await sluice(["refresh"], { home, env: team.env });
  expect([(await ask("go on")).context, fs.existsSync(location)]).toEqual([expect.stringContaining("revoked"), false]);
});

test("a session that the first release began goes on, and its state loses the skills' text", async () => {
  const { home, sluiceHome, ask } = agent("claude");
  // As that release's hook wrote it, for the prompt below.
  const state = fs.readFileSync(path.join(ROOT, "test/fixtures/hook-state-1.json"), "utf8").replaceAll("{home}", home);
  const begun = (id) => writeTree(sessionFolderOf(sluiceHome, id), { "state.json": state });
  const textIn = (folder) => filesWith(folder, "wombat", "topic3a");

  const resumed = begun("one");
  expect((await ask("$kept topic3a topic3b")).context).toBe("");
  expect(textIn(resumed)).toEqual([]);
  expect((await ask("topic4a topic4b")).context).toMatch(
    /^<sluice-skills>\n<skill name="filler-4".*\n<\/sluice-skills>$/,
  );
  expect(filesWith(resumed, "topic4a"), "nor does what is added have any").toEqual([]);

  expect(textIn(begun("two"))).toEqual(["state.json"]);
  purgeTeams(sluiceHome);
  expect(textIn(sluiceHome)).toEqual([]);
  const other = hookSession({ home, env: team.env, id: "two" });
  expect((await other.ask("$kept topic3a topic3b")).context).toBe("");
  expect(filesWith(sluiceHome, "Mind the wombat."), "the snapshot, fetched again").toHaveLength(1);

  await team.client.revoke("kept");
  ageChecks(sluiceHome);
  expect((await other.ask("$deploy")).systemMessage).toMatch(/revoked.* kept.*This conversation holds it/);
});

test("with paths hidden, what is too long does not give the home folder away, and goes with a revocation", async () => {
  await team.publish({ "vast/SKILL.md": skill("vast", "Long.", "A numbat. ".repeat(1500)) });
  const { home, sluiceHome, ask } = agent("claude", tree({ ".sluice/config.yml": "activation.pathMode: hash" }));
  const location = /<sluice-too-long location="~\/(.*?)"/.exec((await ask("$vast")).context)[1];
  const spilled = fs.readFileSync(path.join(home, location), "utf8");
  expect([spilled.includes("A numbat."), spilled.includes(home)]).toEqual([true, false]);

  await team.client.revoke("vast");
  await sluice(["refresh"], { home, env: team.env });
  expect(filesWith(sluiceHome, "numbat")).toEqual([]);
});

test.each(["utf8", "utf16le"])("a tool event in %s with a byte order mark has its file noted", async (encoding) => {
  const { home, ask } = hookSession({ id: "" });
  await ask("hello");
  const event = { hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: "src/quokka.ts" } };
  const input = Buffer.from(`\ufeff${JSON.stringify(event)}`, encoding);
  execFileSync(process.execPath, [SLUICE, "hook"], { cwd: home, env: { HOME: home }, input });
  expect(filesWith(home, "quokka")).toEqual([expect.stringContaining("touched")]);
});
