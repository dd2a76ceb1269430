import { basename } from "node:path";
import * as z from "zod";
import { findEntryFile } from "../../../shared/records/kinds.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Depth } from "./host-files.ts";
import { limitPassed } from "./oversize.ts";
import type { ToolResult } from "./result.ts";

export type Treatment = { kind: "exact" } | { kind: "keys" } | { kind: "capture"; reason: string };

export const CallInput = z.object({ path: z.string().optional(), command: z.string().optional() }).catch({});
const CAT_OF_ONE_FILE = /^cat +(?:"([^"$`]+)"|'([^']+)'|([^\s;&|<>$`*?]+))$/;
/** These give a file's text, which edits need as it is, or the user's own answer. */
const EXACT_TOOLS = ["read", "edit", "write", "ask"];
/** What OMP reads from these addresses is the output of a tool or an agent, and no file of the user's. */
const OUTPUT_ADDRESS = /^(?:artifact|agent|history|mcp|xd):\/\//i;

export const isExact = (tool: string, { path = "" }: z.infer<typeof CallInput>): boolean =>
  EXACT_TOOLS.includes(tool) && !OUTPUT_ADDRESS.test(path);

export function opensSkill(tool: string, { path, command = "" }: z.infer<typeof CallInput>): boolean {
  const file = tool === "read" ? path : tool === "bash" && CAT_OF_ONE_FILE.exec(command.trim())?.slice(1).find(Boolean);
  // OMP takes a range of lines after a colon.
  return file ? /^skill:\/\/[^/]+\/?$/i.test(file) || Boolean(findEntryFile([basename(file).split(":")[0]!])) : false;
}

/** What is done with a result. Without `settings` nothing is captured, and keys are still redacted. */
export function treatmentOf(result: ToolResult, settings?: Settings): Treatment {
  const { tool, texts, fullOutputFile: file } = result;
  const input = CallInput.parse(result.input);
  // A skill is there to be read whole. Any other file that was read is on disk already.
  const isSpared =
    result.isReport || opensSkill(tool, input) || (tool === "read" && !settings?.["sidecar.captureReads"]);
  const hostLimit = result.isCut ? "the agent's own limit" : undefined;
  const reason = settings && !isSpared && (limitPassed(tool, { file, texts }, settings) ?? hostLimit);
  if (reason) return { kind: "capture", reason };
  return { kind: isExact(tool, input) ? "exact" : "keys" };
}

/** The file of an output that went to a script or another tool loses what the output would have lost by itself. */
export const depthFor = (file: string, settings?: Settings): Depth =>
  settings && limitPassed("bash", { file, texts: [] }, settings) ? "secrets" : "keys";
