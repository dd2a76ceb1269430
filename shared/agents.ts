export const AGENT_TITLES = {
  pi: "Pi",
  omp: "OMP",
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
} as const;
export type Agent = keyof typeof AGENT_TITLES;
export const AGENTS = Object.keys(AGENT_TITLES) as Agent[];
