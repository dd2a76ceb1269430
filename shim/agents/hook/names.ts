// The three clients' names for events and tools. None uses another's name for something else.
import { MCP_SERVER } from "./registration.ts";

const PHASES = {
  SessionStart: "start",
  SubagentStart: "subagent-start",
  UserPromptSubmit: "prompt",
  BeforeAgent: "prompt",
  PreToolUse: "before-tool",
  BeforeTool: "before-tool",
  PostToolUse: "after-tool",
  PostToolUseFailure: "after-tool",
  AfterTool: "after-tool",
} as const;
export type Phase = (typeof PHASES)[keyof typeof PHASES];

export const phaseOf = (event: string): Phase | undefined => new Map(Object.entries(PHASES)).get(event);

const TOOLS = {
  read: ["Read", "read_file", "read_many_files"],
  bash: ["Bash", "run_shell_command"],
  edit: ["Edit", "MultiEdit", "NotebookEdit", "replace", "apply_patch"],
  write: ["Write", "write_file"],
  ask: ["AskUserQuestion", "ask_user"],
  task: ["Agent", "Task", "invoke_agent"],
};

/** The pipeline's name for a tool. */
export const toolOf = (name: string): string =>
  Object.entries(TOOLS).find(([, names]) => names.includes(name))?.[0] ?? name.replace(/^mcp_+/, "mcp__");

/** The name that `sluice mcp` gave a tool, if it is one of those. */
export const ownToolOf = (name: string): string | undefined =>
  new RegExp(`^mcp_+${MCP_SERVER}_+((?:context|skill)_[a-z]+)$`).exec(name)?.[1];

/** A call's arguments under the pipeline's names. Codex gives a patch as a command. */
export function inputOf(name: string, input: Record<string, unknown>): Record<string, unknown> {
  const { file_path: path, ...rest } = input;
  if (name === "apply_patch") return { input: input.command };
  return typeof path === "string" ? { path, ...rest } : input;
}
