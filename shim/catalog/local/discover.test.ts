import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { skill, writeTree } from "../../../test/support/files.ts";
import { tree } from "../../../test/support/scratch.ts";
import { discover } from "./discover.ts";
import { inFolders } from "./finders.ts";
import { LocalSource } from "./source.ts";

const FILES = {
  "plain/SKILL.md": "",
  "plain/scripts/run.sh": "",
  "holder/SKILL.md": "",
  "holder/more/notes.md": "",
  "codex/SKILL.md": "",
  "codex/agents/other.txt": "",
  "lower/skill.md": "",
};

/** A scan that knows the leaves of the one before. `listed` has the items that it looked at. */
function scanAfter(root, before) {
  const stamps = new Map(before?.found.map(({ entryPath, leafStamp }) => [entryPath, leafStamp]));
  const listed = [];
  const screen = (item) => void listed.push(path.relative(root, item.path));
  return { ...discover(root, { screen, leaves: (entry) => stamps.get(entry) }), listed };
}

test("a second scan does not list a skill's folder that has nothing more to find", () => {
  const root = tree(FILES);
  const first = scanAfter(root);
  const second = scanAfter(root, first);
  expect(second.found).toEqual(first.found);
  expect(first.listed.filter((one) => !second.listed.includes(one))).toEqual(["plain/SKILL.md", "plain/scripts"]);
});

test.each([
  ["a skill inside a leaf", (root) => writeTree(root, { "plain/inner/SKILL.md": "" })],
  ["a skill deeper inside another", (root) => writeTree(root, { "holder/more/SKILL.md": "" })],
  ["a side file", (root) => writeTree(root, { "plain/agents/openai.yaml": "" })],
  ["a deleted entry file", (root) => fs.rmSync(path.join(root, "plain/SKILL.md"))],
  ["another kind", (root) => fs.renameSync(path.join(root, "plain/SKILL.md"), path.join(root, "plain/ROUTER.md"))],
])("it finds %s as a first scan would", (_, change) => {
  const root = tree(FILES);
  // So that the change cannot fall in the same tick of the file system's clock.
  fs.utimesSync(path.join(root, "plain"), 1, 1);
  const first = scanAfter(root);
  change(root);
  const { found } = scanAfter(root, first);
  expect(found).toEqual(scanAfter(root).found);
  expect(found).not.toEqual(first.found);
});

test("a refresh lists every folder, whatever its time says", async () => {
  const root = tree({ "plain/SKILL.md": skill("plain") });
  const isSkipped = [];
  function find(guard, leaves) {
    isSkipped.push(leaves(path.join(root, "plain/SKILL.md")) !== undefined);
    return inFolders([root]).find(guard, leaves);
  }
  const finder = { origin: root, find };
  const source = new LocalSource({ id: "local", finder, home: tree(), signal: new AbortController().signal });
  for (const scan of ["prepare", "revalidate", "refresh", "revalidate"]) await source[scan]();
  expect(isSkipped).toEqual([false, true, false, true]);
});
