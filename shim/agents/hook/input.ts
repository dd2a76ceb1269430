// Most events are tool calls that need no answer. This tells them apart before zod or the pipeline is loaded.
import { readSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { decode } from "../../../shared/decode.ts";
import { homeOf } from "../../settings/places.ts";
import { isRefreshDue } from "./refresh.ts";

const NAMES_A_SKILL = /\bsnapshots\b|\bskill:/;

/** `process.stdin` takes longer to set up than all the rest of an idle event, so it only reads what a pipe is late with. */
export async function readInput(): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  try {
    do {
      const chunk = Buffer.allocUnsafe(64 * 1024);
      chunks.push(chunk.subarray(0, readSync(0, chunk)));
    } while (chunks.at(-1)!.length > 0);
  } catch {
    chunks.push(await buffer(process.stdin));
  }
  return Buffer.concat(chunks);
}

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
