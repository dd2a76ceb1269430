import { formatBytes, HOOK_REPLY_BYTES } from "../../../shared/limits.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { renderRecord } from "../../features/activation/render.ts";
import { describeMissing, openRequired } from "../../features/activation/required.ts";
import { bytesToLoad } from "../compose.ts";

/** What is amiss with the records that this repository requires. */
export async function checkRequired(workspace: Workspace) {
  const { catalog } = workspace;
  const names = [...catalog.scoping.required];
  const [missing, blocks]: [string[], string[]] = [[], []];
  for (const name of names) {
    try {
      blocks.push(await renderRecord(await openRequired(name, catalog), catalog, pathModeOf(workspace)));
    } catch (error) {
      missing.push(describeMissing(name, error));
    }
  }
  const bytes = bytesToLoad(blocks);
  const size = `What this repository requires takes ${formatBytes(bytes)}, and a hook's reply holds ${formatBytes(HOOK_REPLY_BYTES)}.`;
  const outcome = "Claude Code and Codex are told to read it from a file. Ask its maintainers to shorten it.";
  return { names, missing, tooLong: bytes > HOOK_REPLY_BYTES ? [`${size} ${outcome}`] : [] };
}
