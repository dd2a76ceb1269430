import { lazily } from "../../../lib/lazily.ts";
import type { Runtime } from "../runtime.ts";
import { openSettings } from "../settings-screen/start.ts";
import { LEDGER_TYPE } from "../tool-filter/ledger.ts";

const SUBCOMMANDS = ["status", "history", "tools list", "mcp list"];

const loadCommand = lazily(() => import("./decision-report.ts"));

/** `/decisions`, and the tool filter once it is in use. */
export function addDecisions(runtime: Runtime): void {
  const { host, workspaceOf } = runtime;
  const startFilter = lazily(async () => (await import("../tool-filter/wire.ts")).wireTools(runtime));

  // A branch that was once filtered may have tools to get back.
  host.onPrompt({
    async prepare(_, session) {
      const isOn = (await workspaceOf(session)).settings.values["tools.enabled"];
      if (isOn || session.remembered(LEDGER_TYPE).length > 0) await startFilter();
      return undefined;
    },
  });

  host.addCommand({
    name: "decisions",
    description: "Set up how skills and tools are chosen, or see what was",
    subcommands: SUBCOMMANDS,
    async run(args, session) {
      const subcommand = args.toLowerCase().replace(/\s+/g, " ");
      if (subcommand === "") return openSettings(runtime, session, { tab: "selection", scope: "global" });
      if (!SUBCOMMANDS.includes(subcommand)) return `Usage: /decisions [${SUBCOMMANDS.join("|")}]`;
      return (await loadCommand()).report(subcommand, session, runtime, await startFilter());
    },
  });

  host.onSessionStart(async (session) => {
    const shortcoming = session.isInteractive && host.subagents.shortcoming;
    if (shortcoming) runtime.tellOnce(session, shortcoming);
  });
}
