// What `/decisions` shows.
import { plural } from "../../../../shared/text.ts";
import type { Workspace } from "../../../catalog/workspace.ts";
import type { History } from "../../../conversation/marker.ts";
import type { Decisions, Subject } from "../../../features/selection/decisions.ts";
import { usesModel } from "../../../features/selection/selector.ts";
import { describeChoice, section } from "../../../pipeline/diagnostics/status.ts";
import type { ToolAccess } from "../tool-filter/access.ts";
import type { Ledger } from "../tool-filter/ledger.ts";

export function renderDecisionStatus({ settings, problems }: Workspace, { last }: Decisions, advice: string[]): string {
  const { values, origins } = settings;
  const lastOn = (subject: Subject) => {
    const outcome = last.get(subject);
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
  const notes = [...problems, ...advice];
  return [
    section("Decision model", model),
    section("Skill selection", values["selection.enabled"] ? skills : ["Off"]),
    section("Tool filtering", values["tools.enabled"] ? tools : ["Off"]),
    ...(notes.length > 0 ? [section("Problems", notes)] : []),
  ].join("\n");
}

export const renderHistory = ({ advertised }: History, { added }: Ledger): string =>
  [
    section("Skills added on this branch", [...advertised.values()].map(describeChoice)),
    section(
      "Tools added on this branch",
      [...added].map(([name, why]) => `${name}: ${why}`),
    ),
  ].join("\n");

const titled = (title: string, isOn: boolean) => (isOn ? title : `${title} (filtering is off, so all are enabled)`);

export function renderTools({ tools, allowance }: ToolAccess, isOn: boolean): string {
  const lines = tools.map((tool) => {
    const why = allowance(tool);
    const facts = [tool.group, tool.scope, tool.isIndirect ? "indirect" : "direct"].join(", ");
    return `${tool.name} (${facts})${isOn ? `: ${why ? `enabled, ${why}` : "not enabled"}` : ""}`;
  });
  return section(titled("Outside tools", isOn), lines);
}

export function renderGroups({ tools, allowance }: ToolAccess, isOn: boolean): string {
  const lines = [...Map.groupBy(tools, ({ group }) => group)].map(([group, members]) => {
    const count = plural(members.length, "tool");
    return `${group} (${members[0]!.scope}): ${isOn ? `${members.filter(allowance).length} of ${count} enabled` : count}`;
  });
  return section(titled("MCP servers and extensions", isOn), lines);
}
