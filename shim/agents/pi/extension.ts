import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Notices } from "../../conversation/notices.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { wireSkills } from "./adapter.ts";
import { wireCodebase } from "./commands/codebase.ts";
import { wireSelection } from "./commands/decisions.ts";
import { wireGather } from "./commands/gather.ts";
import { wireSidecar } from "./commands/sidecar.ts";
import { wireCommands } from "./commands/sluice.ts";
import { Host } from "./host/host.ts";
import { Overrides } from "./overrides.ts";
import type { LoadToolkit } from "./screen/toolkit.ts";
import { settingsScreenOf } from "./settings-screen/start.ts";
import { workspaces } from "./workspaces.ts";

/** How long the end of a session waits to hand in its usage counts. */
const LAST_COUNTS_MS = 500;

export async function sluice(api: ExtensionAPI, loadToolkit: LoadToolkit): Promise<void> {
  const host = new Host(api);
  const lifetime = new AbortController();
  const overrides = new Overrides(host);
  const workspaceOf = workspaces(host, overrides, lifetime.signal);
  host.onShutdown(async (session) => {
    try {
      const { team } = (await workspaceOf(session)).catalog;
      if (team?.usage && !team.status().failure) await finishesWithin(team.usage.send(), LAST_COUNTS_MS);
    } finally {
      lifetime.abort();
    }
  });

  const settingsScreen = settingsScreenOf(workspaceOf, overrides, loadToolkit);
  const runtime = {
    host,
    workspaceOf,
    settingsScreen,
    overrides,
    notices: new Notices(host.subagents),
    signal: lifetime.signal,
  };
  wireSkills(runtime, wireSelection(runtime));
  wireGather(runtime, wireSidecar(runtime));
  wireCodebase(runtime);
  wireCommands(runtime);
  await host.transcript.install(loadToolkit);
}
