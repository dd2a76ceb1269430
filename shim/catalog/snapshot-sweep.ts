// What leaves the snapshot cache, and when.
import { rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { DAY_MS } from "../../shared/limits.ts";
import { writeAtomic } from "../lib/files.ts";
import { discardFolder, lstatOf, removeTree } from "../lib/folders.ts";
import { attempt, isLeftover, modifiedAt, namesIn, tryEach } from "../lib/leftovers.ts";
import { manifestFile, type Part, parseCachePath, shortIdOf } from "./snapshot-cache.ts";
import { isOld } from "./source.ts";

export const CACHE_BOUND = { unusedMs: 30 * DAY_MS, snapshots: 500, versions: 5 };
/** Far longer than any live process takes to write a snapshot. */
const SCRATCH_MS = 10 * 60_000;
const SWEEP_INTERVAL_MS = 60 * 60_000;

/** The folders, their manifests and their scratch folders. */
function entriesIn(root: string) {
  return namesIn(root).flatMap((file) => {
    const owner = parseCachePath(file.replace(/^\.|\.json$|\.swap-\w+$/g, ""));
    if (!owner || owner.rest) return [];
    return { ...owner, path: join(root, file), folder: join(root, owner.folder), isScratch: file.includes(".swap-") };
  });
}

export const teamSnapshotsIn = (root: string) => entriesIn(root).filter(({ isTeam }) => isTeam);

/** Deletes the team's snapshots that `isUnwanted` picks by the start of their id, or their name. Gives what failed. */
export function removeTeamSnapshots(root: string, isUnwanted: (id: string, name: string) => boolean): string[] {
  const unwanted = teamSnapshotsIn(root).filter(({ id, name }) => isUnwanted(id, name));
  return tryEach(unwanted, ({ path }) => removeTree(path));
}

/** Deletes what was written of one snapshot, and the folders that this leaves empty. */
export function removePart(folder: string, { files }: Pick<Part, "files">): void {
  for (const { path } of files) {
    rmSync(join(folder, path), { force: true });
    let above = dirname(path);
    while (above !== "." && attempt(() => rmdirSync(join(folder, above))).length === 0) above = dirname(above);
  }
}

/** Deletes the copies of those snapshots that came along with other skills. Gives what failed. */
export const removeSiblings = (root: string, isUnwanted: (id: string) => boolean): string[] =>
  tryEach(
    teamSnapshotsIn(root).filter(({ path }) => path.endsWith(".json")),
    ({ path, folder }) => {
      const parts = manifestFile.read(path)?.laidOut?.parts ?? [];
      for (const part of parts) if (isUnwanted(shortIdOf(part.snapshot))) removePart(folder, part);
    },
  );

/** The folders that are over the bound, and what killed processes have left. */
export function surplusIn(root: string): string[] {
  const now = Date.now();
  const entries = entriesIn(root);
  const snapshots = [...new Map(entries.flatMap((one) => (one.isScratch ? [] : [[one.folder, one]]))).values()]
    .map((one) => ({ ...one, usedAt: modifiedAt(`${one.folder}.json`) || modifiedAt(one.folder) }))
    .sort((a, b) => b.usedAt - a.usedAt);

  const versions = new Map<string, number>();
  let kept = 0;
  const evicted = snapshots.filter(({ name, isTeam, usedAt }) => {
    const record = `${name} ${isTeam}`;
    const newer = versions.get(record) ?? 0;
    versions.set(record, newer + 1);
    // Another source may be set to work offline, and could not fetch it again.
    if (!isTeam && newer === 0) return false;
    return newer >= CACHE_BOUND.versions || now - usedAt > CACHE_BOUND.unusedMs || ++kept > CACHE_BOUND.snapshots;
  });
  return [
    ...evicted.map(({ folder }) => folder),
    ...entries.flatMap(({ path, isScratch }) => (isScratch && now - modifiedAt(path) > SCRATCH_MS ? path : [])),
    ...namesIn(root).flatMap((name) => (isLeftover(join(root, name), now - SCRATCH_MS) ? join(root, name) : [])),
  ];
}

/** True once an hour on a machine, since looking through a full cache is too slow for every check. A refresh does not ask. */
export function claimSweep(home: string): boolean {
  const stamp = join(home, "cache", "swept");
  const isDue = isOld(modifiedAt(stamp), SWEEP_INTERVAL_MS);
  if (isDue) attempt(() => writeAtomic(stamp, ""));
  return isDue;
}

/** What will not go is tried again the next time. */
export function sweepSnapshots(root: string): void {
  tryEach(surplusIn(root), (path) => {
    // An agent that finds a folder takes it to be whole.
    if (lstatOf(`${path}.json`)) discardFolder(path);
    for (const one of [path, `${path}.json`]) removeTree(one);
  });
}
