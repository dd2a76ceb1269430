import { EARLIER_PROMPTS } from "../../../../shared/evidence/evidence.ts";
import type { Recent } from "../../../conversation/conversation.ts";
import { changesIn, toolPathOf } from "../../file-changes.ts";
import { splitNativeSkill } from "./native-skills.ts";
import { type Session, textOf } from "./session.ts";

/** What a queued prompt's own message holds of ours. */
const ADDITION = /\n<sluice-[\s\S]*/;
/** OMP's `read` takes a selector such as `:2-3` at the end. */
const SELECTOR = /:[^\\/]*$/;

function pathsOf(tool: string, input: Record<string, unknown>, cwd: string): string[] {
  if (tool !== "read") return changesIn(tool, input, cwd).flatMap(({ path }) => path ?? []);
  const { path } = input;
  return typeof path === "string" && !path.includes("://") ? [toolPathOf(path.replace(SELECTOR, ""), cwd)] : [];
}

/** Read from the active branch, so that it is right after a resume, a rewind or compaction. */
export function recentOf({ ctx, cwd }: Session): Recent {
  const prompts: string[] = [];
  const paths: string[] = [];
  for (const entry of ctx.sessionManager.getBranch().toReversed()) {
    if (prompts.length === EARLIER_PROMPTS) break;
    if (entry.type !== "message") continue;
    const { message } = entry;
    if (message.role === "user") prompts.unshift(splitNativeSkill(textOf(message)).words.replace(ADDITION, ""));
    if (message.role !== "assistant" || prompts.length > 0) continue;
    const calls = message.content.filter((part) => part.type === "toolCall");
    paths.unshift(...calls.flatMap((call) => pathsOf(call.name, Object(call.arguments), cwd)));
  }
  return { prompts, files: paths };
}
