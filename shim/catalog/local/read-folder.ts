import { readFileSync, statSync } from "node:fs";
import { SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { assertSafePaths, assertWithinLimits, type SnapshotFile } from "../../../shared/records/snapshot.ts";
import { isExecutable } from "../../lib/executable.ts";
import { namesIn } from "../../lib/leftovers.ts";
import { type Item, listFolder, type Screen } from "./walk.ts";

export interface FolderContent {
  files: SnapshotFile[];
  /** What was passed over, each with its reason. */
  skipped: string[];
}

/** Links can multiply folders without adding a file, so folders have a limit of their own. */
const MAX_FOLDERS = 4 * LIMITS.snapshotFiles;

const FILES_NAMED = 5;

/** A folder such as `.aws` is told by its files, if they are few. */
function namesOf({ name, real, isFolder }: Item): string[] {
  const inside = isFolder ? namesIn(real) : [];
  return inside.length > 0 && inside.length <= FILES_NAMED ? inside.map((one) => `${name}/${one}`) : [name];
}

/** Reads a record's folder as a snapshot. One past the limits is refused by its sizes, before any file is read. */
export function readFolder(top: Item, screen?: Screen): FolderContent {
  const listed: { path: string; real: string; executable: boolean }[] = [];
  const skipped: string[] = [];
  let bytes = 0;
  let folders = 0;

  function list(folder: Item, prefix: string, above: string[]): void {
    if (++folders > MAX_FOLDERS) throw new SluiceError("too_large", `The record holds over ${MAX_FOLDERS} folders.`);
    const { items, withheld } = listFolder(folder, screen);
    for (const name of withheld.flatMap(namesOf))
      skipped.push(`${prefix}${name} is left out. It may hold credentials, so it is never published.`);
    for (const item of items) {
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
        assertWithinLimits(listed.push({ path, real: item.real, executable: isExecutable(item.real, mode) }), bytes);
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
