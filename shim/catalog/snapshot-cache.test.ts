import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { archiveOf } from "../../test/support/archives.ts";
import { tree } from "../../test/support/scratch.ts";
import { SnapshotCache } from "./snapshot-cache.ts";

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
