import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { archiveOf } from "../../test/support/archives.ts";
import { tree } from "../../test/support/scratch.ts";
import { cachePathsIn, snapshotsIn, verifiedManifest, writeSnapshot } from "./snapshot-cache.ts";
import { CACHE_BOUND, removeTeamSnapshots, surplusIn, sweepSnapshots } from "./snapshot-sweep.ts";
import { SnapshotCache } from "./team/snapshots.ts";

test("a snapshot is fetched once, and again only when a file of it has been altered", async () => {
  const { snapshot, archive } = await archiveOf({ "SKILL.md": "Text", "notes/a.md": "Notes" });
  let downloads = 0;
  const cache = new SnapshotCache(tree(), async () => ++downloads && archive);
  const record = { name: "a", snapshot };
  const notes = path.join(cache.folderOf(record), "notes/a.md");

  await Promise.all([cache.ensure(record), cache.ensure(record)]);
  fs.writeFileSync(path.join(cache.folderOf(record), "made-by-a-script"), "");
  await cache.ensure(record);
  expect(downloads).toBe(1);

  fs.writeFileSync(notes, "Altered");
  await cache.ensure(record);
  expect([downloads, fs.readFileSync(notes, "utf8")]).toEqual([2, "Notes"]);
  expect(cache.mentionedIn(`cat '${notes}' | head`)).toEqual([record]);
});

test("nothing of an altered or escaping download is written", async () => {
  const wanted = await archiveOf({ "SKILL.md": "Text" });
  const altered = { ...wanted, archive: (await archiveOf({ "SKILL.md": "Other" })).archive };
  for (const { snapshot, archive } of [altered, await archiveOf({ "SKILL.md": "Text", "^^/^^/escaped": "x" })]) {
    const home = tree();
    const cache = new SnapshotCache(path.join(home, "snapshots"), async () => archive);
    await expect(cache.ensure({ name: "a", snapshot })).rejects.toThrow(/digest|inside the record's folder/);
    expect(fs.readdirSync(home)).toEqual([]);
  }
});

const file = (name) => ({ path: name, executable: false, bytes: Buffer.from(name) });
/** A file that does something while it is being written. */
const withEffect = (effect, reads = 0) => ({
  ...file("b"),
  get bytes() {
    if (++reads === 2) effect();
    return Buffer.from("b");
  },
});
const age = (target, ms) => fs.utimesSync(target, new Date(Date.now() - ms), new Date(Date.now() - ms));

test("a write that fails leaves nothing, and one that another session overtakes succeeds", () => {
  const root = tree();
  const folder = path.join(root, "a-0123456789ab");
  expect(() => writeSnapshot(folder, [file("a"), file("a/b")])).toThrow();
  expect(fs.readdirSync(root)).toEqual([]);

  writeSnapshot(folder, [file("a"), withEffect(() => writeSnapshot(folder, [file("a"), file("b")]))]);
  expect([verifiedManifest(folder).length, fs.readdirSync(root).length]).toEqual([2, 2]);
});

test("kill -9 during a write shows no folder, and what it leaves is swept", () => {
  const root = tree();
  const script = `import { writeSnapshot } from ${JSON.stringify(path.join(import.meta.dirname, "snapshot-cache.ts"))};
    const file = ${file}, withEffect = ${withEffect};
    writeSnapshot("a-0123456789ab", [file("a"), withEffect(() => process.kill(process.pid, "SIGKILL"))]);`;
  expect(spawnSync(process.execPath, ["--input-type=module", "-e", script], { cwd: root }).signal).toBe("SIGKILL");
  sweepSnapshots(root);
  const [scratch, ...others] = fs.readdirSync(root);
  expect([fs.existsSync(path.join(root, scratch, "new/a")), others]).toEqual([true, []]);
  age(path.join(root, scratch), 3_600_000);
  sweepSnapshots(root);
  expect(fs.readdirSync(root)).toEqual([]);
});

test("the least recently used go first, and never another source's latest or a stranger's file", () => {
  const id = "0123456789ab";
  const names = Array.from({ length: CACHE_BOUND.snapshots + 1 }, (_, n) => `n${n}-${id}`);
  const stale = [`old-${id}`, `page.${id}`, "page.ba9876543210", "notes"];
  const root = tree(Object.fromEntries([...names, ...stale].map((name) => [`${name}.json`, ""])));
  age(path.join(root, `${names[7]}.json`), 60_000);
  for (const [at, name] of stale.entries()) age(path.join(root, `${name}.json`), CACHE_BOUND.unusedMs * (2 + at));
  expect(surplusIn(root).map((folder) => path.basename(folder))).toEqual([names[7], stale[0], stale[2]]);
});

test("the team's folders and another source's are told apart, in a text and by a purge", () => {
  const [team, other] = ["a-b-0123456789ab", "a-b.0123456789ab"];
  const text = `cat snapshots/${team}/SKILL.md "C:\\\\snapshots\\\\${other}" snapshots/${team}c my_snapshots/${team}`;
  expect(cachePathsIn(text)).toMatchObject([
    { folder: team, name: "a-b", isTeam: true },
    { folder: other, name: "a-b", isTeam: false },
  ]);
  expect(snapshotsIn(text)).toEqual(["0123456789ab"]);

  const namesOf = (folder) => [`.${folder}.swap-abc123`, folder, `${folder}.json`];
  const root = tree(Object.fromEntries([team, other].flatMap(namesOf).map((name) => [name, ""])));
  removeTeamSnapshots(root, () => true);
  expect(fs.readdirSync(root).sort()).toEqual(namesOf(other));
});
