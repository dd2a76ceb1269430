import { basename } from "node:path";
import * as z from "zod";
import { findEntryFile } from "../../shared/records/kinds.ts";
import type { ToolResult } from "../host/tool-results.ts";
import type { Settings } from "../settings/schema.ts";

const Input = z.object({ path: z.string().optional(), command: z.string().optional() });
const CAT_OF_ONE_FILE = /^cat +(?:"([^"$`]+)"|'([^']+)'|([^\s;&|<>$`*?]+))$/;

function opensSkill({ tool, input }: ToolResult): boolean {
  const { path, command = "" } = Input.safeParse(input).data ?? {};
  const file = tool === "read" ? path : tool === "bash" && CAT_OF_ONE_FILE.exec(command.trim())?.slice(1).find(Boolean);
  // OMP takes a range of lines after a colon.
  return file ? /^skill:\/\/[^/]+\/?$/i.test(file) || Boolean(findEntryFile([basename(file).split(":")[0]!])) : false;
}

/** A skill is there to be read whole. Any other file that was read is on disk already, and edits need its exact text. */
export const isSpared = (result: ToolResult, settings: Settings): boolean =>
  (result.tool === "read" && !settings["sidecar.captureReads"]) || opensSkill(result);
