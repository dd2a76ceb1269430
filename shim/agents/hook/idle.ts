// Most events are tool calls that need no answer. This tells them apart before zod or the pipeline is loaded.
import { decode } from "../../../shared/decode.ts";
import { KiB } from "../../../shared/limits.ts";
import { MARKER } from "../../../shared/redaction/markers.ts";
import { logIdOf, sessionFolderOf } from "../../catalog/hook-folders.ts";
import { isInside } from "../../lib/files.ts";
import { homeOf } from "../../settings/places.ts";
import { hasFalseEnd } from "./false-end.ts";
import { ownToolOf, phaseOf, toolOf } from "./names.ts";
import { isRefreshDue } from "./refresh-stamp.ts";
import { noteTouched } from "./touched.ts";
import { hasRemovals } from "./transcript.ts";
import { readWatch, type Watch } from "./watch.ts";

const NAMES_A_SKILL = /\bsnapshots\b|\bskill:|\b(?:SKILL|skill)\.md\b/;
/** No client cuts an output of this size. */
const UNCUT_BYTES = 8 * KiB;

/** Whether a result is neither too long, nor kept in a file of Claude Code's, nor holds a key. */
async function isPlain(response: unknown, { bytes, lines }: Watch): Promise<boolean> {
  const json = JSON.stringify(response);
  if (Buffer.byteLength(json) > Math.min(bytes, UNCUT_BYTES) || json.split("\\n").length > lines) return false;
  const { withoutKeys } = await import("../../features/sidecar/keys.ts");
  return !json.includes("tool-results") && withoutKeys(response) === response;
}

/** Whether an event needs no more than to have its files noted, which this does. */
export async function isIdle(input: Uint8Array): Promise<boolean> {
  try {
    const event = JSON.parse(decode(input));
    const { session_id = "", agent_id, tool_name = "", tool_input = {}, tool_response, cwd = process.cwd() } = event;
    const [phase, tool, call] = [phaseOf(event.hook_event_name), toolOf(tool_name), JSON.stringify(tool_input)];
    if (phase === "before-tool") {
      if (tool === "read") return isInside(cwd, tool_input.file_path) && !NAMES_A_SKILL.test(call);
      return tool !== "task" && !ownToolOf(tool_name) && !call.match(MARKER);
    }
    if (phase !== "after-tool") return false;

    const home = homeOf({ env: process.env, cwd, trustsProject: true });
    const folder = sessionFolderOf(home, logIdOf(session_id, agent_id));
    noteTouched(folder, tool_input, cwd);
    const watch = readWatch(folder);
    if (!watch || tool === "task" || NAMES_A_SKILL.test(call) || isRefreshDue(home)) return false;
    if (hasFalseEnd(event.error ?? "")) return false;
    if (watch.transcriptAt !== undefined && hasRemovals(event.transcript_path, watch.transcriptAt)) return false;
    return (
      tool_response === undefined || ["read", "edit", "write"].includes(tool) || (await isPlain(tool_response, watch))
    );
  } catch {
    // `main` says what is wrong with it.
    return false;
  }
}
