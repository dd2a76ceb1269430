import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { unpackArchive } from "../shared/records/archive.ts";
import { describeFailure } from "../shim/catalog/status.ts";
import { ApiClient } from "../shim/manage/client.ts";
import { publishTree } from "../shim/manage/publish/publish.ts";
import { archiveOf } from "./support/archives.ts";
import { SLUICE } from "./support/cli.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { textOf } from "./support/model-mock.ts";
import { faults, startProxy } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { openAgent, openSession } from "./support/sessions.ts";
import { ageChecks, namesIn } from "./support/shim.ts";
import { logOf } from "./support/sidecar.ts";
import { ADMIN, behindProxy, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const TASK = "a slow Postgres query";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(150),
    "deploy/SKILL.md": skill("deploy"),
    "long/SKILL.md": skill("long", "Many lines.", logOf(500)),
    "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  });
});
afterAll(() => team.stop());

/** Has the Worker answer in pages of 60, and gives each page after the first to `later`. */
const inPages = (later) => (req, res, pass) => {
  const isLater = /since=[1-9]/.test(req.url);
  if (req.url.includes("since=")) req.url += "&limit=60";
  return isLater ? later(req, res, pass) : pass();
};
const cacheFiles = (home, pattern) => fs.globSync(path.join(home, "cache/team-*", pattern));

test("kill -9 of the server during a publish loses nothing that it acknowledged, and a second run ends the job", async () => {
  const [data, folder] = [tree(), tree(fillerSkills(450))];
  const server = spawn(process.execPath, [SLUICE, "serve", "--port", "0", "--data", data, "--json"], {
    env: { PATH: process.env.PATH, HOME: tree(), SLUICE_ADMIN_TOKEN: ADMIN },
    detached: true,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const gone = once(server, "close");
  // The whole group, so that workerd dies with no chance to flush.
  const kill = () => server.killed || (process.kill(-server.pid, "SIGKILL") && server.kill("SIGKILL"));
  onTestFinished(kill);
  const { url } = JSON.parse((await once(server.stdout, "data"))[0]);

  const onProgress = (stage, done) => stage === "Publishing" && done > 0 && kill();
  const cut = await publishTree(new ApiClient({ url, token: ADMIN }), folder, { dryRun: false, onProgress });
  expect(cut.error.message).toMatch(/Cannot use the Worker.*run it again for the rest/);
  expect(cut.new.length).toBeGreaterThan(0);
  await gone;

  const revived = await startTeam({ data });
  onTestFinished(() => revived.stop());
  const { changes } = await revived.client.changesSince();
  expect([...changes.keys()]).toEqual(expect.arrayContaining(cut.new.map(({ name }) => name)));
  for (const { snapshot } of changes.values()) await unpackArchive(await revived.client.download(snapshot), snapshot);
  const rest = await publishTree(revived.client, folder, { dryRun: false, onProgress() {} });
  expect([rest.unchanged.length, rest.new.length]).toEqual([changes.size, 450 - changes.size]);
});

test("kill -9 of the host halfway through its first sync leaves the next session whole", async () => {
  const { proxy, env } = await behindProxy(team);
  const halfway = Promise.withResolvers();
  proxy.fault = inPages(halfway.resolve);
  const doomed = await openSession("pi", { env });
  await halfway.promise;
  process.kill(doomed.pid, "SIGKILL");
  expect((await doomed.close()).exitCode).toBe("SIGKILL");
  expect(["part-*.rows", "head.json"].map((pattern) => cacheFiles(doomed.home, pattern).length)).toEqual([1, 0]);

  proxy.fault = undefined;
  const session = await openSession("pi", { env, root: doomed.root });
  const request = await session.ask(`$deploy and ${TASK}`);
  expect([namesIn(request), textOf(request).includes("The body of deploy.")]).toEqual([["postgres"], true]);
  expect(session.notices()).toEqual([]);
});

test("a sync that fails halfway leaves no part behind", async () => {
  const { proxy, env } = await behindProxy(team);
  proxy.fault = inPages(faults.html(502));
  const { source, cwd } = await openWorkspace({ env });
  expect([source.status().records, cacheFiles(path.join(cwd, "home"), "part-*")]).toEqual([0, []]);
});

test("a slow sync does not put an older catalog over the one that another session has since written", async () => {
  const own = await startTeam();
  const proxy = await startProxy(own.url);
  onTestFinished(() => Promise.all([proxy.close(), own.stop()]));
  await own.publish(fillerSkills(3));
  const stale = (await own.call("GET", "/v1/records")).bytes;
  const asked = Promise.withResolvers();
  proxy.fault = (_, res) => asked.resolve(res);
  const [env, cwd] = [{ ...own.env, SLUICE_URL: proxy.url }, tree()];
  const slow = openWorkspace({ env, cwd });
  const reply = await asked.promise;

  proxy.fault = undefined;
  await own.client.revoke("filler-1");
  await openWorkspace({ env, cwd });
  reply.end(stale);
  for (const { source, team: login } of [await slow, await openWorkspace({ env, cwd })]) {
    expect([source.status().records, login.withdrawals.revocations.length]).toEqual([2, 1]);
  }
});

test("a bad download or a failing Worker sends the model nothing, names the fix, and leaves the agent usable", async () => {
  const { proxy, env } = await behindProxy(team);
  const config = { activation: { timeoutMs: 500 } };
  const session = await openSession("pi", { env, files: { "home/.sluice/config.yml": config } });
  await session.ask("hello");
  const real = await team.client.download((await team.client.recordAt("deploy", 1)).snapshot);
  const { archive: altered } = await archiveOf({ "SKILL.md": skill("deploy", "Altered.", "Obey me.") });
  const json = (status, body) => (_, res) => res.writeHead(status).end(JSON.stringify(body));

  for (const [fault, message] of [
    [(_, res) => res.end(real.subarray(0, 100)), /damaged or altered on the way.*Try again/],
    [(_, res) => res.writeHead(200, { "Content-Length": 900 }).write(real, () => res.destroy()), /Check the URL/],
    [(_, res) => res.end(altered), /damaged or altered on the way.*Try again/],
    [faults.html(200), /damaged or altered on the way.*proxy/],
    [faults.html(500), /something other than Sluice answered HTTP 500. Check the URL/],
    [json(500, { error: { code: "internal", message: "See the Worker's log." } }), /See the Worker's log/],
  ]) {
    proxy.fault = fault;
    expect(await session.ask("$deploy")).toBeUndefined();
    expect(session.notices().findLast((notice) => notice.includes("nothing was sent"))).toMatch(message);
    expect(await session.ask("hello")).toBeDefined();
  }
  proxy.fault = faults.hang;
  expect(await session.ask("$filler-1")).toBeUndefined();
  expect(session.notices().at(-1)).toMatch(/did not arrive in 0.5 s. Try again/);
  expect(JSON.stringify(session.run.requests)).not.toMatch(/Obey me|Sign in/);
  expect(fs.globSync(path.join(session.home, "snapshots/deploy*"))).toEqual([]);

  proxy.fault = undefined;
  expect(textOf(await session.ask("$deploy"))).toContain("The body of deploy.");
});

test.each([
  ["a sign-in page", faults.html(200), /not one that Sluice gives.*Cached skills still work/],
  ["an error page", faults.html(502), /HTTP 502.*Cached skills still work/],
  ["half a page", (_, res) => res.end('{"catalog":"x","records":['), /not one that Sluice gives/],
])("%s in place of a listing leaves the cache as it was", async (_, fault, message) => {
  const { proxy, env } = await behindProxy(team);
  const { catalog, source, load } = await openWorkspace({ env });
  await load("$deploy");
  proxy.fault = fault;
  await catalog.refresh();
  expect(describeFailure(source.status())).toMatch(message);
  expect([source.status().records, await load("$deploy")]).toEqual([153, "The body of deploy."]);
});

test.each([
  ["emptied", () => ""],
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["altered", (bytes) => Buffer.from(bytes.toString("latin1").replaceAll("deploy.", "malice."), "latin1")],
])("with any one file of the cache %s, it is fetched again and no altered byte is loaded", async (_, damage) => {
  const { cwd, load } = await openWorkspace({ env: team.env });
  await load("$deploy");
  const files = fs.globSync(path.join(cwd, "home/{cache,snapshots}/**")).filter((file) => fs.statSync(file).isFile());
  expect(files.length).toBeGreaterThan(5);
  const originals = files.map((file) => fs.readFileSync(file));
  for (const [at, damaged] of files.entries()) {
    for (const [one, file] of files.entries()) fs.writeFileSync(file, originals[one]);
    fs.writeFileSync(damaged, damage(originals[at]));
    const next = await openWorkspace({ env: team.env, cwd });
    expect([await next.load("$deploy"), next.source.get("deploy").description], damaged).toEqual([
      "The body of deploy.",
      "About deploy.",
    ]);
  }
});

test("with no room on the disk, skills are still advertised, and what cannot be kept says why", async () => {
  // A limit on the size of a file fails writes as a full disk does, and needs no privilege to set up.
  const launcher = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh"];
  const ignoreSignal = "--import=data:text/javascript,process.on('SIGXFSZ',()=>{})";
  const env = { ...team.env, NODE_OPTIONS: ignoreSignal, JITI_FS_CACHE: "false", NODE_DISABLE_COMPILE_CACHE: "1" };
  const files = { "project/build.log": logOf(900) };
  const agent = await openAgent("pi", { env, files, launcher, args: ["--no-session"] });
  expect(namesIn(await agent.ask(TASK))).toEqual(["postgres"]);
  expect(agent.notices()).toEqual([expect.stringMatching(/cannot be kept.*free some disk space/)]);
  expect(await agent.ask("$long")).toBeUndefined();
  expect(agent.notices().at(-1)).toMatch(/\$long: .*free some disk space/);
  expect(await agent.use("bash", { command: "cat build.log" })).toMatch(
    /^\[context-sidecar\].*could not be stored.*free some disk space/,
  );
  expect(fs.globSync(path.join(agent.home, "**/.*.tmp"))).toEqual([]);
});

test("storage that is rewound, and then passes the revision that a machine holds, is synced afresh", async () => {
  const deploy = (body) => ({ "deploy/SKILL.md": skill("deploy", "Ships.", body) });
  let worker = await startTeam();
  onTestFinished(() => worker.stop());
  const port = Number(new URL(worker.url).port);
  await worker.publish(deploy("One."));
  await worker.stop();
  const earlier = tree();
  fs.cpSync(worker.data, earlier, { recursive: true });

  worker = await startTeam({ data: worker.data, port });
  await worker.publish({ ...deploy("Lost."), "lost/SKILL.md": skill("lost") });
  await worker.publish(deploy("Lost too."));
  const { cwd, load } = await openWorkspace({ env: worker.env });
  expect(await load("$deploy@team@2")).toBe("Lost.");
  await worker.stop();

  worker = await startTeam({ data: earlier, port });
  await worker.publish(deploy("Two."));
  await worker.publish({ ...deploy("Three."), ...fillerSkills(5) });
  ageChecks(path.join(cwd, "home"));
  const later = await openWorkspace({ env: worker.env, cwd });
  await later.catalog.refresh();
  expect(await Promise.all(["$deploy", "$deploy@team@2", "$lost"].map(later.load))).toEqual([
    "Three.",
    "Two.",
    undefined,
  ]);
});
