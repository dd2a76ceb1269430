import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { writeUserFile } from "./files.ts";

test("a write to a user's file clears what a killed one left, and nothing else", () => {
  const [killed, running] = [spawnSync("true").pid, process.ppid].map((pid) => `.sluice-${pid}-${randomUUID()}.tmp`);
  const folder = tree({ [killed]: "half", [running]: "half", ".mine.tmp": "" });
  writeUserFile(join(folder, ".sluice.yml"), "whole");
  expect(fs.readdirSync(folder).sort()).toEqual([".mine.tmp", running, ".sluice.yml"]);
});
