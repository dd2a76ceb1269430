// What leaves the snapshot cache, and when.
import { join } from "node:path";
import { DAY_MS } from "../../shared/limits.ts";
import { discardFolder, lstatOf, removeTree } from "../lib/folders.ts";
import { isLeftover, modifiedAt, namesIn, tryEach } from "../lib/leftovers.ts";

export const CACHE_BOUND = { unusedMs: 30 * DAY_MS, snapshots: 500, versions: 5 };
/** Far longer than any live process takes to write a snapshot. */
const SCRATCH_MS = 10 * 60_000;

/** A folder, its manifest or its scratch folder. The team's have `-` before the id, and other sources' have `.`. */
const ENTRY = /^\.?((.+([-.]))([0-9a-f]{12}))(?:\.json|(\.swap-\w+))?$/;

function entriesIn(root: string) {
  return namesIn(root).flatMap((file) => {
    const [, folder, record = "", separator, id = "", scratch] = ENTRY.exec(file) ?? [];
    if (!folder) return [];
    const [path, isTeams] = [join(root, file), separator === "-"];
    return { path, folder: join(root, folder), record, id, isTeams, isScratch: Boolean(scratch) };
  });
}

/** Deletes the team's snapshots that `isUnwanted` picks by the start of their id, under any name. Gives what failed. */
export function removeTeamSnapshots(root: string, isUnwanted: (id: string) => boolean): string[] {
  const unwanted = entriesIn(root).filter(({ isTeams, id }) => isTeams && isUnwanted(id));
  return tryEach(unwanted, ({ path }) => removeTree(path));
}

/** The folders that are over the bound, and what killed processes have left. */
export function surplusIn(root: string): string[] {
  const now = Date.now();
  const entries = entriesIn(root);
  const snapshots = [...new Map(entries.flatMap((one) => (one.isScratch ? [] : [[one.folder, one]]))).values()]
    .map((one) => ({ ...one, usedAt: modifiedAt(`${one.folder}.json`) || modifiedAt(one.folder) }))
    .sort((a, b) => b.usedAt - a.usedAt);

  const versions = new Map<string, number>();
  let kept = 0;
  const evicted = snapshots.filter(({ record, isTeams, usedAt }) => {
    const newer = versions.get(record) ?? 0;
    versions.set(record, newer + 1);
    // Another source may be set to work offline, and could not fetch it again.
    if (!isTeams && newer === 0) return false;
    return newer >= CACHE_BOUND.versions || now - usedAt > CACHE_BOUND.unusedMs || ++kept > CACHE_BOUND.snapshots;
  });
  return [
    ...evicted.map(({ folder }) => folder),
    ...entries.flatMap(({ path, isScratch }) => (isScratch && now - modifiedAt(path) > SCRATCH_MS ? path : [])),
    ...namesIn(root).flatMap((name) => (isLeftover(join(root, name), now - SCRATCH_MS) ? join(root, name) : [])),
  ];
}

/** What will not go is tried again the next time. */
export function sweepSnapshots(root: string): void {
  tryEach(surplusIn(root), (path) => {
    // An agent that finds a folder takes it to be whole.
    if (lstatOf(`${path}.json`)) discardFolder(path);
    for (const one of [path, `${path}.json`]) removeTree(one);
  });
}
