// A hook ends with its reply, so what a session does in the background is left to a process of its own.
import { snapshotRootOf } from "../../catalog/snapshot-cache.ts";
import { claimSweep, surplusIn } from "../../catalog/snapshot-sweep.ts";
import { isOld } from "../../catalog/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { CLI_ARGV } from "../../lib/package.ts";
import { startDetached } from "../../lib/process.ts";
import { homeOf } from "../../settings/places.ts";
import { isRefreshDue, noteRefresh } from "./refresh-stamp.ts";

/**
 * Starts `sluice refresh` if a check is due, or if this process will exit before its own check ends.
 * Once an hour it also does so for unsent counts, or for snapshots to evict.
 */
export function refreshIfDue({ catalog, team, invocation }: Workspace): void {
  const home = homeOf(invocation);
  const isCutShort = team?.isChecking;
  if (!isCutShort && !isRefreshDue(home)) return;
  noteRefresh(home);
  const isStale = catalog.configured.some((one) => isOld(one.status().checkedAt));
  const hasChores = () => team?.usage?.isDue || surplusIn(snapshotRootOf(home)).length > 0;
  if (isCutShort || isStale || (claimSweep(home) && hasChores()))
    startDetached([...CLI_ARGV, "refresh", "--agent", invocation.agent ?? "hook"], { cwd: invocation.cwd });
}
