// Takes the team's text off this machine. Each function deletes all that it can, and gives what went wrong.
import { basename } from "node:path";
import { removeTree } from "../../lib/folders.ts";
import { isLeftover, modifiedAt, pathsIn, tryEach } from "../../lib/leftovers.ts";
import type { Login } from "../../settings/login.ts";
import { scrubSessions } from "../hook-log.ts";
import { cachePathsIn, snapshotRootOf, snapshotsIn } from "../snapshot-cache.ts";
import { mendSnapshotLink } from "../snapshot-link.ts";
import { CACHE_BOUND, removeSiblings, removeTeamSnapshots, teamSnapshotsIn } from "../snapshot-sweep.ts";
import { teamFolderOf, teamFoldersIn } from "./folders.ts";
import { knows, listingsBeside, type TeamListing } from "./listing.ts";

const removeLeftoversIn = (root: string, before: number): string[] =>
  tryEach(
    pathsIn(root).filter((path) => isLeftover(path, before)),
    removeTree,
  );

/** The snapshots that `isUnwanted` picks by the start of their id, and the hook's copies of them. */
export function purgeCopies(home: string, isUnwanted: (id: string) => boolean, before = Date.now()): string[] {
  mendSnapshotLink(home);
  const root = snapshotRootOf(home);
  return [
    ...removeTeamSnapshots(root, isUnwanted),
    ...removeSiblings(root, isUnwanted),
    ...removeLeftoversIn(root, before),
    ...scrubSessions(home, (spill) => snapshotsIn(spill).some(isUnwanted), before),
  ];
}

/** The records that none of these listings knows of: every version, the copies beside other skills, and the hook's. */
export function purgeUnknown(home: string, listings: TeamListing[], before = Date.now()): string[] {
  mendSnapshotLink(home);
  const root = snapshotRootOf(home);
  const isKnown = ({ name }: { name: string }) => listings.some((listing) => knows(listing, name));
  const kept = new Set(teamSnapshotsIn(root).flatMap((one) => (isKnown(one) ? one.id : [])));
  // A sibling's own folder may have been evicted.
  const isLive = (id: string) => listings.some((one) => one.rows().some(({ snapshot }) => snapshot.startsWith(id)));
  const isUnwanted = (spill: string) => cachePathsIn(spill).some((one) => one.isTeam && !isKnown(one));
  return [
    ...removeTeamSnapshots(root, (_, name) => !isKnown({ name })),
    ...removeSiblings(root, (id) => !kept.has(id) && !isLive(id)),
    ...removeLeftoversIn(root, before),
    ...scrubSessions(home, isUnwanted, before),
  ];
}

/** One login's listing and pins, and the snapshots that no other has. What remains says that it was refused, and counts use. */
export function purgeRefused(home: string, folder: string): string[] {
  const texts = pathsIn(folder).filter((path) => !/^(?:check|usage|names)\b/.test(basename(path)));
  return [...tryEach(texts, removeTree), ...purgeUnknown(home, listingsBeside(home, folder))];
}

/** All that came from any Worker. Snapshots do not say which one they came from. */
export const purgeTeams = (home: string): string[] => [
  ...tryEach(teamFoldersIn(home), removeTree),
  ...purgeCopies(home, () => true),
];

/** For a change of login. The snapshots of the new one go too, and are fetched again. */
export function purgeOtherTeams(home: string, login: Login): string[] {
  const others = teamFoldersIn(home).filter((folder) => folder !== teamFolderOf(home, login));
  return others.length === 0 ? [] : [...tryEach(others, removeTree), ...purgeCopies(home, () => true)];
}

/** The listings of logins that were only ever in the environment, and no longer are. */
export function purgeIdleTeams(home: string): string[] {
  const idle = teamFoldersIn(home).filter((folder) => Date.now() - modifiedAt(folder) > CACHE_BOUND.unusedMs);
  return tryEach(idle, removeTree);
}
