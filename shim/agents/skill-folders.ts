// The folders where agents look for skills, and which of them a pull is about.

import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Agent } from "../../shared/agents.ts";
import { SluiceError } from "../../shared/errors.ts";
import { targetOf } from "../lib/files.ts";
import { lockPathOf } from "../manage/pull/lockfile.ts";
import { expandPath, type Invocation } from "../settings/places.ts";
import { Project } from "../settings/project.ts";
import { configFolderOf } from "./folders.ts";

export interface Destination {
  agent?: Agent;
  global?: boolean;
  dir?: string;
}

const hasLock = (folder: string): boolean => existsSync(lockPathOf(folder));

/** Pi, OMP and Codex all read `.agents/skills`. Claude Code reads only its own. */
const foldersIn = (root: string) => ({
  shared: join(root, ".agents", "skills"),
  claude: join(root, ".claude", "skills"),
});

/** The nearest folder that has been pulled into or is a repository's top. The home folder is nobody's project. */
export function projectOf(cwd: string): string {
  for (let at = cwd; at !== homedir() && at !== dirname(at); at = dirname(at)) {
    if (existsSync(join(at, ".git")) || Object.values(foldersIn(at)).some(hasLock)) return at;
  }
  return cwd;
}

/** With no agent or folder named, those that already have a lockfile, or else the one that most agents read. */
export function skillsFoldersOf(invocation: Invocation, { agent, global, dir }: Destination): string[] {
  if (dir !== undefined) return [expandPath(dir, invocation.cwd)];
  const { shared, claude } = global
    ? { ...foldersIn(homedir()), claude: join(configFolderOf("claude", invocation), "skills") }
    : foldersIn(projectOf(invocation.cwd));
  if (agent) return [agent === "claude" ? claude : shared];

  const inUse = [shared, claude].filter(hasLock);
  // One is often a link to the other.
  return new Set(inUse.map((folder) => realpathSync(folder))).size > 1 ? inUse : [inUse[0] ?? shared];
}

/** A repository can bring links, so a folder that the user did not name must be the project's, and its lockfile too. */
export function assertInProject(invocation: Invocation, { global, dir }: Destination, folder: string): void {
  const project = new Project({ ...invocation, cwd: projectOf(invocation.cwd) });
  if (global || dir !== undefined || !project.root) return;
  const path = [folder, lockPathOf(folder)].find((one) => !project.owns(one));
  if (!path) return;
  const fault = `${path} leads to ${targetOf(path)}, which is not among the project's own files.`;
  throw new SluiceError(
    "conflict",
    `${fault} Remove the link or, if it is your own, name the folder with --dir ${folder}.`,
  );
}
