import type { Session } from "../host/session.ts";
import { historyOf } from "../session/marker.ts";
import type { Services } from "../session/services.ts";
import { Decisions } from "./decisions.ts";
import { selectionHints } from "./hints.ts";
import { renderDecisionStatus, renderGroups, renderHistory, renderTools } from "./reports.ts";
import { LEDGER_TYPE, ledgerOf } from "./tools/ledger.ts";
import { wireTools } from "./tools/wire.ts";

/** Sets up what skills and tools share: the decisions, and `/decisions`. */
export function wireSelection(services: Services): Decisions {
  const { host, notices, settingsScreen, workspaceOf } = services;
  const decisions = new Decisions(services);
  const filter = wireTools(services, decisions);

  const listing = (render: typeof renderTools) => async (session: Session) => {
    const workspace = await workspaceOf(session);
    return render(filter.standing(workspace, session), workspace.settings.values["tools.enabled"]);
  };
  const reports = new Map(
    Object.entries({
      status: async (session: Session) =>
        renderDecisionStatus(await workspaceOf(session), decisions, [host.subagents.shortcoming ?? []].flat()),
      history: async (session: Session) =>
        renderHistory(historyOf(session.markers()), ledgerOf(session.remembered(LEDGER_TYPE))),
      "tools list": listing(renderTools),
      "mcp list": listing(renderGroups),
    }),
  );

  host.addCommand({
    name: "decisions",
    description: "Set up how skills and tools are chosen, or see what was",
    subcommands: [...reports.keys()],
    async run(args, session) {
      if (args === "") return settingsScreen.open(session, { tab: "selection", scope: "global" });
      const report = reports.get(args.toLowerCase().replace(/\s+/g, " "));
      return report ? report(session) : `Usage: /decisions [${[...reports.keys()].join("|")}]`;
    },
  });

  settingsScreen.addHints((session) => selectionHints(services, session));

  host.onSessionStart(async (session) => {
    const { shortcoming } = host.subagents;
    if (shortcoming && session.isInteractive) notices.once(session, shortcoming);
  });
  return decisions;
}
