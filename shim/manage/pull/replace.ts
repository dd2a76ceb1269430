// Replaces one skill's folder in one step, and takes the user's own files along. No link is ever followed.

import {
  chmodSync,
  constants,
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import { folderAt, itemsIn } from "../../catalog/local/walk.ts";
import { discardFolder, lstatOf, replaceFolder } from "../../lib/folders.ts";
import { attempt } from "../../lib/leftovers.ts";
import type { Copy } from "./copy.ts";

/** What the folder has besides `paths`, parents first. An empty folder counts only within the likes of `.git`. */
function othersIn(copy: Copy, prefix = "", isLeftOut = false): string[] {
  const folder = join(copy.folder, prefix);
  const listed = new Set(isLeftOut ? [] : itemsIn(folderAt(folder)).map(({ name }) => name));
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = prefix + entry.name;
    if (!entry.isDirectory()) return copy.paths.has(path) ? [] : path;
    const within = othersIn(copy, `${path}/`, !listed.has(entry.name));
    return within.length > 0 || !listed.has(entry.name) ? [path, ...within] : [];
  });
}

/** The original stays where it is until the whole folder goes. A hard link takes no room, however large the file. */
function carry(from: string, to: string): void {
  const stats = lstatSync(from);
  if (stats.isSymbolicLink()) {
    symlinkSync(readlinkSync(from), to);
  } else if (stats.isDirectory()) {
    if (!lstatOf(to)?.isDirectory()) mkdirSync(to);
    chmodSync(to, stats.mode | 0o700);
  } else if (attempt(() => linkSync(from, to)).length > 0) {
    // Not every file system has hard links.
    copyFileSync(from, to, constants.COPYFILE_EXCL);
  }
}

/** Puts `files` in the place of the copy's `paths`. A folder that would be empty goes. */
export function replaceCopy(copy: Copy, files: readonly SnapshotFile[], staging: string): void {
  const { folder } = copy;
  const others = lstatOf(folder)?.isDirectory() ? othersIn(copy) : [];
  function build(fresh: string): void {
    for (const { path, bytes, executable } of files) {
      // The user's umask decides who may read these, as it does for the rest of a project.
      mkdirSync(dirname(join(fresh, path)), { recursive: true });
      writeFileSync(join(fresh, path), bytes, { mode: executable ? 0o777 : 0o666 });
    }
    if (others.length > 0) for (const path of ["", ...others]) carry(join(folder, path), join(fresh, path));
  }
  if (files.length + others.length > 0) replaceFolder(folder, build, staging);
  else discardFolder(folder, staging);
}
