import type { Target } from "../host/tool-list.ts";
import type { ToolAccess } from "./access.ts";

const NAMES_SHOWN = 40;

const some = (names: string[]): string =>
  names.slice(0, NAMES_SHOWN).join(", ") +
  (names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "");

const wayOn = (name: string): string =>
  `Go on with the tools that are enabled. If the task needs it, ask the user to write ${name} in their next message, which enables it.`;

export const notEnabled = (tool: string): string =>
  `${tool} is not enabled for this task, so it did not run. ${wayOn(tool)}`;

/** Why a call must not run and how the model can go on, or nothing if it may. */
export function refusalOf(target: Target, { tools, allowance }: ToolAccess): string | undefined {
  if ("tool" in target) {
    const tool = tools.find(({ name }) => name === target.tool);
    return tool && !allowance(tool) ? notEnabled(tool.name) : undefined;
  }
  const group = target.resourcesOf;
  if (group === undefined) {
    const servers = tools
      .filter((tool) => tool.group.startsWith("mcp__") && allowance(tool))
      .map((tool) => tool.group.slice("mcp__".length));
    return `While tools are filtered, this needs a \`server\` argument. Enabled servers: ${some([...new Set(servers)]) || "none"}.`;
  }
  // A server with no tools is never a candidate, so nothing could enable it.
  const members = tools.filter((tool) => tool.group === group);
  if (members.length === 0 || members.some(allowance)) return undefined;
  return `The server ${group} is not enabled for this task, so its resources were not read. ${wayOn(group)}`;
}

/** The host finds indirect tools whether or not they may run, so the model is told which may. Names only. */
export function indirectNotice({ tools, allowance }: ToolAccess): string | undefined {
  const indirect = tools.filter(({ isIndirect }) => isIndirect);
  if (indirect.length === 0) return undefined;
  const names = indirect.filter(allowance).map(({ name }) => name.replaceAll("<", "&lt;"));
  return `<sluice-tools>Of the tools reached through search or code, only these are enabled: ${names.join(", ") || "none"}.</sluice-tools>`;
}
