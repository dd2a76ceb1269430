// `sluice hook`, for Claude Code and Codex. It loads apart from the other commands, since it runs on every prompt.
import { text } from "node:stream/consumers";
import * as z from "zod";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { parseJson } from "../../files.ts";
import { loadSettings } from "../../settings/load.ts";
import { gatherContext } from "./gather.ts";

const HookEvent = z.object({
  hook_event_name: z.string(),
  session_id: z.string().default(""),
  cwd: z.string().optional(),
  prompt: z.string().default(""),
});
export type HookEvent = z.infer<typeof HookEvent>;

async function contextFor(event: HookEvent): Promise<string> {
  const surroundings = { env: process.env, cwd: event.cwd ?? process.cwd(), trustsProject: true };
  return gatherContext(event, (await loadSettings(surroundings)).values, surroundings);
}

/** Whatever goes wrong, the user's prompt goes on: the exit code is 0, and the reason is on stderr. */
export async function main(): Promise<void> {
  try {
    const { data: event, error } = HookEvent.safeParse(parseJson(await text(process.stdin)));
    if (error) throw new Error(`That is no hook event. ${describeIssue(error.issues[0]!)}.`);
    const additionalContext = await contextFor(event);
    if (additionalContext)
      console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: event.hook_event_name, additionalContext } }));
  } catch (error) {
    console.error(`sluice hook: ${messageOf(error)}`);
  }
}
