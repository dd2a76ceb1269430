// Most events are tool calls that need no answer. This tells them apart before zod or the pipeline is loaded.
import { decode } from "../../../shared/decode.ts";
import { homeOf } from "../../settings/places.ts";
import { isRefreshDue } from "./refresh.ts";

export { readInput } from "./stdio.ts";

const NAMES_A_SKILL = /\bsnapshots\b|\bskill:/;

export function isIdle(input: Uint8Array): boolean {
  try {
    const { hook_event_name, tool_input, cwd = process.cwd() } = JSON.parse(decode(input));
    if (hook_event_name !== "PostToolUse" || NAMES_A_SKILL.test(JSON.stringify(tool_input) ?? "")) return false;
    return !isRefreshDue(homeOf({ env: process.env, cwd, trustsProject: true }));
  } catch {
    // `main` says what is wrong with it.
    return false;
  }
}
