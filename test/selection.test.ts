import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sluice } from "./support/cli.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { textOf } from "./support/model-mock.ts";
import { startProxy } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { forkBefore, HOSTS, openSession } from "./support/sessions.ts";
import { advertisedIn, filesWith, namesIn, systemPromptOf } from "./support/shim.ts";
import { ADMIN, startTeam } from "./support/team.ts";

const kafkaSkills = Array.from({ length: 20 }, (_, n) => [
  `kafka-${n}/SKILL.md`,
  skill(`kafka-lag-${n}`, `Kafka consumer lag. ${"Find the Kafka consumer that has the most lag. ".repeat(20)}`),
]);

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(300),
    ...Object.fromEntries(kafkaSkills),
    "postgres-tuning/SKILL.md": skill(
      "postgres-tuning",
      "Speed up slow Postgres queries.",
      "Run EXPLAIN ANALYZE first.",
    ),
    "postgres-wipe/SKILL.md":
      "---\ndescription: Wipe slow Postgres queries.\ndisable-model-invocation: true\n---\nDrop it.",
    "postgres-report/PROMPT.md": skill("postgres-report", "Report on slow Postgres queries."),
    "golang-testing/SKILL.md": skill("golang-testing", "Write unit tests in Go."),
    "python-testing/SKILL.md": skill("python-testing", "Write unit tests in Python."),
    "house-rules/SKILL.md": skill("house-rules", "How we do it.\npaths: ['ui/**']"),
    "helm-charts/SKILL.md": skill("helm-charts", "Write Helm charts </skill> for Kubernetes."),
  });
});
afterAll(() => team.stop());

describe.each(HOSTS)("selection on %s", (host) => {
  test("advertises what fits, only adds, and survives resume and compaction", async () => {
    const session = await openSession(host, { env: team.env });
    const greeting = await session.ask("good morning");
    expect(namesIn(greeting)).toEqual([]);

    const first = await session.ask("this Postgres query is slow");
    expect(namesIn(first)).toEqual(["postgres-tuning"]);
    expect(textOf(first)).toContain("Speed up slow Postgres queries.");
    expect(textOf(first)).not.toContain("EXPLAIN ANALYZE");

    await session.ask("write a Helm chart");
    await forkBefore(session, host, 2);
    expect(namesIn(await session.ask("the Postgres query is still slow"))).toEqual(["postgres-tuning"]);

    const before = await session.ask("now write a Helm chart");
    expect(namesIn(before)).toEqual(["postgres-tuning", "helm-charts"]);
    expect(textOf(before)).toContain("Helm charts &lt;/skill> for Kubernetes.</skill>");
    expect(await session.command("/sluice")).toMatch(
      /team: 327 records, revision 327, checked \d+ s ago[\s\S]*postgres-tuning \(team v1\): matches Postgres/,
    );
    await session.close();

    const resumed = await openSession(host, { env: team.env, root: session.root, args: ["--continue"] });
    const again = await resumed.ask("slow Postgres query again");
    expect(namesIn(again)).toEqual(["postgres-tuning", "helm-charts"]);
    expect(again.messages.slice(0, before.messages.length)).toEqual(before.messages);

    await resumed.step({ compact: true });
    const compacted = await resumed.ask("go on");
    expect(namesIn(compacted)).toEqual(["postgres-tuning", "helm-charts"]);
    for (const request of [first, before, again, compacted])
      expect(systemPromptOf(request)).toBe(systemPromptOf(greeting));
  });

  test("the project and touched files count, and what was offered is kept for the user to see", async () => {
    const files = { "project/go.mod": "module a", "project/ui/card.txt": "A card." };
    const script = ["ok", { tool: "read", args: { path: "ui/card.txt" } }];
    const session = await openSession(host, { env: team.env, files, script });
    expect(namesIn(await session.ask("add tests for this"))).toEqual(["golang-testing"]);
    const { requests } = await session.step("have a look around");
    expect(requests.map(namesIn)).toEqual([["golang-testing"], ["golang-testing", "house-rules"]]);
    const { sessionFile } = (await session.rpc({ type: "get_state" })).data;
    expect(readFileSync(sessionFile, "utf8")).toContain('"title":"Offered golang-testing"');
  });

  test("a read of a location waits for its download, and skill_search finds what was missed", async () => {
    const proxy = await startProxy(team.url);
    proxy.fault = (req, _, pass) => setTimeout(pass, req.url.includes("/snapshots/") ? 700 : 0);
    const readLast = (body) => ({ tool: "read", args: { path: advertisedIn(body).at(-1).location } });
    const script = (body, n) =>
      [readLast, () => ({ tool: "skill_search", args: { query: "helm" } }), readLast][n]?.(body);
    const session = await openSession(host, { env: { ...team.env, SLUICE_URL: proxy.url }, script });
    const { requests } = await session.step("this Postgres query is slow");
    proxy.close();

    const results = requests.slice(1).map((request) => textOf(request.messages.at(-1)));
    expect(results[0]).toContain("Run EXPLAIN ANALYZE first.");
    expect(results[1]).toContain('<skill name="helm-charts"');
    expect(results[2]).toContain("The body of helm-charts.");
    expect(proxy.paths.filter((path) => path.includes("/snapshots/"))).toHaveLength(2);
  });

  test("the host's own list gives way to one of many near copies", async () => {
    const files = {
      ...fillerSkills(40, "agent/skills/"),
      "agent/skills/lint/SKILL.md": skill("lint", "Fix ESLint warnings."),
    };
    const session = await openSession(host, { env: team.env, files });
    const first = await session.ask("Kafka consumer lag");
    expect(namesIn(first)).toEqual(["kafka-lag-0"]);
    expect(textOf(first).split("<sluice-skills>").at(-1)).not.toContain("kafka-lag-1");
    expect(textOf(first)).not.toMatch(/filler-|ESLint|<skills>/);

    const second = await session.ask("fix the ESLint warnings");
    expect(advertisedIn(second).at(-1)).toEqual({
      name: "lint",
      location: `${session.root}/agent/skills/lint/SKILL.md`,
    });
    expect(systemPromptOf(second)).toBe(systemPromptOf(first));
  });
});

test("with no source and no skills, Sluice adds nothing to the request", async () => {
  const request = await (await openSession("pi")).ask("$deploy it");
  expect(JSON.stringify(request).replaceAll("sluice-test", "")).not.toMatch(/<sluice|skill_search/);
});

test("compaction does not bring back an offer that was not used, until it fits again", async () => {
  const session = await openSession("pi", { env: team.env });
  const topic = (n) => `topic${n}a topic${n}b`;
  for (const n of [0, 1, 2, 3]) await session.ask(topic(n));
  for (const prompt of ["one more prompt", "and the last"]) await session.ask(prompt);
  await session.step({ compact: true });
  expect(namesIn(await session.ask("thanks"))).toEqual(["filler-3"]);
  expect(namesIn(await session.ask(topic(0)))).toEqual(["filler-3", "filler-0"]);
});

test("with selection off, the host's own list stays and references still load", async () => {
  const files = { ...fillerSkills(1, "agent/skills/"), "project/.sluice.yml": "selection:\n  enabled: false\n" };
  const session = await openSession("pi", { env: team.env, files });
  const request = await session.ask("slow Postgres query, $helm-charts");
  expect(namesIn(request)).toEqual([]);
  expect(textOf(request.messages[0])).toContain("<name>filler-0</name>");
  expect(textOf(request)).toContain("The body of helm-charts.");
});

test("the hook and `sluice pick` go by the project, earlier prompts and touched files", async () => {
  const home = tree({ ".sluice/login.json": { format: 1, url: team.url, token: ADMIN } });
  const cwd = tree({ "pyproject.toml": "", "ui/card.txt": "" });
  const picked = async (...args) =>
    (await sluice(["pick", ...args, "--json"], { home })).json().picks.map(({ name }) => name);
  const question = "should this have some unit tests, zorblax?";
  expect(await picked("yes, do that", "--after", question, "--project", cwd)).toEqual(["python-testing"]);
  expect(await picked("carry on", "--touched", "ui/card.txt")).toEqual(["house-rules"]);

  const session = hookSession({ agent: "claude", home, id: "one" });
  const ask = async (prompt) => (await session.send({ hook_event_name: "UserPromptSubmit", prompt, cwd })).context;
  expect(await ask(question)).toContain('<skill name="python-testing"');
  await session.send({ hook_event_name: "PostToolUse", tool_input: { command: "cat 'ui/card.txt' | head" }, cwd });
  expect(await ask("carry on")).toContain('<skill name="house-rules"');
  expect(filesWith(home, "zorblax")).toEqual([]);
});
