// Where each agent keeps its configuration and its skills.
import { homedir } from "node:os";
import { join } from "node:path";
import { AGENTS, type Agent } from "../../shared/agents.ts";
import { agentFoldersOf, expandPath, type Invocation } from "../settings/places.ts";

export const agentNamed = (text: string): Agent | undefined =>
  AGENTS.find((agent) => agent === text.toLowerCase().replace(/(?<=^claude)-code$|(?<=^gemini)-cli$/, ""));

/** What OMP keeps outside its agent folder, which a profile moves too. */
export function ompRootOf({ env }: Invocation): { root: string; hasProfile: boolean } {
  const profile = (env.OMP_PROFILE ?? env.PI_PROFILE ?? "").trim();
  const hasProfile = profile !== "" && profile !== "default";
  const root = join(homedir(), env.PI_CONFIG_DIR || ".omp");
  return { root: hasProfile ? join(root, "profiles", profile) : root, hasProfile };
}

export function configFolderOf(agent: Agent, invocation: Invocation): string {
  const { env, cwd } = invocation;
  if (agent === "claude") return expandPath(env.CLAUDE_CONFIG_DIR || "~/.claude", cwd);
  if (agent === "codex") return expandPath(env.CODEX_HOME || "~/.codex", cwd);
  if (agent === "gemini") return join(expandPath(env.GEMINI_CLI_HOME || "~", cwd), ".gemini");
  if (agent === "opencode") return join(expandPath(env.XDG_CONFIG_HOME || "~/.config", cwd), "opencode");
  const { root, hasProfile } = ompRootOf(invocation);
  return agent === "omp" && hasProfile ? join(root, "agent") : agentFoldersOf({ ...invocation, host: agent })[0]!;
}
