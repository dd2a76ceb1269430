import { clip, oneLine } from "../../../shared/text.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { type Detour, judgeCall } from "./guard/judge.ts";
import { ADVICE } from "./texts.ts";

const MAX_PART_CHARS = 200;
const BETTER_TOOL: Record<Detour, string | undefined> = { search: undefined, read: "read", write: "edit" };

/** What to tell a model whose call goes round the index, if it does, and `tools` has a better way. */
export function adviceOn(
  tool: string,
  input: Record<string, unknown>,
  { invocation }: Workspace,
  tools: readonly string[],
) {
  const { detour, part } = judgeCall(tool, input, invocation.cwd) ?? {};
  const better = detour && BETTER_TOOL[detour];
  if (!detour || (better && !tools.includes(better))) return undefined;
  const advice = ADVICE[detour];
  if (!part) return { advice, refusal: `Not run. ${advice}` };
  const shown = clip(oneLine(part), MAX_PART_CHARS);
  return { advice, refusal: `Not run, because of the part \`${shown}\`. ${advice} Run the other parts without it.` };
}
