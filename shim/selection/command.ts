import { modelsOf } from "../host/models.ts";
import type { Session } from "../host/session.ts";
import { historyOf } from "../session/marker.ts";
import type { Services } from "../session/services.ts";
import type { Decisions } from "./decisions.ts";
import { renderDecisionStatus, renderGroups, renderHistory, renderTools } from "./reports.ts";
import { usesModel } from "./round.ts";
import { setupProblem } from "./scorer.ts";
import type { ToolFilter } from "./tools/filter.ts";
import { LEDGER_TYPE, ledgerOf } from "./tools/ledger.ts";

/** What `/decisions SUBCOMMAND` shows. */
export async function report(
  subcommand: string,
  session: Session,
  services: Services,
  decisions: Decisions,
  filter: ToolFilter,
): Promise<string> {
  const workspace = await services.workspaceOf(session);
  const { values } = workspace.settings;
  if (subcommand === "history")
    return renderHistory(historyOf(session.markers()), ledgerOf(session.remembered(LEDGER_TYPE)));
  if (subcommand === "status") {
    const problem = usesModel(values) && (await setupProblem(workspace, modelsOf(session)));
    return renderDecisionStatus(
      workspace,
      decisions,
      [problem || [], services.host.subagents.shortcoming ?? []].flat(),
    );
  }
  const render = subcommand === "tools list" ? renderTools : renderGroups;
  return render(filter.standing(workspace, session), values["tools.enabled"]);
}
