// Gemini CLI reads only within its workspace, and puts the tree of each folder there in its prompt. It leaves out
// what is under a `dist`, and follows links. So it gets a folder of its own, and the snapshots move there behind a link.
import { existsSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { snapshotRootOf } from "../../../catalog/snapshot-cache.ts";
import { GEMINI_FOLDER, movedSnapshotsOf } from "../../../catalog/snapshot-link.ts";
import { targetOf, writeAtomic } from "../../../lib/files.ts";
import { lstatOf, removeTree } from "../../../lib/folders.ts";
import type { Step } from "../../setup/edit.ts";

/** Given a path that the project lacks, `replace` looks through this many folders for it, which no policy sees. */
const SEARCHED_FOLDERS = 50;

function moveIn(home: string): void {
  const [root, moved] = [snapshotRootOf(home), movedSnapshotsOf(home)];
  for (let count = 0; count < SEARCHED_FOLDERS; count++)
    mkdirSync(join(dirname(moved), String(count)), { recursive: true, mode: 0o700 });
  // Keeps skills out of a search of the project.
  writeAtomic(join(home, GEMINI_FOLDER, ".ignore"), "/dist\n");
  removeTree(moved);
  if (lstatOf(root)?.isDirectory()) renameSync(root, moved);
  mkdirSync(moved, { recursive: true, mode: 0o700 });
  if (!lstatOf(root)) symlinkSync(moved, root, "junction");
}

function moveOut(home: string): void {
  const [root, moved] = [snapshotRootOf(home), movedSnapshotsOf(home)];
  if (lstatOf(root)?.isSymbolicLink()) {
    removeTree(root);
    if (existsSync(moved)) renameSync(moved, root);
  }
  removeTree(join(home, GEMINI_FOLDER));
}

/** The folder to include in the workspace, and what has to be done to it. */
export function editFolder(home: string, remove: boolean): { included: string; steps: Step[] } {
  const [root, path] = [snapshotRootOf(home), join(home, GEMINI_FOLDER)];
  const isLink = lstatOf(root)?.isSymbolicLink();
  // The user has put the snapshots somewhere else.
  if (isLink && targetOf(root) !== targetOf(movedSnapshotsOf(home))) return { included: root, steps: [] };
  const isDone = remove ? !isLink && !existsSync(path) : isLink && existsSync(root);
  return { included: path, steps: isDone ? [] : [{ path, run: () => (remove ? moveOut(home) : moveIn(home)) }] };
}
