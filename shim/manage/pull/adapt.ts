// A snapshot's files as they are written into a skills folder.
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { flatten } from "../../../shared/records/flat.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import { targetOf, withSlashes } from "../../lib/files.ts";
import { repositoriesOver } from "../../lib/git.ts";

/** A project's copy may be committed, so its paths start at the project's top and are the same on every machine. */
export function adapted(files: SnapshotFile[], name: string, skillsFolder: string): SnapshotFile[] {
  const agent = basename(skillsFolder) === "skills" ? basename(dirname(skillsFolder)) : "";
  const top = /^\.(?:agents|claude)$/.test(agent) ? dirname(dirname(skillsFolder)) : repositoriesOver(skillsFolder)[0];
  const isInProject = top !== undefined && top !== targetOf(homedir());
  const path = join(skillsFolder, name);
  const folder = withSlashes(isInProject ? relative(top, path) : path);
  return flatten(files, name, {
    folder,
    note: isInProject ? `Paths that start with ${folder} are from the project's top folder.` : undefined,
    keepsArguments: agent === ".claude",
  });
}
