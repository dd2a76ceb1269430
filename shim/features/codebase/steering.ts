import type { Workspace } from "../../catalog/workspace.ts";
import { type Detour, judgeCall } from "./guard/judge.ts";
import { ADVICE } from "./texts.ts";

const BETTER_TOOL: Record<Detour, string | undefined> = { search: undefined, read: "read", write: "edit" };

/** What to tell a model whose call goes round the index, if it does, and `tools` has a better way. */
export function adviceOn(
  tool: string,
  input: Record<string, unknown>,
  { invocation }: Workspace,
  tools: readonly string[],
) {
  const detour = judgeCall(tool, input, invocation.cwd);
  const better = detour && BETTER_TOOL[detour];
  return !detour || (better && !tools.includes(better)) ? undefined : ADVICE[detour];
}
