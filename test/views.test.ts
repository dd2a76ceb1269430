import { execFileSync } from "node:child_process";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { openAgent, openSession } from "./support/sessions.ts";
import { namesIn } from "./support/shim.ts";
import { startTeam } from "./support/team.ts";

let team;
const put = (name, body) => team.call("PUT", `/v1/views/${name}`, { body });

beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    "css/SKILL.md": "---\ndescription: Styles.\nmetadata:\n  tags: Front End, web\n---\nThe body of css.",
    "tf-plan/SKILL.md": skill("tf-plan"),
    "other/SKILL.md": skill("other"),
  });
  await put("web", { tags: ["front-end"], isDefault: true });
  await put("infra", { names: ["TF_*"] });
});
afterAll(() => team.stop());

test("a View narrows only what is advertised, and a session's choice survives resume", async () => {
  const session = await openAgent("pi", { env: team.env });
  expect(await session.use("skill_search", { query: "plan" })).toContain("tf-plan");
  expect(namesIn(session.run.requests[0])).toEqual(["css"]);
  expect(await session.command("/context-broker views")).toMatch(
    /infra: \/context-broker view infra\n.*web \(in use\)/,
  );
  expect(await session.command("/context-broker view infra")).toContain(
    "team: infra, 1 record to advertise from (this session)",
  );
  await session.close();

  const resumed = await openSession("pi", { env: team.env, root: session.root, args: ["--continue"] });
  const request = await resumed.ask("$other");
  expect(textOf(request.messages.at(-1))).toMatch(/The body of other\.[\s\S]*<skill name="tf-plan"/);
  expect(await resumed.command("/sluice view default")).toContain(
    "team: web, 1 record to advertise from (the team's default)",
  );
});

test("a configured View outranks the team's default, and one that is removed is reported and not replaced", async () => {
  const home = tree({ ".sluice/config.yml": "selection.view: Mine" });
  const run = (...args) => sluice([...args, "--json"], { home, env: team.env });
  expect((await run("view", "set", "mine", "--name", "other")).json()).toHaveLength(3);
  expect((await run("pick", "anything")).json().picks).toMatchObject([{ name: "other" }]);
  await run("view", "remove", "mine");
  const after = await run("pick", "anything");
  expect(after.json().picks).toEqual([]);
  expect(after.stderr).toContain('It has no View "Mine", which your settings chose');
  expect((await put("all", { names: ["x"] })).status).toBe(400);
});

test("a bundled skill gives the real command, and what that publishes loads on the next prompt", async () => {
  const session = await openSession("pi", { env: team.env });
  const text = textOf(await session.ask("$ntn-skills-maintain@builtin save this"));
  expect(text).toContain(`<source id="team" origin="${team.url}"/>`);
  const [command, ...args] = JSON.parse(/run the argv (\[.*\])/.exec(text)[1]);
  const env = { ...team.env, PATH: process.env.PATH, HOME: path.join(session.root, "home") };
  execFileSync(command, [...args, "publish", tree({ "saved/SKILL.md": skill("saved") })], { env });
  const next = textOf(await session.ask("$saved $ntn-skills $ntn-skills-sync@builtin"));
  expect(next).toMatch(/The body of saved\.[\s\S]*name="sluice" source="builtin"[\s\S]*name="sluice-sync"/);
});

test("`view set` says first what a live link will serve", async () => {
  await put("public", { names: ["css"] });
  await team.client.share("public");
  const { stderr } = await sluice(["view", "set", "public", "--name", "css", "tf-*"], { home: tree(), env: team.env });
  expect(stderr).toMatch(/^Link 1 will serve 2 skills to anyone, with no token.* New to it: tf-plan\.\n$/);
});
