// What `/decisions` shows.

import { plural } from "../../../../shared/text.ts";
import type { Workspace } from "../../../catalog/workspace.ts";
import type { History } from "../../../conversation/marker.ts";
import { historyOf } from "../../../conversation/marker.ts";
import type { Subject } from "../../../features/selection/decisions.ts";
import { setupProblem } from "../../../features/selection/scorer.ts";
import { usesModel } from "../../../features/selection/selector.ts";
import { describeChoice, namedSection, section } from "../../../pipeline/diagnostics/status.ts";
import { modelsOf } from "../host/models.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { ToolAccess } from "../tool-filter/access.ts";
import type { ToolFilter } from "../tool-filter/filter.ts";
import type { Ledger } from "../tool-filter/ledger.ts";
import { LEDGER_TYPE, ledgerOf } from "../tool-filter/ledger.ts";

async function renderStatus(workspace: Workspace, { host, memory }: Runtime, session: Session): Promise<string> {
  const { values, origins } = workspace.settings;
  const lastOn = (subject: Subject) => {
    const outcome = memory.decisions.last.get(subject);
    if (!outcome) return "No decision yet";
    const { by, passed, ms, failure } = outcome;
    return `Last decision: ${passed} passed, by ${by}, in ${ms} ms${failure ? `. It failed: ${failure}` : ""}`;
  };
  const model = usesModel(values)
    ? [
        `${values["decision.model"]} (from ${origins["decision.model"]})`,
        `Threshold ${values["decision.threshold"]}, deadline ${values["decision.timeoutMs"]} ms, failMode ${values["decision.failMode"]}`,
      ]
    : ["None: the built-in ranker decides, and no prompt leaves this machine for it"];
  const skills = [
    `On: up to ${values["selection.maxSkills"]} a round, cadence ${values["selection.cadence"]}`,
    lastOn("skills"),
  ];
  const tools = [
    `On: up to ${plural(values["tools.maxAdded"], values["tools.mode"] === "mcp" ? "group" : "tool")} a round, cadence ${values["tools.cadence"]}`,
    lastOn("tools"),
  ];
  const problem = usesModel(values) && (await setupProblem(workspace, modelsOf(session, host)));
  const notes = [workspace.problems, problem || [], host.subagents.shortcoming ?? []].flat();
  return [
    section("Decision model", model),
    section("Skill selection", values["selection.enabled"] ? skills : ["Off"]),
    section("Tool filtering", values["tools.enabled"] ? tools : ["Off"]),
    ...(notes.length > 0 ? [section("Problems", notes)] : []),
  ].join("\n");
}

const renderHistory = (history: History, { added }: Ledger): string =>
  [
    section("Skills added on this branch", [...history.advertised.values()].map(describeChoice)),
    ...namedSection(history),
    section(
      "Tools added on this branch",
      [...added].map(([name, why]) => `${name}: ${why}`),
    ),
  ].join("\n");

const titled = (title: string, isOn: boolean) => (isOn ? title : `${title} (filtering is off, so all are enabled)`);

function renderTools({ tools, allowance }: ToolAccess, isOn: boolean): string {
  const lines = tools.map((tool) => {
    const why = allowance(tool);
    const facts = [tool.group, tool.scope, tool.isIndirect ? "indirect" : "direct"].join(", ");
    return `${tool.name} (${facts})${isOn ? `: ${why ? `enabled, ${why}` : "not enabled"}` : ""}`;
  });
  return section(titled("Outside tools", isOn), lines);
}

function renderGroups({ tools, allowance }: ToolAccess, isOn: boolean): string {
  const lines = [...Map.groupBy(tools, ({ group }) => group)].map(([group, members]) => {
    const count = plural(members.length, "tool");
    return `${group} (${members[0]!.scope}): ${isOn ? `${members.filter(allowance).length} of ${count} enabled` : count}`;
  });
  return section(titled("MCP servers and extensions", isOn), lines);
}

/** What `/decisions SUBCOMMAND` shows. */
export async function report(
  subcommand: string,
  session: Session,
  runtime: Runtime,
  filter: ToolFilter,
): Promise<string> {
  const workspace = await runtime.workspaceOf(session);
  if (subcommand === "history")
    return renderHistory(historyOf(session.markers()), ledgerOf(session.remembered(LEDGER_TYPE)));
  if (subcommand === "status") return renderStatus(workspace, runtime, session);
  const render = subcommand === "tools list" ? renderTools : renderGroups;
  return render(filter.access(workspace, session), workspace.settings.values["tools.enabled"]);
}
