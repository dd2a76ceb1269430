// What an agent that runs Sluice in its own process does as it ends.
import type { Workspace } from "../catalog/workspace.ts";
import { taskOptionsOf } from "../features/sidecar/sidecar.ts";
import { lazily } from "../lib/lazily.ts";
import { finishesWithin } from "../lib/waiting.ts";

const LAST_COUNTS_MS = 500;

const loadStore = lazily(() => import("../features/sidecar/store/store.ts"));

export async function handInCounts({ team }: Workspace): Promise<void> {
  if (team?.usage && !team.source.status().failure) await finishesWithin(team.usage.send(), LAST_COUNTS_MS);
}

export async function purgeIfAsked(workspace: Workspace): Promise<void> {
  if (!workspace.settings.values["sidecar.purgeOnShutdown"]) return;
  const { folder, policy } = taskOptionsOf(workspace, { project: "", session: "", receipts: [] });
  // Not in the thread, which would take a good part of the 2 s that OMP allows just to start.
  new (await loadStore()).Store(folder).enforce(policy);
}
