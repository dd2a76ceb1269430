import type { Candidate } from "../../../../shared/deciding/model.ts";
import { allowListOf, type LoadedSettings } from "../../../settings/load.ts";
import { serverGroup } from "../host/tool-groups.ts";
import type { OutsideTool } from "../host/tool-list.ts";
import type { Ledger } from "./ledger.ts";

/** What is picked as one: a tool, or in mode `mcp` a group. */
export interface Unit extends Candidate {
  tools: OutsideTool[];
}

/** The outside tools, and which of them may run on a branch. */
export interface ToolAccess {
  tools: OutsideTool[];
  /** All but the always-allowed. */
  units: Unit[];
  /** Why a tool may run, or nothing if it may not. */
  allowance(tool: OutsideTool): string | undefined;
}

/** A list may give a server's name or a group's key, in any case. */
export const groupKeyOf = (name: string): string =>
  (/^(?:mcp|ext)__/i.test(name) ? name.replaceAll("-", "_") : serverGroup(name)).toLowerCase();

function isListed({ name, group, scope, isInherited }: OutsideTool, settings: LoadedSettings): boolean {
  return (
    (isInherited && settings.values["tools.allowSubagentInheritedTools"]) ||
    allowListOf(settings, "tools.alwaysAllowedTools", scope).includes(name) ||
    allowListOf(settings, "tools.alwaysAllowedMcpServers", scope).some(
      (listed) => groupKeyOf(listed) === group.toLowerCase(),
    )
  );
}

/** The members' names come first, since a model is sent only the start. */
function groupUnit([name, tools]: [string, OutsideTool[]]): Unit {
  const names = tools.map((tool) => tool.name.replace(`${name}_`, "").replace(/^_/, "")).join(", ");
  const description = [tools[0]?.groupDescription, `Tools: ${names}.`, ...tools.map((tool) => tool.description)].join(
    " ",
  );
  return { name, description: description.trim(), tools };
}

export function accessOf(all: OutsideTool[], ledger: Ledger, settings: LoadedSettings): ToolAccess {
  const tools = all.filter(({ name, isActive, isIndirect }) => isActive || isIndirect || ledger.withheld.has(name));
  const picksGroups = settings.values["tools.mode"] === "mcp";
  const unitOf = ({ name, group }: OutsideTool) => (picksGroups ? group : name);
  const pinned = new Set(tools.filter((tool) => isListed(tool, settings)).map(unitOf));
  const others = tools.filter((tool) => !pinned.has(unitOf(tool)));
  return {
    tools,
    units: picksGroups
      ? [...Map.groupBy(others, unitOf)].map(groupUnit)
      : others.map((tool) => ({ name: tool.name, description: tool.description, tools: [tool] })),
    allowance: (tool) =>
      pinned.has(unitOf(tool)) ? "always allowed" : (ledger.added.get(tool.name) ?? ledger.added.get(tool.group)),
  };
}
