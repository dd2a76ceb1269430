// Whole folders, replaced or removed so that nobody sees a part of one. No link is ever followed.

import { chmodSync, cpSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync, type Stats } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { rename } from "./files.ts";
import { attempt, tryEach } from "./leftovers.ts";

const SCRATCH = /^\.(?!\.\.?\.swap-)(.+)\.swap-\w{6}$/;

export const lstatOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

/** Emptying a folder, or moving it to another parent, takes the right to write to it. False for anything else. */
function openUp(path: string): boolean {
  const stats = lstatOf(path);
  if (!stats?.isDirectory()) return false;
  if ((stats.mode & 0o700) !== 0o700) chmodSync(path, stats.mode | 0o700);
  return true;
}

function openUpTree(folder: string): void {
  if (!openUp(folder)) return;
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) openUpTree(join(folder, entry.name));
}

/** Removes whatever is at `path`, read-only subfolders too. It is no error if nothing is. */
export function removeTree(path: string): void {
  // Another process may be removing it too. If something really is in the way, the removal says what.
  attempt(() => openUpTree(path));
  rmSync(path, { recursive: true, force: true });
}

const lent = new Set<string>();
// A program that has just been killed may still be writing there.
const removeScratch = (folder: string) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
const removeLent = () => tryEach(lent, removeScratch);

/** Lends `work` an empty temporary folder, which goes even if the process exits meanwhile. */
export async function withScratch<T>(purpose: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), `sluice-${purpose}-`));
  if (lent.add(folder).size === 1) process.on("exit", removeLent);
  return work(folder).finally(() => {
    if (lent.delete(folder) && lent.size === 0) process.off("exit", removeLent);
    removeScratch(folder);
  });
}

function scratchFor(path: string, aside: string): string {
  mkdirSync(aside, { recursive: true, mode: 0o700 });
  return mkdtempSync(join(aside, `.${basename(path)}.swap-`));
}

function moveAway(path: string, scratch: string): void {
  openUp(path);
  try {
    if (lstatOf(path)) rename(path, join(scratch, "old"));
  } catch (error) {
    // A container cannot rename a folder that came with its image.
    if ((error as NodeJS.ErrnoException).code !== "EXDEV") throw error;
    cpSync(path, join(scratch, "copying"), { recursive: true, verbatimSymlinks: true });
    rename(join(scratch, "copying"), join(scratch, "copied"));
    removeTree(path);
  }
}

function restoreMissing(from: string, to: string): void {
  const there = lstatOf(to);
  if (!there) rename(from, to);
  else if (there.isDirectory() && lstatOf(from)?.isDirectory())
    for (const name of readdirSync(from)) restoreMissing(join(from, name), join(to, name));
}

/** Undoes a swap that got half way, and removes its scratch folder. False if the old folder's place has been taken. */
function cleanUp(scratch: string, path: string): boolean {
  const has = (name: string) => lstatOf(join(scratch, name));
  if (has("new") && has("copied")?.isDirectory()) restoreMissing(join(scratch, "copied"), path);
  if (has("new") && has("old")) {
    if (lstatOf(path)) return false;
    rename(join(scratch, "old"), path);
  }
  removeTree(scratch);
  return true;
}

/**
 * `build` fills an empty folder, hidden in `aside` on the same file system, which then takes the place of `path`.
 * If it throws, nothing has changed. No portable call exchanges two folders, so `path` is absent between two renames;
 * `recoverFolders` undoes a kill there.
 * @example replaceFolder(folder, (fresh) => writeFileSync(join(fresh, "SKILL.md"), text));
 */
export function replaceFolder(path: string, build: (fresh: string) => void, aside = dirname(path)): void {
  const scratch = scratchFor(path, aside);
  const fresh = join(scratch, "new");
  try {
    mkdirSync(fresh);
    build(fresh);
    moveAway(path, scratch);
    rename(fresh, path);
  } finally {
    cleanUp(scratch, path);
  }
}

/** Like `removeTree`, but the folder leaves its place in one step. */
export function discardFolder(path: string, aside = dirname(path)): void {
  const scratch = scratchFor(path, aside);
  try {
    moveAway(path, scratch);
  } finally {
    removeTree(scratch);
  }
}

/**
 * Cleans up after processes that were killed while changing folders of `parent`. No other may be at work there.
 * Returns the old folders that it could not put back, because something else has taken their place.
 */
export function recoverFolders(parent: string, aside = parent): string[] {
  if (!lstatOf(aside)) return [];
  return readdirSync(aside, { withFileTypes: true }).flatMap((entry) => {
    const name = entry.isDirectory() && SCRATCH.exec(entry.name)?.[1];
    const scratch = join(aside, entry.name);
    return !name || cleanUp(scratch, join(parent, name)) ? [] : join(scratch, "old");
  });
}
