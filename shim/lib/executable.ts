import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stampAt } from "./files.ts";
import { gitFor, repositoriesOver } from "./git.ts";
import { outputSync } from "./process.ts";
import { isWindows } from "./windows.ts";

const ENTRY = /^(\d+) [^\t]*\t(.*)$/s;

let index: { key: string; modes: Map<string, string> } | undefined;

/** By path, the mode of each file that a repository tracks. */
function modesIn(cwd: string): Map<string, string> {
  const key = `${cwd} ${stampAt(join(cwd, ".git", "index"))}`;
  if (index?.key !== key) {
    const { args, env } = gitFor(cwd);
    const listing = outputSync(["git", ...args, "ls-files", "--stage", "-z"], { cwd, env, timeoutMs: 30_000 });
    const entries = listing.split("\0").flatMap((line) => {
      const [, mode, path] = ENTRY.exec(line) ?? [];
      return mode && path ? [[join(cwd, path), mode] as const] : [];
    });
    index = { key, modes: new Map(entries) };
  }
  return index.modes;
}

/** Windows has no such bit. There git's record of it counts, and for a file that git does not track, a `#!` line. */
export function isExecutable(file: string, mode: number): boolean {
  if (!isWindows()) return (mode & 0o100) !== 0;
  const [repository] = repositoriesOver(dirname(file));
  const tracked = repository && modesIn(repository).get(file);
  return tracked ? tracked === "100755" : readFileSync(file).toString("latin1", 0, 2) === "#!";
}
