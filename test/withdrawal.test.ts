// What an admin or the user has withdrawn leaves the machine, and is not used even where it cannot leave.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { purgeTeams } from "../shim/catalog/team/purge.ts";
import { choiceOf, historyOf, markerOf } from "../shim/conversation/marker.ts";
import { withdrawalNotes } from "../shim/features/activation/withdrawals.ts";
import { backUp } from "../shim/manage/backup/backup.ts";
import { sluice } from "./support/cli.ts";
import { fillerSkills, skill, writeTree } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { textOf } from "./support/model-mock.ts";
import { faults } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { HOSTS, openSession } from "./support/sessions.ts";
import { ageChecks, BOUND_BY_MODES, filesWith } from "./support/shim.ts";
import { ADMIN, behindProxy, openTeam, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({ ...fillerSkills(30), "kept/SKILL.md": skill("kept", "About wombat.", "Mind the wombat.") });
});
afterAll(() => team.stop());

const publish = (name, description, body) => team.publish({ [`${name}/SKILL.md`]: skill(name, description, body) });
const homeOf = ({ cwd }) => path.join(cwd, "home");
const inCache = (home, pattern) => fs.globSync(path.join(home, "cache/team-*", pattern));

test("a revocation leaves no word of any version, in any file, under any name", async () => {
  await publish("leak", "About quokka.", "The first quokka.");
  const agent = hookSession({ env: team.env });
  const { sluiceHome: home } = agent;
  const { catalog, load } = await openWorkspace({ env: { ...team.env, SLUICE_HOME: home } });
  await publish("leak", "About numbat.", "A numbat. ".repeat(1500));
  await catalog.refresh();
  await load("$leak@team@1 $kept");
  expect((await agent.ask("$leak")).context).toContain("<sluice-too-long");

  const [copy] = fs.globSync(path.join(home, "snapshots/leak-*[^n]"));
  fs.cpSync(copy, copy.replace("leak-", "renamed-"), { recursive: true });
  const folder = path.relative(home, inCache(home, "")[0]);
  const left = ["snapshots/.a.tmp", `${folder}/.b.tmp`, `${folder}/part-c.signatures`, "hook/sessions/d/.e.tmp"];
  writeTree(home, Object.fromEntries(left.map((file) => [file, "quokka"])));
  expect(filesWith(home, "quokka", "numbat").length).toBeGreaterThanOrEqual(12);

  await team.client.revoke("leak");
  await catalog.refresh();
  expect(filesWith(home, "quokka", "numbat")).toEqual([]);
  expect(filesWith(home, "Mind the wombat.")).toHaveLength(1);
  expect(catalog.search("wombat", 5, () => true).map(({ item }) => item.name)).toEqual(["kept"]);

  await team.client.unrevoke("leak");
  await catalog.refresh();
  writeTree(home, { "hook/sessions/d/spill.md": `${copy}/SKILL.md numbat` });
  await team.client.revoke("leak");
  await catalog.refresh();
  expect(filesWith(home, "quokka", "numbat"), "the second time").toEqual([]);
});

test("logging out, or in to another Worker, deletes the team's text and nothing else", async () => {
  const own = ["config.yml", "server/data", "snapshots/page.0123456789ab/SKILL.md", "cache/notion-1/head.json"];
  const cwd = tree(Object.fromEntries(own.map((file) => [`home/${file}`, "# mine"])));
  const home = homeOf({ cwd });
  const { proxy, env } = await behindProxy(team);
  for (const [args, login] of [
    [["login", team.url, "--token", ADMIN], env],
    [["logout"], {}],
  ]) {
    expect(await (await openWorkspace({ cwd, env: login })).load("$kept")).toBe("Mind the wombat.");
    expect((await sluice(args, { home: cwd, env: { SLUICE_HOME: home } })).code).toBe(0);
    expect([filesWith(home, "wombat"), filesWith(home, "# mine").sort()]).toEqual([[], own.toSorted()]);
  }

  const { catalog, load } = await openWorkspace({ cwd, env });
  proxy.fault = (_req, _res, pass) => purgeTeams(home) && pass();
  await Promise.all([load("$kept"), catalog.refresh()]);
  expect(filesWith(home, "wombat"), "after answers that were on their way").toEqual([]);
});

test("a refused token leaves no text, a name still says why, and an accepted token brings all back", async () => {
  const { proxy, env } = await behindProxy(team);
  const workspace = await openWorkspace({ env });
  const { load, catalog, cwd } = workspace;
  const home = homeOf(workspace);
  await load("$kept");

  const refuse = (req, _res, pass) => {
    req.headers.authorization = "Bearer another";
    pass();
  };
  proxy.fault = refuse;
  expect((await sluice(["token", "list"], { home: cwd, env: { ...env, SLUICE_HOME: home } })).code).toBe(3);
  expect(filesWith(home, "wombat", "kept")).toEqual([]);
  const next = await openWorkspace({ env, cwd });
  expect([await load("$kept"), await next.load("$kept"), await next.load("$unknown")]).toEqual([
    expect.stringMatching(/token/),
    expect.stringMatching(/token/),
    undefined,
  ]);

  proxy.fault = undefined;
  ageChecks(home);
  await catalog.check("load");
  expect(await load("$kept")).toBe("Mind the wombat.");

  proxy.fault = refuse;
  await catalog.refresh();
  proxy.fault = undefined;
  await sluice(["login"], { home: cwd, env: { ...env, SLUICE_HOME: home } });
  await catalog.prepare();
  expect(await load("$kept"), "at once after a login").toBe("Mind the wombat.");
});

test("a revocation holds where nothing can be written, and the files go once they can", async () => {
  await team.publish({ "stuck/SKILL.md": skill("stuck"), "stuck/out/a.txt": "a", "other/SKILL.md": skill("other") });
  const options = { env: team.env, home: tree(), launcher: BOUND_BY_MODES };
  const { sluiceHome: home, ask } = hookSession(options);
  const location = /location="(.*?)"/.exec((await ask("$stuck $other")).context)[1];
  const chmod = (...args) => execFileSync("chmod", args);
  onTestFinished(() => chmod("-R", "u+w", home));
  chmod("-R", "a-w", home);
  for (const name of ["stuck", "other"]) await team.client.revoke(name);

  const { context } = await hookSession({ ...options, id: "two" }).ask("$other");
  expect(context).toContain("Not loaded. The team revoked");
  expect(context).not.toContain("The body of other.");
  expect((await hookSession({ ...options, id: "three" }).read(location)).context).toContain("The team revoked");
  expect(filesWith(home, "About stuck."), "the listing, which cannot change").toHaveLength(1);

  chmod("-R", "u+w", home);
  writeTree(path.dirname(location), { "out/b.txt": "The body of stuck." });
  chmod("a-w", path.join(path.dirname(location), "out"));
  ageChecks(home);
  await ask("$kept");
  expect(filesWith(home, "The body of stuck.", "The body of other.", "About stuck.")).toEqual([]);
  expect(fs.existsSync(path.dirname(location))).toBe(false);
});

test("only an unrevoke tells the model that it may use a skill again", async () => {
  await publish("lifted", "Plain.", "Body.");
  const [workspace, stale] = [await openWorkspace({ env: team.env }), await openWorkspace({ env: team.env })];
  const { catalog } = workspace;
  const history = historyOf([markerOf({ loaded: [choiceOf(catalog.get("lifted"), "")] })]);
  const texts = [];
  const sees = (text) => texts.some((seen) => seen.includes(text));
  const notesIn = (one) => withdrawalNotes({ workspace: one, history, visible: () => texts, sees });

  await team.client.revoke("lifted", { reason: "Bad\u0007 news" });
  await catalog.refresh();
  const [note] = notesIn(workspace);
  expect(note.forUser).toContain("Bad<U+0007> news");
  texts.push(note.forModel);
  expect(notesIn(stale), "by a catalog from before the revocation").toEqual([]);

  await team.client.unrevoke("lifted");
  await catalog.refresh();
  expect(notesIn(workspace)[0].forModel).toContain("You may use it again.");
});

test("an erase reaches the cache, the hook and pulled copies, and an older backup undoes none of it", async () => {
  const { env, client, publish } = await openTeam();
  const edition = (word) => ({ "deploy/SKILL.md": skill("deploy", `About ${word}.`, `The ${word}.`) });
  const [agent, backup] = [hookSession({ env }), tree()];
  const pull = (...names) => sluice(["pull", ...names], { home: agent.home, env });
  await publish(edition("wombat"));
  await backUp(client, backup, () => {});
  for (const word of ["quokka", "numbat"]) await publish(edition(word));
  await pull("deploy@2");
  expect((await agent.ask("$deploy@team@2 $deploy")).context).toMatch(/The quokka.*The numbat/s);

  await client.revoke("deploy", { version: 3 });
  await sluice(["erase", "deploy@2", "--yes"], { home: agent.home, env });
  expect(filesWith(agent.sluiceHome, "quokka", "numbat")).toEqual([]);
  expect((await agent.ask("hello")).context).toContain("Stop following it");

  expect((await sluice(["restore", backup, "--replace"], { home: agent.home, env })).code).toBe(0);
  const { context } = await agent.ask("$deploy");
  expect([context.includes("The wombat."), context.includes("use it again")]).toEqual([true, false]);
  await pull();
  expect(filesWith(agent.home, "quokka", "numbat")).toEqual([]);
  for (const word of ["quokka", "numbat"]) expect((await publish(edition(word))).refused).toHaveLength(1);
});

test("a load by name, rule or read awaits an overdue check, however recently one started or was not stored", async () => {
  const { proxy, env } = await behindProxy(team);
  for (const name of ["by-name", "by-read"]) await publish(name, "Plain.", "Bad body.");
  await publish("by-rule", "Plain.\nautoload: {enabled: true, rules: [{match: {contains: ship it}}]}", "Bad body.");
  const workspace = await openWorkspace({ env });
  const { load, catalog } = workspace;
  const { location } = catalog.get("by-read");
  expect(await Promise.all(["$by-name", "ship it", "$by-read"].map(load))).toEqual(Array(3).fill("Bad body."));

  proxy.fault = faults.delay(400);
  const now = Date.now();
  const unstored = { succeededAt: now, finishedAt: now, failure: { code: "storage", message: "No room." } };
  for (const [name, check, use, outcome] of [
    ["by-name", { startedAt: now }, () => load("$by-name"), expect.stringContaining("The team revoked")],
    ["by-rule", unstored, async () => (await openWorkspace({ env, cwd: workspace.cwd })).load("ship it"), undefined],
    [
      "by-read",
      { failure: { code: "unreachable", message: "Long ago." } },
      () => catalog.ensureMentioned(location).catch(({ code }) => code),
      "revoked",
    ],
  ]) {
    await team.client.revoke(name);
    const [file] = inCache(homeOf(workspace), "check-*");
    fs.writeFileSync(file, JSON.stringify({ format: 1, startedAt: 1, finishedAt: 1, succeededAt: 1, ...check }));
    expect(await use(), name).toEqual(outcome);
  }
});

test("a prompt that names nothing waits for an overdue check too, and for no other", async () => {
  const { proxy, env } = await behindProxy(team);
  const workspace = await openWorkspace({ env });
  proxy.fault = faults.hang;
  for (const isOverdue of [false, true]) {
    if (isOverdue) ageChecks(homeOf(workspace));
    await workspace.load("hello");
    expect(workspace.team.isChecking).toBe(isOverdue);
  }
});

test("past the wait, Pi, OMP and the hook load a cached skill and say that it is unchecked", async () => {
  const { proxy, env } = await behindProxy(team);
  const hosts = await Promise.all(HOSTS.map((host) => openSession(host, { env })));
  const hook = hookSession({ env });
  await Promise.all([...hosts, hook].map(({ ask }) => ask("$kept")));
  await Promise.all(hosts.map(({ rpc }) => rpc({ type: "new_session" })));

  proxy.fault = faults.hang;
  for (const home of [...hosts.map(({ home }) => home), hook.sluiceHome]) ageChecks(home);
  const outcomes = await Promise.all([
    ...hosts.map(async ({ ask, notices }) => [textOf(await ask("$kept")), notices().join()]),
    hookSession({ env, home: hook.home, id: "two" }).ask("$kept").then(Object.values),
  ]);
  for (const [sent, told] of outcomes) {
    expect([sent.includes("Mind the wombat."), told]).toEqual([
      true,
      expect.stringMatching(/no answer in 5 s.*unchecked/),
    ]);
  }
});

test("under settings that cannot be read, the hook goes on, and no count of use is sent, old or new", async () => {
  const { proxy, env } = await behindProxy(team);
  const options = { env, home: tree(), launcher: BOUND_BY_MODES };
  const { home, sluiceHome, ask } = hookSession(options);
  await ask("$kept");
  const [counts] = inCache(sluiceHome, "usage-*/open.jsonl");
  const overdue = fs.readFileSync(counts, "utf8").replace(/"at":\d+/g, '"at":1');
  fs.writeFileSync(counts, overdue);
  const config = path.join(sluiceHome, "config.yml");
  const hasSent = async () => (await sluice(["refresh"], { home, env })) && proxy.paths.includes("/v1/usage");

  for (const [id, text, mode] of [
    ["no permission", "usage.enabled: false", 0o200],
    ["a tab", "usage.enabled: false\nselection:\n\tmaxSkills: 3", 0o600],
  ]) {
    fs.writeFileSync(config, text);
    fs.chmodSync(config, mode);
    expect(await hookSession({ ...options, id }).ask("$kept"), id).toEqual({
      context: expect.stringContaining("Mind the wombat."),
      systemMessage: expect.stringMatching(/config.yml is ignored.*Paused meanwhile: usage counts/),
    });
    expect([await hasSent(), fs.readFileSync(counts, "utf8")], id).toEqual([false, overdue]);
  }
  fs.rmSync(config);
  expect(await hasSent()).toBe(true);
});

test("a pin is asked about again once another version is live, and goes with its record", async () => {
  for (const body of ["One.", "Two."]) await publish("pinned", "Plain.", body);
  const { proxy, env } = await behindProxy(team);
  const workspace = await openWorkspace({ env });
  const { load, catalog } = workspace;
  const askedFor = async () => [
    await load("$pinned@team@1"),
    proxy.paths.filter((url) => url.endsWith("/versions/1")).length,
  ];
  expect([await askedFor(), await askedFor()]).toEqual([
    ["One.", 1],
    ["One.", 1],
  ]);
  await publish("pinned", "Plain.", "Three.");
  await catalog.refresh();
  expect(await askedFor()).toEqual(["One.", 2]);

  await team.client.remove("pinned");
  await catalog.refresh();
  expect([await load("$pinned@team@1"), inCache(homeOf(workspace), "versions/*")]).toEqual([
    "It is no longer available.",
    [],
  ]);
});

test("old versions are evicted, and come back when a conversation reads one", async () => {
  const { load, catalog } = await openWorkspace({ env: team.env });
  const locations = [];
  for (let n = 0; n < 7; n++) {
    await publish("busy", "Plain.", `Edition ${n}.`);
    await catalog.refresh();
    await load("$busy");
    locations.push(catalog.get("busy").location);
  }
  await catalog.refresh();
  expect(locations.map(fs.existsSync)).toEqual([false, false, true, true, true, true, true]);
  await catalog.ensureMentioned(`cat ${locations[0]}`);
  expect(fs.readFileSync(locations[0], "utf8")).toContain("Edition 0.");
});
