import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Host } from "./host/host.ts";
import type { LoadToolkit } from "./host/screen/toolkit.ts";
import { wireSelection } from "./selection/wire.ts";
import { historyOf } from "./session/marker.ts";
import { Notices } from "./session/notices.ts";
import { renderStatus } from "./session/status.ts";
import { workspaces } from "./session/workspaces.ts";
import { settingsScreenOf, startOf } from "./settings-screen/wire.ts";
import { wireSidecar } from "./sidecar/wire.ts";
import { wireSkills } from "./skills.ts";

export function sluice(api: ExtensionAPI, loadToolkit: LoadToolkit): void {
  const host = new Host(api);
  const lifetime = new AbortController();
  const workspaceOf = workspaces(host, lifetime.signal);
  host.onShutdown(() => lifetime.abort());

  const settingsScreen = settingsScreenOf(workspaceOf, loadToolkit);
  const services = { host, workspaceOf, settingsScreen, notices: new Notices(host.subagents), signal: lifetime.signal };
  wireSkills(services, wireSelection(services));
  wireSidecar(services);

  host.addCommand({
    name: "sluice",
    description: "Show skill sources, and what was loaded or advertised and why, or change settings",
    subcommands: ["refresh", "settings"],
    async run(args, session) {
      const [verb, ...words] = args.split(/\s+/);
      if (verb === "settings") return settingsScreen.open(session, startOf(words));
      if (args !== "" && args !== "refresh") return "Usage: /sluice [refresh | settings [global|project] [tab]]";
      const workspace = await workspaceOf(session);
      await (args === "refresh" ? workspace.catalog.refresh() : workspace.catalog.prepare());
      return renderStatus(workspace, historyOf(session.markers()));
    },
  });
}
