import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { changesBetween } from "../shared/records/changes.ts";
import { describeReview } from "../shim/cli/review-report.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { faults, startProxy } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => team.stop());

test("from login to pick", async () => {
  const home = tree({
    ...fillerSkills(30, "skills/"),
    "skills/pg/SKILL.md": skill("pg", '"Tune slow \\e[31mqueries."', "Use EXPLAIN."),
    "skills/bad/SKILL.md": "---\nname: [\n---\n",
  });
  const run = (...args) => sluice(args, { home });
  expect(await run("list")).toMatchObject({ code: 3, stderr: expect.stringContaining("sluice login") });
  expect((await run("login", team.url, "--token", "wrong")).code).toBe(3);
  expect(await run("login", team.url)).toMatchObject({ code: 3, stderr: expect.stringContaining("token is empty") });
  expect((await sluice(["login", team.url], { home, input: `${ADMIN}\n` })).code).toBe(0);
  expect(fs.statSync(path.join(home, ".sluice/login.json")).mode & 0o777).toBe(0o600);

  const published = await run("publish", "skills");
  expect(published.code).toBe(1);
  expect(published.stdout).toMatch(/refused {2}skills\/bad\/SKILL.md: .*\n31 new, 0 changed, 0 unchanged, 1 refused/);
  expect(await run("publish", "skills/pg")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Uploaded nothing"),
  });

  const listed = (await run("list", "--json")).json();
  expect(listed).toHaveLength(31);
  expect(listed.at(-1)).toEqual({ name: "pg", kind: "skill", description: "Tune slow \u001b[31mqueries.", version: 1 });
  expect((await run("show", "PG")).stdout).toMatch(
    /^pg \(skill, team, version 1\)\nTune slow <U\+001B>\[31mqueries[\s\S]*Use EXPLAIN/,
  );
  expect((await run("search", "explain", "--json")).json()).toMatchObject([{ name: "pg" }]);
  expect((await run("pick", "$filler-3 tune this slow thing")).stdout).toMatch(
    /filler-3 .*loaded.*\npg .*matches tune, slow/,
  );

  const { token } = (await run("token", "create", "dev", "--role", "reader", "--json")).json();
  const asReader = await sluice(["remove", "pg", "--json"], { home, env: { SLUICE_TOKEN: token } });
  expect([asReader.code, asReader.json().error.code]).toEqual([3, "forbidden"]);
  expect((await run("token", "revoke", "dev")).code).toBe(0);
  expect((await run("token", "list")).stdout).toMatch(/dev +reader +dev +\d{4}\S+ +\d{4}/);
  expect((await run("token", "create", "x", "--role", "owner")).code).toBe(2);
  expect((await run("doctor", "--json")).json().ok).toBe(true);
});

test("show takes NAME@1 and pages a long history, and a review's hunks have true headers", async () => {
  for (let version = 1; version <= 102; version++)
    await team.publish({ "long/SKILL.md": skill("long", "Often edited.", `Edit ${version}.`) });
  const run = (...args) => sluice(args, { home: tree(), env: team.env });
  const [first, rest] = await Promise.all([run("show", "long@1"), run("show", "long", "--before", "3", "--json")]);
  expect(first.stdout).toMatch(/^long \(skill, team, version 1\).*\n3 [^\n]*\n[^\n]*Add --before 3\.\n\nEdit 1\./s);
  expect(rest.json()).toMatchObject({ history: [{ version: 2 }, { version: 1 }], hasEarlierHistory: false });

  const file = (path, text) => ({ path, bytes: Buffer.from(text), executable: false });
  const changes = changesBetween(
    [file("edited", "a\nb\nc"), file("gone", "a\n")],
    [file("edited", "a\nx\ny\nc"), file("new", "a\nb\n")],
  );
  const lines = describeReview({ changes, findings: [], warnings: [], state: "approved", reason: "" });
  expect(lines.flatMap((line) => /@@.*@@/.exec(line) ?? [])).toEqual([
    "@@ -1,3 +1,4 @@",
    "@@ -1 +0,0 @@",
    "@@ -0,0 +1,2 @@",
  ]);
});

test("with the Worker out of reach, the cache answers and the exit code says so where it cannot", async () => {
  await team.publish({ "helm/SKILL.md": skill("helm", "Write Helm charts.") });
  const proxy = await startProxy(team.url);
  onTestFinished(proxy.close);
  const home = tree();
  const run = (...args) => sluice(args, { home, env: { ...team.env, SLUICE_URL: proxy.url } });
  expect((await run("refresh")).stdout).toMatch(/^team: \d+ records?, revision/);

  proxy.fault = faults.html(200);
  const picked = await run("pick", "a Helm chart", "--json");
  expect([picked.code, picked.json().picks[0].name]).toEqual([0, "helm"]);
  expect(picked.stderr).toContain("Cached skills still work");
  expect((await run("refresh")).code).toBe(4);
  expect(await run("doctor")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/failed +source +team: Cannot use/),
  });
});

test("serve makes a token, publishes the starter skills once, and keeps both across a restart", async () => {
  const home = tree();
  async function serve() {
    const env = { PATH: process.env.PATH, HOME: home };
    const child = spawn(process.execPath, [SLUICE, "serve", "--starter", "--port", "0"], { env });
    const closed = once(child, "close");
    const stop = () => child.kill() && closed;
    onTestFinished(stop);
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    await expect.poll(() => output, { timeout: 60_000 }).toContain("Ctrl+C");
    const [, url, token] = /join (\S+) --token (\S+)/.exec(output);
    return { output, stop, url, env: { SLUICE_URL: url, SLUICE_TOKEN: token } };
  }
  const first = await serve();
  expect(first.output).toContain("Published 5 starter skills");
  const prompt = /pick "(.*)"/.exec(first.output)[1];
  expect((await sluice(["pick", prompt, "--json"], { home, env: first.env })).json().picks[0].name).toBe(
    "fix-a-flaky-test",
  );
  await first.stop();
  await expect(fetch(`${first.url}/healthz`)).rejects.toThrow();

  const second = await serve();
  expect(second.output).not.toContain("Published");
  expect(second.env.SLUICE_TOKEN).toBe(first.env.SLUICE_TOKEN);
  expect((await sluice(["list", "--json"], { home, env: second.env })).json()).toHaveLength(5);
});
