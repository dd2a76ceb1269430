import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sluice } from "./support/cli.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { tree } from "./support/scratch.ts";
import { ageChecks } from "./support/shim.ts";
import { startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(30),
    "deploy/SKILL.md": skill("deploy"),
    "huge/SKILL.md": skill("huge", "Long.", `${"长".repeat(4000)} The end.`),
    "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  });
});
afterAll(() => team.stop());

const agent = (name, home) => hookSession({ agent: name, home, env: team.env });

test("Claude Code gets each skill once a session, again after compaction, and word of a revocation", async () => {
  const { home, send, ask } = agent("claude");
  const prompt = "$deploy and my slow Postgres query";
  const { context } = await ask(prompt);
  expect(context).toContain("The body of deploy.");
  const location = /<skill name="postgres" location="(.*?)"/.exec(context)[1];
  expect(fs.readFileSync(location, "utf8")).toContain("The body of postgres.");
  expect((await ask(prompt)).context).toBe("");

  await send({ hook_event_name: "PostToolUse", tool_name: "Read", tool_input: { file_path: location } });
  expect((await send({ hook_event_name: "SessionStart", source: "compact" })).context).toBe(context);
  expect((await ask(prompt)).context).toBe("");

  await team.client.revoke("postgres", { reason: "It drops tables." });
  ageChecks(path.join(home, ".sluice"));
  fs.utimesSync(path.join(home, ".sluice/hook/refreshed"), 0, 0);
  const toolCall = () => send({ hook_event_name: "PostToolUse", tool_name: "Bash", tool_input: { command: "ls" } });
  await toolCall();
  await expect.poll(() => fs.existsSync(location)).toBe(false);
  const told = await ask("go on");
  expect([told.context, told.systemMessage]).toEqual([
    expect.stringContaining("It drops tables. Stop following it"),
    expect.stringContaining("It drops tables."),
  ]);

  const { versions } = (await sluice(["usage", "--json"], { home, env: team.env })).json();
  expect(versions).toMatchObject([
    { name: "deploy", named: 3 },
    { name: "postgres", offered: 1, loaded: 1 },
  ]);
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
