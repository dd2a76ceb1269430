// A private record is on a machine only for a login that may see it, and only for as long.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { complete } from "../shim/catalog/complete.ts";
import { Team } from "../shim/catalog/team/team.ts";
import { choiceOf, historyOf, markerOf } from "../shim/conversation/marker.ts";
import { noteOnRead } from "../shim/features/activation/direct-reads.ts";
import { readSkill } from "../shim/features/activation/read.ts";
import { searchSkills } from "../shim/features/selection/search.ts";
import { pull } from "../shim/manage/pull/pull.ts";
import { sluice } from "./support/cli.ts";
import { skill, writeTree } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { faults } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { filesWith } from "./support/shim.ts";
import { behindProxy, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const PRIVATE = { owner: "pay", private: true };
let team;
const publish = (name, description, body, options) =>
  team.publish({ [`${name}/SKILL.md`]: skill(name, description, body) }, options);
const member = (name) => team.as(name, "reader", { teams: ["pay"] });
const failureOf = (work) => work.then(String, ({ message }) => message);

beforeAll(async () => {
  team = await startTeam();
  await team.call("PUT", "/v1/teams/pay");
  await publish("open", "About wombat.", "Mind the wombat.");
  await publish("ledger", "About quokka.", "The first quokka.", PRIVATE);
  await publish("ledger", "About numbat.", "A numbat. ".repeat(1500));
});
afterAll(() => team.stop());

test("leaving the team takes every word of its records off the machine, and nothing else", async () => {
  await publish("retired", "Plain.", "Mind the bilby.");
  const { env } = await member("leaver");
  const agent = hookSession({ env });
  const { sluiceHome: home } = agent;
  const workspace = await openWorkspace({ env: { ...env, SLUICE_HOME: home } });
  const { catalog, load } = workspace;
  await load("$ledger@team@1 $open $retired");
  expect((await agent.ask("$ledger")).context).toContain("<sluice-too-long");
  const [ledger, retired] = [catalog.get("ledger"), catalog.get("retired")];
  const history = historyOf([markerOf({ advertised: [choiceOf(ledger, "")] })]);
  expect(filesWith(home, "quokka", "numbat").length).toBeGreaterThanOrEqual(6);

  await team.client.remove("retired");
  await team.client.removeMember("pay", "leaver");
  await catalog.refresh();
  expect(filesWith(home, "quokka", "numbat")).toEqual([]);
  expect(await failureOf(readSkill({ name: "ledger" }, workspace, history))).toContain("may not see it");
  expect(filesWith(home, "Mind the wombat.", "Mind the bilby.")).toHaveLength(2);
  await catalog.ensureMentioned(retired.location);
});

test("a record that becomes private leaves an outsider's machine, from beside another skill too", async () => {
  await team.publish({
    "user/SKILL.md": skill("user", "Plain.", "Read ../helper/SKILL.md first."),
    "helper/SKILL.md": skill("helper", "Plain.", "Mind the dingo."),
  });
  const { catalog, load, cwd } = await openWorkspace({ env: (await team.as("bystander", "reader")).env });
  await load("$user");
  expect(filesWith(cwd, "Mind the dingo.")).toHaveLength(2);
  await team.client.setOwnership("helper", PRIVATE);
  await catalog.refresh();
  expect([filesWith(cwd, "dingo"), await load("$user")]).toEqual([[], expect.stringContaining("first.")]);
});

test("two logins with one home share nothing private, offline too, and leave each other's cache alone", async () => {
  const [insider, outsider] = [await member("insider"), await team.as("outsider", "reader")];
  const { proxy, env } = await behindProxy(team, insider.token);
  const inside = await openWorkspace({ env });
  const as = (SLUICE_TOKEN) => openWorkspace({ cwd: inside.cwd, env: { ...env, SLUICE_TOKEN } });
  await inside.load("$ledger $open");
  const { location } = inside.catalog.get("ledger");

  async function expectNothingFor(workspace) {
    const { catalog, load } = workspace;
    expect([await load("$ledger"), complete(catalog, "$ledg")]).toEqual([undefined, []]);
    expect(await searchSkills({ query: "numbat", limit: 5 }, workspace)).toContain("No skill matches");
    expect(await failureOf(readSkill({ name: "ledger" }, workspace, historyOf([])))).toContain("No skill is at");
    expect(await failureOf(catalog.ensureMentioned(`cat ${location}`))).toContain("may not see it");
    expect((await noteOnRead(location, workspace)).forModel).toContain("Do not follow");
  }
  proxy.fault = faults.drop;
  await expectNothingFor(await as(outsider.token));
  proxy.fault = undefined;
  const [outside, refused] = [await as(outsider.token), await as("no such token")];
  await outside.catalog.refresh();
  await expectNothingFor(outside);
  expect(await noteOnRead("test/snapshots/button-0123456789ab/a.png", outside)).toBeUndefined();

  proxy.paths.length = 0;
  for (const { catalog } of [inside, outside, inside, outside]) await catalog.refresh();
  expect(proxy.paths.filter((url) => url.includes("since=0"))).toEqual([]);
  await refused.catalog.refresh();
  proxy.fault = faults.drop;
  expect([await inside.load("$ledger"), await outside.load("$open")]).toEqual([
    expect.stringContaining("A numbat."),
    "Mind the wombat.",
  ]);

  proxy.fault = undefined;
  const home = { home: inside.cwd, env: { SLUICE_HOME: path.join(inside.cwd, "home") } };
  expect((await sluice(["login", proxy.url, "--token", outsider.token], home)).code).toBe(0);
  expect(filesWith(inside.cwd, "numbat"), "after logging in as another").toEqual([]);
});

test("the first release's cache stays with the token that filled it, and is fetched whole once", async () => {
  const { proxy, env } = await behindProxy(team);
  const { cwd, load } = await openWorkspace({ env });
  await load("$ledger");
  const [folder] = fs.globSync(path.join(cwd, "home/cache/team-*"));
  const head = path.join(folder, "head.json");
  fs.writeFileSync(head, fs.readFileSync(head, "utf8").replace(/,"removed":\[\]/, ""));
  fs.renameSync(folder, folder.replace(/-\w+$/, ""));
  proxy.fault = faults.drop;
  const other = await openWorkspace({ cwd, env: { ...env, SLUICE_TOKEN: "another" } });
  expect(await other.load("$ledger")).toBeUndefined();
  const own = await openWorkspace({ cwd, env });
  expect(await own.load("$ledger")).toContain("A numbat.");

  proxy.fault = undefined;
  proxy.paths.length = 0;
  for (const _ of [1, 2]) await own.catalog.refresh();
  expect(proxy.paths.filter((url) => url.includes("since=0"))).toHaveLength(1);
});

test("a pull keeps a private skill out of git unless told, and drops a leaver's copy", async () => {
  const { client } = await member("puller");
  const [home, project, lifetime] = [tree(), tree(), new AbortController()];
  onTestFinished(() => lifetime.abort());
  execFileSync("git", ["init", "-q", project]);
  writeTree(project, { ".gitignore": "ignored/\n" });
  const login = new Team(client.login, home, lifetime.signal);
  const into = async (folder, options) => (await pull(login, home, path.join(project, folder), options)).skills;
  const skills = [{ name: "ledger" }];

  expect(await into("skills", { skills })).toMatchObject([
    { status: "refused", reason: expect.stringContaining("git would commit") },
  ]);
  expect(filesWith(project, "numbat")).toEqual([]);
  expect(await into("ignored", { skills })).toMatchObject([{ status: "added" }]);
  expect(await into("skills", { skills, allowPrivate: true })).toMatchObject([{ status: "added" }]);
  expect(await into("skills", {})).toMatchObject([{ status: "unchanged" }]);

  await team.client.removeMember("pay", "puller");
  expect(await into("skills", {})).toMatchObject([{ status: "removed" }]);
  expect(await into("ignored", { frozen: true })).toMatchObject([{ status: "refused" }]);
  expect(filesWith(project, "numbat")).toEqual([]);
  expect(filesWith(project, '"ledger"'), "the lockfiles, which members share").toHaveLength(2);
});
