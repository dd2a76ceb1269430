import fs from "node:fs";
import path from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { archiveOf } from "./support/archives.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { everyValue, snapshotsInBucket, sql } from "./support/storage.ts";
import { openTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const quietly = () => {};
const SECRET = "xylqz";
const leaky = (name) =>
  `---\nname: ${name}\ndescription: Uses ${SECRET}.\nexamples: [say ${SECRET}]\nmetadata:\n  tags: ${SECRET}\n---\nIt is ${SECRET}.`;

const holdsSecret = (folder) =>
  fs.readdirSync(folder, { recursive: true, withFileTypes: true }).some((entry) => {
    const bytes = entry.isFile() && fs.readFileSync(path.join(entry.parentPath, entry.name));
    return bytes && (entry.name.endsWith(".gz") ? gunzipSync(bytes) : bytes).includes(SECRET);
  });

test("erased files leave the Worker, machines and backups, and no restore or upload brings them back", async () => {
  const team = await openTeam();
  const run = (...args) => sluice(["erase", ...args], { home: tree(), env: team.env });
  const archive = await archiveOf({ "SKILL.md": leaky("deploy") });
  for (const text of [skill("deploy", "Safe.", "Safe."), leaky("deploy")])
    await team.publish({ "deploy/SKILL.md": text });
  await (await team.as("author", "contributor")).publish({ "idea/SKILL.md": leaky("idea") });
  const erased = [archive.snapshot, (await team.client.review(1)).snapshot];
  const machine = await openWorkspace({ env: team.env });
  expect(await machine.load("$deploy")).toContain(SECRET);
  const [older, reused] = [tree(), tree()];
  for (const folder of [older, reused]) await backUp(team.client, folder, quietly);
  await expect.poll(() => sql(team.data, "SELECT count(*) AS parts FROM index_parts").parts).toBe(1);

  expect(await run("deploy@2")).toMatchObject({ code: 2, stderr: expect.stringContaining("add --yes") });
  expect([everyValue(team.data).includes(SECRET), holdsSecret(reused)]).toEqual([true, true]);
  expect(await run("deploy@2", "--yes", "--reason", "A key")).toMatchObject({
    stderr: expect.stringContaining("Version 2 of deploy will be erased. Version 1 of deploy will be live"),
    stdout: "Erased version 2 of deploy. Version 1 of deploy is live.\n",
  });
  expect((await run("--review", "1", "--yes", "--json")).json()).toMatchObject({ reviews: [1] });

  async function expectGone({ client, data, publish }) {
    expect((await client.upload([archive])).snapshots[0].error.code).toBe("revoked");
    expect((await publish({ "deploy/SKILL.md": leaky("deploy") })).refused[0].message).toMatch(/erased version 2/);
    await expect(client.unrevoke("deploy", { version: 2 })).rejects.toThrow(/cannot be undone/);
    expect(everyValue(data)).not.toContain(SECRET);
    expect(snapshotsInBucket(data).map((id) => erased.includes(id))).toEqual([false]);
    expect((await client.versions("deploy")).versions[0]).toMatchObject({ version: 2, erased: true, revoked: "A key" });
    expect((await client.reviews()).reviews).toEqual([]);
    expect((await client.changesSince()).changes.get("deploy").version).toBe(1);
  }
  await expectGone(team);
  expect((await team.client.audit({ target: "deploy" })).entries[0]).toMatchObject({ action: "erase" });
  await machine.catalog.refresh();
  expect([await machine.load("$deploy"), holdsSecret(path.join(machine.cwd, "home/snapshots"))]).toEqual([
    "Safe.",
    false,
  ]);
  await backUp(team.client, reused, quietly);
  expect(holdsSecret(reused)).toBe(false);

  await restore(team.client, older, true, quietly);
  await expectGone(team);

  const fresh = await openTeam();
  await restore(fresh.client, path.join(reused, "backup.previous.json"), false, quietly);
  await expectGone(fresh);
});

test("the alarm finishes an erasure that was cut short, and deletes uploads that nothing came to name", async () => {
  const team = await openTeam();
  const [kept, cut, unused, recent] = await Promise.all(
    ["Kept.", "Cut.", "Unused.", "Recent."].map((text) => archiveOf({ "SKILL.md": text })),
  );
  // Two archives of one snapshot that arrive together are both stored, and only one is named.
  const twin = { ...cut, archive: gzipSync(gunzipSync(cut.archive), { level: 0 }) };
  await team.client.upload([kept, cut, twin, unused, recent]);
  await team.client.publish({
    base: 0,
    records: [kept, cut].map(({ snapshot }, at) => ({ name: `r${at}`, snapshot })),
  });
  expect(snapshotsInBucket(team.data)).toHaveLength(5);
  await team.stop();

  sql(team.data, `INSERT INTO erasures VALUES ('${cut.snapshot}', 'r1', 1, '', '2026-01-01T00:00:00.000Z', 'admin')`);
  sql(team.data, `UPDATE sweeps SET due = 0 WHERE snapshot <> '${recent.snapshot}'`);
  const { client } = await openTeam({ data: team.data });
  await client.head();
  await expect.poll(() => snapshotsInBucket(team.data).sort()).toEqual([kept.snapshot, recent.snapshot].sort());
  expect(everyValue(team.data)).not.toContain("Unused.");
  expect((await client.missing([unused.snapshot, kept.snapshot])).snapshots).toEqual([unused.snapshot]);
});
