// OpenCode's tool calls, in the pipeline's names.
import type { EventOf } from "../../pipeline/types.ts";
import { expandPath } from "../../settings/places.ts";
import { changesIn } from "../file-changes.ts";
import type { Fields } from "./messages.ts";

export type ToolCall = EventOf<"tool-call">;

const NAMES = new Map([
  ["apply_patch", "edit"],
  ["question", "ask"],
]);
const ARGUMENTS = new Map([
  ["filePath", "path"],
  ["patchText", "input"],
]);
const FILE_TOOLS = ["read", "edit", "write"];

export function callOf(name: string, args: Fields, cwd: string): ToolCall {
  const tool = NAMES.get(name) ?? name;
  if (!FILE_TOOLS.includes(tool)) return { type: "tool-call", tool, input: args };
  const input = Object.fromEntries(Object.entries(args).map(([key, value]) => [ARGUMENTS.get(key) ?? key, value]));
  return { type: "tool-call", tool, input, changes: changesIn(tool, input, cwd) };
}

/** OpenCode calls an MCP tool `SERVER_TOOL`. Nothing if it is of none of these servers. */
export function mcpNameOf(name: string, servers: string[]): string | undefined {
  const server = servers.map((one) => one.replace(/[^\w-]/g, "_")).find((one) => name.startsWith(`${one}_`));
  return server && `mcp__${server}__${name.slice(server.length + 1)}`;
}

export function filesOf({ tool, input: { path }, changes = [] }: ToolCall, cwd: string): string[] {
  if (tool !== "read") return changes.flatMap((change) => change.path ?? []);
  return typeof path === "string" && !path.includes("://") ? [expandPath(path, cwd)] : [];
}
