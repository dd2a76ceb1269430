import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { wireCodebase } from "./codebase/wire.ts";
import { wireCommands } from "./commands.ts";
import { wireGather } from "./gather/wire.ts";
import { Host } from "./host/host.ts";
import type { LoadToolkit } from "./host/screen/toolkit.ts";
import { wireSelection } from "./selection/wire.ts";
import { Notices } from "./session/notices.ts";
import { Overrides } from "./session/overrides.ts";
import { workspaces } from "./session/workspaces.ts";
import { settingsScreenOf } from "./settings-screen/wire.ts";
import { wireSidecar } from "./sidecar/wire.ts";
import { wireSkills } from "./skills.ts";
import { finishesWithin } from "./waiting.ts";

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
  const services = {
    host,
    workspaceOf,
    settingsScreen,
    overrides,
    notices: new Notices(host.subagents),
    signal: lifetime.signal,
  };
  wireSkills(services, wireSelection(services));
  wireGather(services, wireSidecar(services));
  wireCodebase(services);
  wireCommands(services);
  await host.transcript.install(loadToolkit);
}
