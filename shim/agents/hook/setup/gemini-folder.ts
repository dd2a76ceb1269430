// Gemini CLI reads only within its workspace, and puts the tree of each folder there in its prompt. It leaves out
// what is under a `dist`, and follows links. So it gets a folder of its own, and the snapshots move there behind a link.
// It does not start without that folder, which is therefore not in Sluice's home, where the user may delete it.
import { cpSync, existsSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { snapshotRootOf } from "../../../catalog/snapshot-cache.ts";
import { GEMINI_FOLDER, movedSnapshotsOf } from "../../../catalog/snapshot-link.ts";
import { targetOf, writeAtomic } from "../../../lib/files.ts";
import { lstatOf, removeTree } from "../../../lib/folders.ts";
import type { Job, Step } from "../../setup/edit.ts";

/** Given a path that the project lacks, `replace` looks through this many folders for it, which no policy sees. */
const SEARCHED_FOLDERS = 50;

/** No rename, since the two may be on different disks. */
function copy(from: string, to: string): void {
  if (lstatOf(from)?.isDirectory())
    cpSync(from, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
}

function moveIn({ home, folder }: Job): void {
  const [root, moved, link] = [snapshotRootOf(home), movedSnapshotsOf(folder), join(home, GEMINI_FOLDER)];
  for (let count = 0; count < SEARCHED_FOLDERS; count++)
    mkdirSync(join(dirname(moved), String(count)), { recursive: true, mode: 0o700 });
  // Keeps skills out of a search of the project.
  writeAtomic(join(folder, GEMINI_FOLDER, ".ignore"), "/dist\n");
  removeTree(moved);
  copy(root, moved);
  mkdirSync(moved, { recursive: true, mode: 0o700 });
  mkdirSync(home, { recursive: true, mode: 0o700 });
  for (const path of [root, link]) removeTree(path);
  symlinkSync(join(folder, GEMINI_FOLDER), link, "junction");
  symlinkSync(movedSnapshotsOf(home), root, "junction");
}

function moveOut({ home, folder }: Job): void {
  const root = snapshotRootOf(home);
  if (lstatOf(root)?.isSymbolicLink()) {
    removeTree(root);
    copy(movedSnapshotsOf(folder), root);
  }
  for (const parent of [home, folder]) removeTree(join(parent, GEMINI_FOLDER));
}

/** The folder to include in the workspace, and what has to be done to it. */
export function editFolder(job: Job): { included: string; steps: Step[] } {
  const { home, folder, remove } = job;
  const [root, path] = [snapshotRootOf(home), join(folder, GEMINI_FOLDER)];
  const isLink = lstatOf(root)?.isSymbolicLink();
  // The user has put the snapshots somewhere else.
  if (isLink && readlinkSync(root) !== movedSnapshotsOf(home)) return { included: root, steps: [] };
  const isMoved = existsSync(root) && targetOf(root) === targetOf(movedSnapshotsOf(folder));
  const isDone = remove ? !isLink && !existsSync(path) : isMoved;
  return { included: path, steps: isDone ? [] : [{ path, run: () => (remove ? moveOut(job) : moveIn(job)) }] };
}
