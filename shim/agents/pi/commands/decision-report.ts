import { historyOf } from "../../../conversation/marker.ts";
import { setupProblem } from "../../../features/selection/scorer.ts";
import { usesModel } from "../../../features/selection/selector.ts";
import { modelsOf } from "../host/models.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { ToolFilter } from "../tool-filter/filter.ts";
import { LEDGER_TYPE, ledgerOf } from "../tool-filter/ledger.ts";
import { renderDecisionStatus, renderGroups, renderHistory, renderTools } from "./decision-texts.ts";

/** What `/decisions SUBCOMMAND` shows. */
export async function report(
  subcommand: string,
  session: Session,
  runtime: Runtime,
  filter: ToolFilter,
): Promise<string> {
  const workspace = await runtime.workspaceOf(session);
  const { values } = workspace.settings;
  if (subcommand === "history")
    return renderHistory(historyOf(session.markers()), ledgerOf(session.remembered(LEDGER_TYPE)));
  if (subcommand === "status") {
    const problem = usesModel(values) && (await setupProblem(workspace, modelsOf(session)));
    return renderDecisionStatus(
      workspace,
      runtime.memory.decisions,
      [problem || [], runtime.host.subagents.shortcoming ?? []].flat(),
    );
  }
  const render = subcommand === "tools list" ? renderTools : renderGroups;
  return render(filter.access(workspace, session), values["tools.enabled"]);
}
