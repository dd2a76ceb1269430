// Takes the team's text off this machine. Each function deletes all that it can, and gives what went wrong.
import { basename, join } from "node:path";
import { shortHash } from "../../../shared/digest.ts";
import { removeTree } from "../../lib/folders.ts";
import { isLeftover, modifiedAt, pathsIn, tryEach } from "../../lib/leftovers.ts";
import { scrubSessions } from "../hook-log.ts";
import { snapshotRootOf, snapshotsIn } from "../snapshot-cache.ts";
import { mendSnapshotLink } from "../snapshot-link.ts";
import { CACHE_BOUND, removeSiblings, removeTeamSnapshots } from "../snapshot-sweep.ts";

export const teamFolderOf = (home: string, url: string): string => join(home, "cache", `team-${shortHash(url)}`);

export const checkPathOf = (folder: string, token: string): string => join(folder, `check-${shortHash(token)}.json`);

const teamFoldersIn = (home: string): string[] =>
  pathsIn(join(home, "cache")).filter((path) => /^team-[0-9a-f]{16}$/.test(basename(path)));

/** The snapshots that `isUnwanted` picks by the start of their id, and the hook's copies of them. */
export function purgeCopies(home: string, isUnwanted: (id: string) => boolean, before = Date.now()): string[] {
  mendSnapshotLink(home);
  const root = snapshotRootOf(home);
  const leftovers = pathsIn(root).filter((path) => isLeftover(path, before));
  return [
    ...removeTeamSnapshots(root, isUnwanted),
    ...removeSiblings(root, isUnwanted),
    ...tryEach(leftovers, removeTree),
    ...scrubSessions(home, (spill) => snapshotsIn(spill).some(isUnwanted), before),
  ];
}

/** One Worker's listing and pins, and every snapshot. What remains says that the token was refused, and counts use. */
export function purgeRefused(home: string, folder: string): string[] {
  const texts = pathsIn(folder).filter((path) => !/^(?:check|usage|names)\b/.test(basename(path)));
  return [...tryEach(texts, removeTree), ...purgeCopies(home, () => true)];
}

/** All that came from any Worker. Snapshots do not say which one they came from. */
export const purgeTeams = (home: string): string[] => [
  ...tryEach(teamFoldersIn(home), removeTree),
  ...purgeCopies(home, () => true),
];

/** For a change of Worker. The snapshots of the one at `url` go too, and are fetched again. */
export function purgeOtherTeams(home: string, url: string): string[] {
  const others = teamFoldersIn(home).filter((folder) => folder !== teamFolderOf(home, url));
  return others.length === 0 ? [] : [...tryEach(others, removeTree), ...purgeCopies(home, () => true)];
}

/** The listings of Workers that were only ever named by SLUICE_URL, and no longer are. */
export function purgeIdleTeams(home: string): string[] {
  const idle = teamFoldersIn(home).filter((folder) => Date.now() - modifiedAt(folder) > CACHE_BOUND.unusedMs);
  return tryEach(idle, removeTree);
}
