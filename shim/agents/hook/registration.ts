// What an agent's configuration must have for the hook to do its work.

export const HOOK_AGENTS = ["claude", "codex", "gemini"] as const;
export type HookAgent = (typeof HOOK_AGENTS)[number];

/** The name under which `sluice mcp` is registered, which is part of its tools' names. */
export const MCP_SERVER = "sluice";

/** `--mcp` says that the agent has `sluice mcp` too, without which stored output would be out of its reach. */
export const hookArgsOf = (agent: HookAgent): string[] => ["hook", "--agent", agent, "--mcp"];

/** The events to register, each with its matcher. An empty one stands for none. */
export const HOOK_EVENTS: Record<HookAgent, Record<string, string>> = {
  claude: {
    SessionStart: "",
    UserPromptSubmit: "",
    SubagentStart: "",
    PreToolUse: `^(?:Read|Agent|Task|Edit|Write|mcp__${MCP_SERVER}__.*)$`,
    PostToolUse: "",
    PostToolUseFailure: "",
  },
  codex: {
    SessionStart: "",
    UserPromptSubmit: "",
    PreToolUse: `^(?:apply_patch|mcp__${MCP_SERVER}__.*)$`,
    PostToolUse: "",
  },
  gemini: {
    SessionStart: "",
    BeforeAgent: "",
    BeforeTool: `^(?:write_file|replace|invoke_agent|mcp_${MCP_SERVER}_.*)$`,
    AfterTool: "",
  },
};
