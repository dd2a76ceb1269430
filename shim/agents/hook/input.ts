// Most events are tool calls that need no answer. This tells them apart before zod or the pipeline is loaded.
import { decode } from "../../../shared/decode.ts";
import { homeOf } from "../../settings/places.ts";
import { isRefreshDue } from "./refresh.ts";
import { noteTouched } from "./touched.ts";

export { readInput } from "./stdio.ts";

const NAMES_A_SKILL = /\bsnapshots\b|\bskill:/;

/** Whether an event needs no more than to have its files noted, which this does. */
export function isIdle(input: Uint8Array): boolean {
  try {
    const { hook_event_name, session_id, agent_id, tool_input, cwd = process.cwd() } = JSON.parse(decode(input));
    if (hook_event_name !== "PostToolUse") return false;
    const home = homeOf({ env: process.env, cwd, trustsProject: true });
    if (session_id && !agent_id) noteTouched(home, session_id, Object(tool_input), cwd);
    return !NAMES_A_SKILL.test(JSON.stringify(tool_input) ?? "") && !isRefreshDue(home);
  } catch {
    // `main` says what is wrong with it.
    return false;
  }
}
