import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { archiveOf } from "./support/archives.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { openTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const quietly = () => {};
const deploy = (body) => ({ "deploy/SKILL.md": skill("deploy", "Zebra stripes.", body) });

test("a backup moves records, history, reviews, revocations, Views, links, tokens, usage and the log", async () => {
  const [from, to] = [await openTeam(), await openTeam()];
  for (const body of ["One.", "Two.", "Three."])
    await from.publish({ ...deploy(body), "gone/SKILL.md": skill("gone") });
  await from.client.revoke("deploy", { version: 3, reason: "Bad." });
  await from.client.remove("gone");
  await from.client.saveView("ops", { tags: [], names: ["dep*"], isDefault: true });
  const link = await from.client.share("ops");
  const author = await from.as("author", "contributor");
  await author.publish(deploy("Proposed."));
  await from.client.reportUsage({ id: "a", counts: [{ name: "deploy", version: 2, offered: 1, loaded: 2, named: 3 }] });
  // More rows than one page holds.
  for (let n = 0; n < 3; n++) {
    const archive = await archiveOf({ "SKILL.md": `Nameless ${n}` });
    await from.client.upload([archive]);
    await from.client.publish({
      base: 0,
      records: Array.from({ length: 400 }, (_, at) => ({ name: `n-${n}-${at}`, snapshot: archive.snapshot })),
    });
  }

  const folder = path.join(tree(), "backup");
  const run = async (team, command) =>
    (await sluice([command, folder, "--json"], { home: tree(), env: team.env })).json();
  expect(await run(from, "backup")).toMatchObject({ records: 1201, versions: 1204, snapshots: 8, transferred: 8 });
  expect(await backUp(from.client, folder, quietly)).toMatchObject({ transferred: 0 });
  expect(fs.readFileSync(path.join(folder, "backup.json"), "utf8")).not.toContain(author.token);
  expect(await run(to, "restore")).toMatchObject({ records: 1201 });

  const stateOf = async ({ client, call }) => {
    const { changes, policy } = await client.changesSince();
    return Promise.all([
      changes,
      policy,
      client.versions("deploy"),
      client.review(1),
      client.usage(),
      client.listTokens(),
      client.audit({ target: "deploy" }),
      call("GET", `${link.path}/.well-known/agent-skills/index.json`).then(({ json }) => json),
      call("POST", "/v1/decisions", { token: author.token, body: { task: "zebra stripes" } }).then(({ json }) => json),
    ]);
  };
  expect(await stateOf(to)).toEqual(await stateOf(from));
});

test("going back to an older backup needs --replace, is all or nothing, and reaches a machine that is ahead", async () => {
  const team = await openTeam();
  const leaver = await team.as("leaver", "reader");
  await team.publish(deploy("Old."));
  const folder = tree();
  await backUp(team.client, folder, quietly);
  await team.publish({ ...deploy("New."), "later/SKILL.md": skill("later") });
  await team.client.revokeToken("leaver");
  const { catalog, load } = await openWorkspace({ env: team.env });
  expect(await load("$deploy")).toBe("New.");

  await expect(restore(team.client, folder, false, quietly)).rejects.toThrow(/--replace/);
  const manifest = fs.readFileSync(path.join(folder, "backup.json"), "utf8");
  const damaged = tree({ "backup.json": manifest.replace('"role":"reader"', '"role":"owner"') });
  await expect(restore(team.client, damaged, true, quietly)).rejects.toThrow(/damaged at `tokens\[0\].role`/);
  const bare = tree({ "backup.json": manifest });
  await expect(restore((await openTeam()).client, bare, true, quietly)).rejects.toThrow(/tar.gz cannot be used/);
  await expect(backUp(team.client, tree({ "notes.md": "Mine" }), quietly)).rejects.toThrow(/something else/);
  expect((await team.client.versions("deploy")).versions).toHaveLength(2);

  await restore(team.client, folder, true, quietly);
  await team.publish({ "a/SKILL.md": skill("a"), "b/SKILL.md": skill("b"), "c/SKILL.md": skill("c") });
  await catalog.refresh();
  expect([await load("$deploy"), await load("$later")]).toEqual(["Old.", undefined]);
  await expect(leaver.client.whoami()).rejects.toThrow(/revoked/);
  expect((await team.client.audit({ target: "deploy" })).entries).toHaveLength(2);
});

test("what either side has revoked stays revoked, and a token that loses its name is reported", async () => {
  const [from, to] = [await openTeam(), await openTeam()];
  await from.publish({ ...deploy("Good."), "banned/SKILL.md": skill("banned") });
  await from.publish(deploy("Bad."));
  const [leaver] = [await from.as("leaver", "admin"), await from.token("ci"), await to.token("ci")];
  const folder = tree();
  await backUp(from.client, folder, quietly);
  expect((await restore(to.client, folder, false, quietly)).problems).toEqual([expect.stringContaining('token "ci"')]);

  await to.client.revoke("banned");
  await to.client.revoke("deploy", { version: 2 });
  await from.client.revokeToken("leaver");
  await backUp(from.client, folder, quietly);
  expect((await restore(to.client, folder, true, quietly)).problems).toHaveLength(3);
  expect([...(await to.client.changesSince()).changes].map(([name, record]) => [name, record?.version]).sort()).toEqual(
    [
      ["banned", undefined],
      ["deploy", 1],
    ],
  );
  expect((await to.call("GET", "/v1/whoami", { token: leaver.token })).status).toBe(401);
});

test("a submission that was approved and then revoked does not come back as waiting", async () => {
  const team = await openTeam();
  await (await team.as("author", "contributor")).publish(deploy("Leaky."));
  const folder = tree();
  await backUp(team.client, folder, quietly);
  await team.client.decide({ ids: [1], verdict: "approve" });
  await team.client.revoke("deploy", { version: 1 });
  expect((await restore(team.client, folder, true, quietly)).problems).toEqual([
    expect.stringContaining("is rejected"),
  ]);
  expect((await team.client.review(1)).state).toBe("rejected");
});

test("a restore keeps the revocations of what it drops, ends the links to it, and frees no number", async () => {
  const team = await openTeam();
  const author = await team.as("author", "contributor");
  await team.publish(deploy("One."));
  const folder = tree();
  await backUp(team.client, folder, quietly);
  await team.publish({ ...deploy("Two."), "later/SKILL.md": skill("later") });
  await team.client.revoke("deploy", { version: 2, reason: "Bad." });
  await team.client.revoke("later");
  await author.publish(deploy("Proposed."));
  const share = () => team.client.saveView("ops", { tags: [], names: ["*"] });
  const link = await share().then(() => team.client.share("ops"));
  const { revocations } = (await team.client.changesSince()).policy;

  expect((await restore(team.client, folder, true, quietly)).problems).toHaveLength(3);
  await share();
  expect((await team.call("GET", `${link.path}/.well-known/agent-skills/index.json`)).status).toBe(404);

  await backUp(team.client, folder, quietly);
  const fresh = await openTeam();
  await restore(fresh.client, folder, false, quietly);
  for (const { client, publish, as } of [team, fresh]) {
    expect((await client.changesSince()).policy).toMatchObject({ revocations, unrevoked: [] });
    expect((await publish({ ...deploy("Two."), "later/SKILL.md": skill("later", "New.") })).refused).toHaveLength(2);
    expect((await publish(deploy("Three."))).changed).toMatchObject([{ version: 3 }]);
    await expect(client.recordAt("deploy", 2)).rejects.toThrow(/lacks version 2/);
    expect((await (await as("other", "contributor")).publish(deploy("Four."))).pending).toMatchObject([{ review: 2 }]);
    await client.unrevoke("later");
  }
});

test("a folder keeps to one catalog, and a backup that fails, is killed or comes later loses nothing", async () => {
  const [team, empty] = [await openTeam(), await openTeam()];
  const [folder, first] = [tree(), tree()];
  const manifest = () => fs.readFileSync(path.join(folder, "backup.json"), "utf8");
  await team.publish(deploy("One."));
  await Promise.all([folder, folder, first].map((one) => backUp(team.client, one, quietly)));
  const before = manifest();
  await expect(backUp(empty.client, folder, quietly)).rejects.toThrow(/backup of another catalog/);

  await team.publish({ ...deploy("Two."), "deploy/noise.bin": randomBytes(200_000) });
  const options = { env: { ...team.env, PATH: process.env.PATH, HOME: tree() } };
  const command = ["-c", 'ulimit -f 64; exec "$@"', "sh", process.execPath, SLUICE, "backup", folder];
  await expect(promisify(execFile)("sh", command, options)).rejects.toThrow(/free some disk space/);
  expect(manifest()).toBe(before);

  // What a kill leaves: its lock, and part of an archive.
  fs.mkdirSync(path.join(folder, ".backup.lock"));
  fs.utimesSync(path.join(folder, ".backup.lock"), 0, 0);
  fs.writeFileSync(path.join(folder, "snapshots/.part.tmp"), "Half");
  await backUp(team.client, folder, quietly);
  expect(fs.readdirSync(path.join(folder, "snapshots"))).toHaveLength(2);
  expect(fs.readFileSync(path.join(folder, "backup.previous.json"), "utf8")).toBe(before);

  await restore(team.client, first, true, quietly);
  for (const body of ["Three.", "Four."])
    await team.publish(deploy(body)).then(() => backUp(team.client, folder, quietly));
  const [kept] = fs.globSync(path.join(folder, "backup.until-*.json"));
  await restore(empty.client, kept, false, quietly);
  expect((await empty.client.versions("deploy")).versions.map(({ version }) => version)).toEqual([2, 1]);
  expect((await empty.publish(deploy("Five."))).changed).toMatchObject([{ version: 5 }]);
});
