import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startDecisionMock } from "./support/decision-mock.ts";
import { fillerSkills, isRunning, skill, supportFile } from "./support/files.ts";
import { EXTENSION } from "./support/host-setup.ts";
import { countIn, textOf } from "./support/model-mock.ts";
import { forkBefore, HOSTS, openAgent } from "./support/sessions.ts";
import { advertisedIn } from "./support/shim.ts";
import { logOf } from "./support/sidecar.ts";
import { startTeam } from "./support/team.ts";

/** Over the sidecar's limits, and under those at which a host cuts a read. */
const longBody = (name) =>
  logOf(280, { 140: `The middle of ${name}.` }).replaceAll("planned", `planned ${"ok ".repeat(20)}`);

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(40),
    "deploy/SKILL.md": skill("deploy", "Ship a release.", longBody("deploy")),
    "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries.", longBody("postgres")),
    "postgres/scripts/explain.py": "print('the script')",
  });
});
afterAll(() => team.stop());

const helpers = ["index", "tools", "probe"].map((name) => supportFile(`${name}-extension.ts`));
const extensions = [supportFile("timer-extension.ts"), EXTENSION, ...helpers];
const files = {
  "project/package.json": "{}",
  "project/a.ts": "the source",
  "project/build.log": logOf(5000, { 2500: "FATAL ledgerReconcileTimeout" }),
  "project/skills/own/SKILL.md": skill("own", "Kept in the project.", longBody("own")),
  "project/skills/own/check.ts": "the own check",
  "home/.sluice/rules/own.yml": { id: "own", match: [{ contains: "hotfix" }], inject: ["own"] },
  "home/.sluice/config.yml": {
    skillRoots: ["../../project/skills"],
    activation: { requireAutoload: false },
    tools: { enabled: true },
    sidecar: { captureReads: true, captureMaxLines: 100 },
    gather: { sources: [{ id: "wiki", command: ["echo", "The wiki on", "{query}"] }] },
  },
};

test.each(HOSTS)("on %s, every feature works in one session, and none trips another", async (host) => {
  const model = await startDecisionMock(({ name }, task) =>
    /postgres/i.test(task) && /postgres|codebase/.test(name) ? 2 : 0,
  );
  const env = {
    ...team.env,
    ...model.env,
    PI_CODEBASE_AUTO_INDEX_AFTER_WRITE: "1",
    PI_CODEBASE_INDEX_BIN: supportFile("index-server.ts"),
  };
  const first = await openAgent(host, { extensions, files, env });
  const project = path.join(first.root, "project");
  const read = (file) => fs.readFileSync(path.join(project, file), "utf8");

  const opening = await first.ask("$deploy this hotfix for the slow Postgres query");
  expect(["deploy", "own"].map((name) => countIn(opening, `The middle of ${name}.`))).toEqual([1, 1]);
  const [{ location }] = advertisedIn(opening);
  const bash = (command) => first.use("bash", { command });
  expect(await first.use("read", { path: location })).toContain("The middle of postgres.");
  expect(await first.use("read", { path: "skill://postgres" })).toContain("The middle of postgres.");
  expect(await bash(`cat ${location}`)).toContain("The middle of postgres.");

  expect(await bash("cat a.ts")).toContain("Use the read tool");
  expect(await bash(`cat ${path.dirname(location)}/scripts/explain.py`)).toContain("the script");
  expect(await bash("cat skills/own/check.ts")).toContain("the own check");

  const source_id = /^Source: (\w+)$/m.exec(await first.use("read", { path: "build.log", limit: 1000 }))[1];
  await bash("cat build.log");
  const search = (session) => session.use("context_search", { query: '"step 200"', source_id });
  expect(await first.use("context_gather", { query: "ledgerReconcileTimeout", sources: ["wiki", "sidecar"] })).toMatch(
    /The wiki on[\s\S]*FATAL|FATAL[\s\S]*The wiki on/,
  );

  expect((await first.step({ compact: true })).response.success).toBe(true);
  expect(await search(first)).toContain("step 200 of");
  expect(advertisedIn(first.run.requests.at(-1))).toMatchObject([
    { name: "postgres", location },
    { name: "deploy" },
    { name: "own" },
  ]);
  expect(countIn(await first.ask("$deploy again"), "The middle of deploy.")).toBe(1);

  await first.command("/rewind 8");
  expect(countIn(await first.ask("$deploy once more"), "The middle of deploy.")).toBe(1);
  await forkBefore(first, host, 8);
  expect(await search(first)).toContain("step 200 of");
  await first.close();

  // Timers are told apart by the names of functions, which a bundle shortens.
  const fromSource = { ...env, SLUICE_FROM_SOURCE: "1" };
  const resumed = await openAgent(host, { extensions, env: fromSource, root: first.root, args: ["--continue"] });
  expect(await search(resumed)).toContain("step 200 of");
  expect(await resumed.use("skill_search", { query: "release" })).toContain("deploy");
  await resumed.use("write", { path: "b.ts", content: "x" }, "$deploy and write it down");
  expect(countIn(resumed.run.requests.at(-1), "The middle of deploy.")).toBe(1);
  await expect.poll(() => read("runs.log")).toContain("pid");
  const indexer = JSON.parse(read("runs.log")).pid;
  expect(isRunning(indexer)).toBe(true);
  const { exitCode } = await resumed.close();
  expect(exitCode).toBe(0);
  await expect.poll(() => isRunning(indexer)).toBe(false);
  const timers = JSON.parse(read("timers.json"));
  expect(timers.total).toBeGreaterThan(0);
  // The indexer's time to end politely may still be running. The host's exit cuts that short with a SIGKILL.
  expect(timers.pending.filter((place) => !place.includes(" at stop ("))).toEqual([]);

  // A summary is asked for with a prompt of its own, and no tools.
  const requests = [...first.run.requests, ...resumed.run.requests].filter(({ tools }) => tools?.length);
  expect([...new Set(requests.map(({ messages }) => textOf(messages[0])))]).toHaveLength(1);
  for (const { tools } of requests) {
    const names = tools.map((tool) => tool.function.name);
    expect(names.filter((name) => /^(?:context_|skill_search|weather)/.test(name))).toHaveLength(8);
  }
  expect([...first.notices(), ...resumed.notices()]).toEqual([]);
});
