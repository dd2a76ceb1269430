import { readFileSync, statSync } from "node:fs";
import { SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { assertSafePaths, assertWithinLimits, type SnapshotFile } from "../../../shared/records/snapshot.ts";
import { type Item, itemsIn } from "./walk.ts";

export interface FolderContent {
  files: SnapshotFile[];
  /** Links and special files that were passed over, each with its reason. */
  skipped: string[];
}

/** Links can multiply folders without adding a file, so folders have a limit of their own. */
const MAX_FOLDERS = 4 * LIMITS.snapshotFiles;

/** Reads a record's folder as a snapshot. One past the limits is refused by its sizes, before any file is read. */
export function readFolder(top: Item, boundary?: string): FolderContent {
  const listed: { path: string; real: string; executable: boolean }[] = [];
  const skipped: string[] = [];
  let bytes = 0;
  let folders = 0;

  function list(folder: Item, prefix: string, above: string[]): void {
    if (++folders > MAX_FOLDERS) throw new SluiceError("too_large", `The record holds over ${MAX_FOLDERS} folders.`);
    for (const item of itemsIn(folder, boundary)) {
      // macOS can spell an accent in two ways, and the id must not depend on which.
      const path = prefix + item.name.normalize("NFC");
      const fault = item.fault ?? (above.includes(item.real) ? "The link is a loop." : undefined);
      if (fault) {
        skipped.push(`${path} is left out. ${fault}`);
      } else if (item.isFolder) {
        list(item, `${path}/`, [...above, item.real]);
      } else {
        const { size, mode } = statSync(item.real);
        bytes += size;
        assertWithinLimits(listed.push({ path, real: item.real, executable: (mode & 0o100) !== 0 }), bytes);
      }
    }
  }

  list(top, "", [top.real]);
  assertSafePaths(listed.map(({ path }) => path));
  return {
    files: listed.map(({ path, real, executable }) => ({ path, executable, bytes: readFileSync(real) })),
    skipped,
  };
}
