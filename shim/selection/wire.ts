import { lazily } from "../lazily.ts";
import type { Services } from "../session/services.ts";
import { Decisions } from "./decisions.ts";
import { LEDGER_TYPE } from "./tools/ledger.ts";

const SUBCOMMANDS = ["status", "history", "tools list", "mcp list"];

const loadCommand = lazily(() => import("./command.ts"));
const loadHints = lazily(() => import("./hints.ts"));

/** Sets up what skills and tools share: the decisions, and `/decisions`. */
export function wireSelection(services: Services): Decisions {
  const { host, notices, settingsScreen, workspaceOf } = services;
  const decisions = new Decisions(services);
  const startFilter = lazily(async () => (await import("./tools/wire.ts")).wireTools(services, decisions));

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
      if (subcommand === "") return settingsScreen.open(session, { tab: "selection", scope: "global" });
      if (!SUBCOMMANDS.includes(subcommand)) return `Usage: /decisions [${SUBCOMMANDS.join("|")}]`;
      return (await loadCommand()).report(subcommand, session, services, decisions, await startFilter());
    },
  });
  settingsScreen.addHints(async (session) => (await loadHints()).selectionHints(services, session));

  host.onSessionStart(async (session) => {
    const shortcoming = session.isInteractive && host.subagents.shortcoming;
    if (shortcoming) notices.once(session, shortcoming);
  });
  return decisions;
}
