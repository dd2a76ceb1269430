import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { sluice } from "./support/cli.ts";
import { startDecisionMock } from "./support/decision-mock.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { openSession } from "./support/sessions.ts";
import { namesIn } from "./support/shim.ts";
import { startTeam } from "./support/team.ts";

const skillsIn = (folder) => ({
  ...fillerSkills(30, folder),
  [`${folder}pg/SKILL.md`]: skill("pg", "Speed up slow Postgres queries.", "A private body."),
  [`${folder}helm/SKILL.md`]: skill("helm", "Write Helm charts."),
  [`${folder}wipe/SKILL.md`]: "---\ndescription: Wipe Postgres.\ndisable-model-invocation: true\n---\nDrop it.",
});
const likes =
  (...wanted) =>
  ({ name }) =>
    wanted.includes(name) ? 2 : 0;

async function teamWith(env) {
  const team = await startTeam({ env });
  onTestFinished(() => team.stop());
  await team.publish(skillsIn(""));
  return team;
}

test("the Worker calls the model with its own key, caches, limits each token and stores no task", async () => {
  const mock = await startDecisionMock(likes("helm"));
  const team = await teamWith({ ...mock.env, SLUICE_DECISION_CALLS_PER_MINUTE: "3" });
  const [ann, bo] = [await team.token("ann"), await team.token("bo")];
  const decide = async (task, token = ann) =>
    (await team.call("POST", "/v1/decisions", { token, body: { task } })).json;

  const first = await decide("slow Postgres zanzibar");
  expect(first).toEqual({ picks: [{ name: "helm", score: 1, why: expect.stringContaining("the model scored it") }] });
  expect(await decide("slow Postgres zanzibar", bo)).toEqual(first);
  expect(mock.calls).toMatchObject([{ key: "Bearer ts-key" }]);

  await team.publish({ "helm/SKILL.md": skill("helm", "Lint Helm charts.") });
  await decide("slow Postgres zanzibar");
  await decide("another task");
  expect(mock.calls).toHaveLength(3);
  expect(await decide("slow Postgres queries")).toMatchObject({
    picks: [{ name: "pg" }],
    modelFailure: expect.stringContaining("3 model calls"),
  });
  const body = { task: "more", candidates: [{ name: "helm" }] };
  expect((await team.call("POST", "/v1/scores", { token: ann, body })).json.error.code).toBe("rate_limited");
  expect((await team.call("POST", "/v1/scores", { token: bo, body })).json).toEqual({ scores: [1] });

  const stored = fs
    .globSync(path.join(team.data, "**/*.sqlite*"))
    .map((file) => fs.readFileSync(file, "latin1"))
    .join("");
  expect(stored).toContain("model_scores");
  expect(stored).not.toContain("zanzibar");
});

test("`sluice pick` uses the chosen model, and says what a Worker without one lacks", async () => {
  const mock = await startDecisionMock(likes("helm"));
  const team = await teamWith();
  const pick = (env) =>
    sluice(["pick", "slow Postgres queries", "--json"], { home: tree(), env: { ...team.env, ...env } });
  expect((await pick(mock.env)).json().picks).toMatchObject([{ name: "helm" }]);
  const without = await pick({ SLUICE_DECISION_MODEL: "team" });
  expect(without.json().picks).toMatchObject([{ name: "pg" }]);
  expect(without.stderr).toContain("An admin sets SLUICE_DECISION_MODEL");
});

describe("on Pi", () => {
  test("the team's model picks, a failure is told once, and compaction costs no scoring", async () => {
    const mock = await startDecisionMock(likes("helm"));
    const team = await teamWith(mock.env);
    const session = await openSession("pi", { env: { ...team.env, SLUICE_DECISION_MODEL: "team" } });
    expect(namesIn(await session.ask("deploy it with DB_PASSWORD=hunter2hunter2"))).toEqual(["helm"]);
    expect(mock.calls).toHaveLength(1);
    expect(JSON.stringify(mock.calls)).not.toMatch(/hunter2|private body|wipe/);

    mock.fault = () => ({ status: 400 });
    await session.ask("slow Postgres queries");
    expect(mock.calls[1].names).not.toContain("helm");
    await session.step({ compact: true });
    expect(namesIn(await session.ask("thanks"))).toEqual(["pg"]);
    expect(mock.calls[2].names).not.toContain("pg");
    expect(session.notices()).toEqual(["Sluice: TypeSafe failed (HTTP 400). The built-in ranker decides meanwhile."]);
    expect(await session.command("/decisions status")).toMatch(
      /team \(from the environment\)[\s\S]*It failed: TypeSafe/,
    );
    expect(await session.command("/decisions history")).toMatch(/helm \(team v1\): the model scored it 1.00/);
  });

  test("a pi-context-decisions file holds: its model, cap, lists and additions between turns", async () => {
    const mock = await startDecisionMock(
      likes("filler-1", "filler-2", "filler-3", "filler-4", "filler-5", "filler-6", "filler-7"),
    );
    const settings = {
      backend: { backend: "openai", model: "gpt-6-luna" },
      relevance: { maxSkills: 2, cadence: "tool-round", pinned: ["helm", "wipe", "mine"] },
      iconStyle: "nerd",
    };
    const files = {
      ...skillsIn("agent/skills/"),
      "agent/pi-context-decisions/settings.json": settings,
      "project/.pi/pi-context-decisions.json": { alwaysAllowed: ["pg", "ours"] },
      "project/.sluice.yml": "skillRoots: skills",
      "project/skills/mine/SKILL.md": skill("mine", "Of the project."),
      "project/skills/ours/SKILL.md": skill("ours", "Of the project too."),
    };
    const env = { SLUICE_DECISION_BASE_URL: mock.url, OPENAI_API_KEY: "oa-key" };
    const script = [{ tool: "bash", args: { command: "true" } }];
    const session = await openSession("pi", { files, env, script });
    const { requests } = await session.step("get going");
    expect(requests.map((request) => namesIn(request).length)).toEqual([4, 6]);
    expect(namesIn(requests[0]).slice(0, 2)).toEqual(["helm", "ours"]);
    expect(mock.calls).toMatchObject([{ path: "/v1/decisions", key: "Bearer oa-key" }]);
    expect(mock.calls[0].names).toEqual(expect.arrayContaining(["pg", "mine"]));
    expect(namesIn(await session.ask("go on"))).toHaveLength(8);
    expect(session.notices()).toEqual([]);
  });
});

test("one of Pi's classifiers scores with Pi's own key", async () => {
  const mock = await startDecisionMock(likes("helm"));
  const session = await openSession("pi", {
    files: { ...skillsIn("agent/skills/"), "home/.sluice/config.yml": "decision:\n  model: pi:typesafe/jev-latest" },
    providers: { typesafe: { baseUrl: `${mock.url}/v1`, apiKey: "pi-key" } },
  });
  expect(namesIn(await session.ask("ship it"))).toEqual(["helm"]);
  expect(mock.calls).toMatchObject([{ key: "Bearer pi-key" }]);

  // A change to the file applies to the next prompt. A missing key never opens the gates.
  fs.writeFileSync(path.join(session.home, "config.yml"), "decision: {model: openrouter, failMode: open}");
  expect(namesIn(await session.ask("slow Postgres queries"))).toEqual(["helm"]);
  expect(session.notices()).toEqual([expect.stringMatching(/Set OPENROUTER_API_KEY.*Nothing is added/)]);
});
