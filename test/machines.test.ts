import { hostname } from "node:os";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MACHINES_PER_ACCOUNT } from "../shared/api/machines.ts";
import { Team } from "../shim/catalog/team/team.ts";
import { readManifest } from "../shim/lib/package.ts";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { sluice } from "./support/cli.ts";
import { openConsole } from "./support/console.ts";
import { skill } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";

let team;
const lifetime = new AbortController();
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => {
  lifetime.abort();
  return team.stop();
});

const publish = (name, body) => team.publish({ [`${name}/SKILL.md`]: skill(name, "Does a thing.", body) });
const machineOf = ({ client }, agent = "pi", home = tree()) =>
  new Team(client.login, home, lifetime.signal, { agent }).source;
const of = async (account, query) =>
  (await team.client.machines(query)).machines.filter((one) => one.account === account);
const uptake = async (account, query) => (await of(account, query))[0].uptake;
const check = ({ token }, header) =>
  team.call("GET", "/v1/records?since=0", { token, headers: header && { "Sluice-Machine": header } });
const report = (id, more) =>
  JSON.stringify({ id: String(id).padStart(16, "0"), os: "linux", agent: "pi", release: "1.0.0", ...more });

test("a machine is one row with each agent's release, which an unchanged check leaves alone", async () => {
  const [ana, home] = [await team.as("ana", "reader"), tree()];
  const pi = machineOf(ana, "pi", `${home}/.sluice`);
  await hookSession({ agent: "codex", home, env: ana.env }).ask("hello");
  await pi.refresh();
  const [machine, ...others] = await of("ana");
  const { version: release } = readManifest();
  expect(others).toEqual([]);
  expect(machine.agents).toEqual(["pi", "codex"].map((name) => ({ name, release })));
  expect(JSON.stringify(machine)).not.toContain(hostname());

  await pi.refresh();
  await publish("other", "One.");
  await pi.refresh();
  await pi.refresh();
  await ana.client.changesSince();
  expect(await of("ana")).toEqual([machine]);
});

test("a change is taken only once the machine says that it holds it", async () => {
  const [bo, home] = [await team.as("bo", "reader"), tree()];
  const machine = machineOf(bo, "pi", home);
  for (const body of ["One.", "Two."]) await publish("deploy", body);
  await machine.refresh();
  await expect(team.client.machines({ name: "deploy" })).rejects.toThrow("no rollback or revocation");

  const admin = { home: tree(), env: team.env };
  expect((await sluice(["rollback", "deploy"], admin)).stderr).toContain("`sluice machines deploy@3`");
  const rollback = { name: "deploy", version: 3 };
  expect(await uptake("bo", rollback)).toBe("behind");
  await machine.refresh();
  expect(await uptake("bo", rollback)).toBe("sent");
  await publish("other", "Two.");
  await machine.refresh();
  expect(await uptake("bo", rollback)).toBe("taken");

  await team.client.revoke("deploy", { version: 2 });
  expect([await uptake("bo", rollback), await uptake("bo", { name: "deploy" })]).toEqual(["taken", "behind"]);
  const { stdout } = await sluice(["machines", "deploy@2"], admin);
  expect(stdout).toMatch(/^bo .* not yet +pi \(Sluice \d/m);
  expect(stdout).toContain("0 of the 2 machines that you may see confirmed the revocation of deploy version 2.");

  const open = await openConsole(team, ADMIN);
  expect((await open("/records/deploy/history")).html).toContain("/console/machines?name=deploy&amp;version=2");
  expect((await open("/machines?name=deploy&version=3")).text).toMatch(/bo linux.*?taken/);
});

test("a listing of another catalog, epoch or a revision to come confirms nothing", async () => {
  const cy = await team.as("cy", "reader");
  const head = await cy.client.head();
  for (const wrong of [{ catalog: "other" }, { era: "other" }, { revision: head.revision + 1 }, { revision: 1 }]) {
    await check(cy, report(1, { holds: head }));
    expect(await uptake("cy")).toBe("taken");
    await check(cy, report(1, { holds: { ...head, ...wrong } }));
    expect(await uptake("cy")).toBe("sent");
  }
});

test("after a restore, every machine has to confirm again", async () => {
  const machine = machineOf(await team.as("di", "reader"));
  await machine.refresh();
  await machine.refresh();
  const folder = tree();
  await backUp(team.client, folder, () => {});
  expect(await uptake("di")).toBe("taken");
  await restore(team.client, folder, true, () => {});
  for (const expected of ["behind", "sent", "taken"]) {
    expect(await uptake("di")).toBe(expected);
    await machine.refresh();
  }
});

test("a client without the header is an older release, until its cache is upgraded", async () => {
  const ed = await team.as("ed", "reader");
  await check(ed);
  await check(ed, report(1));
  expect(await of("ed")).toMatchObject([{ uptake: "sent" }, { id: null, uptake: "unknown" }]);
  await check(ed, report(2, { isUpgraded: true }));
  expect((await of("ed")).map(({ id }) => Number(id)).sort()).toEqual([1, 2]);
});

test("a bad header is passed over, and one account makes only so many rows", async () => {
  const flo = await team.as("flo", "reader");
  for (const header of ["{", "[]", report("x"), report(1, { agent: "<b>" }), report(1, { release: "1".repeat(99) })])
    expect((await check(flo, header)).status).toBe(200);
  expect(await of("flo")).toEqual([]);
  for (let id = 0; id < MACHINES_PER_ACCOUNT + 2; id++) await check(flo, report(id));
  expect(await of("flo")).toHaveLength(MACHINES_PER_ACCOUNT);
  expect((await team.client.machines()).crowded).toEqual(["flo"]);
});

test("a maintainer sees their teams' machines, anyone else their own, and nobody an offboarded person's", async () => {
  const lead = await team.as("lead", "maintainer", { teams: ["web"] });
  const [gus, hal] = [await team.as("gus", "reader", { teams: ["web"] }), await team.as("hal", "reader")];
  for (const one of [lead, gus, hal]) await check(one, report(1));
  const seenBy = async ({ client }) => (await client.machines()).machines.map(({ account }) => account);
  expect([await seenBy(lead), await seenBy(gus)]).toEqual([["gus", "lead"], ["gus"]]);
  await team.client.offboard("gus");
  await team.as("gus", "reader", { teams: ["web"] });
  expect([await seenBy(lead), await of("gus")]).toEqual([["lead"], []]);
});
