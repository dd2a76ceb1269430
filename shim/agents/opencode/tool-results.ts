// OpenCode's three kinds of result, each as the pipeline takes it and with the way to replace it.
import * as z from "zod";
import { receiptIn } from "../../features/sidecar/replacement.ts";
import type { Replacement, ToolResult } from "../../features/sidecar/result.ts";
import { SCOPED_TOOLS } from "../../pipeline/model-tools.ts";
import { fullOutputOf, twinsOf } from "./full-output.ts";
import { checked, ENTRIES_KEY, Fields, type ToolPart } from "./messages.ts";
import { mcpNameOf, type ToolCall } from "./tool-calls.ts";

export interface Replaceable {
  result: Omit<ToolResult, "signal">;
  replace(replacement: Replacement): void;
}

const Output = z.object({ output: z.string(), metadata: Fields.optional() });
const McpPart = z.object({
  type: z.string(),
  text: z.string().optional(),
  resource: z.object({ text: z.string().optional(), blob: z.string().optional() }).optional(),
});
const McpOutput = z.object({ content: z.array(McpPart), metadata: Fields.optional() });

/** Their text was written for the model. */
const REPORTS = ["task", "skill", ...SCOPED_TOOLS.map(({ name }) => name)];
const CLOSING_WORDS = /\n\n<shell_metadata>\n([^<]*)\n<\/shell_metadata>$/;

export const isMcpOutput = (output: unknown): boolean => !("output" in Object(output));

const textOf = ({ content }: Replacement): string =>
  content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n\n");

const resultOf = ({ tool, input }: ToolCall, texts: string[], details: unknown): Replaceable["result"] => ({
  tool,
  input,
  content: texts.map((text) => ({ type: "text", text })),
  texts,
  details,
  isReport: REPORTS.includes(tool),
  copies: [],
});

/** Of a tool of OpenCode's or a plugin's, which OpenCode has cut already. */
export function ofOutput(call: ToolCall, given: unknown): Replaceable {
  const output = checked(Output, given);
  const { metadata } = output;
  const file = fullOutputOf(metadata);
  const files = file && { fullOutputFile: file, copies: [file], others: twinsOf(file), isCut: true };
  const result = { ...resultOf(call, [output.output], metadata), ...files };
  const isShell = call.tool === "bash";
  if (isShell && metadata?.exit !== 0) {
    const [closing = "", ending] = CLOSING_WORDS.exec(output.output) ?? [];
    result.texts = [output.output.slice(0, output.output.length - closing.length)];
    result.failure = ending ?? `Command exited with code ${metadata?.exit}`;
  }
  return {
    result,
    replace(replacement) {
      output.output = textOf(replacement);
      // The user is shown a command's `metadata.output`.
      output.metadata = { ...Object(replacement.details), ...(isShell && { output: output.output }) };
    },
  };
}

/** As its server gave it. */
export function ofMcpOutput(call: ToolCall, given: unknown, servers: string[]): Replaceable {
  const output = checked(McpOutput, given);
  // OpenCode would store it, and a server could pass it off as an entry or a stamp of ours.
  output.metadata = undefined;
  const texts = output.content.flatMap(({ text, resource }) => text ?? resource?.text ?? []);
  const files = output.content
    .map((part) => (part.resource ? { ...part, resource: { ...part.resource, text: undefined } } : part))
    .filter(({ type, resource }) => type === "image" || resource?.blob);
  return {
    result: resultOf({ ...call, tool: mcpNameOf(call.tool, servers) ?? `mcp__${call.tool}` }, texts, undefined),
    replace(replacement) {
      output.content = [{ type: "text", text: textOf(replacement) }, ...files];
      output.metadata = Object(replacement.details);
    },
  };
}

/** What the model gets of a stored result. Of a call that was stopped, that is what it had printed. */
export function sentTextOf({ state: { status, output, error, metadata } }: ToolPart): string {
  if (status === "completed") return output ?? "";
  return metadata?.interrupted === true && typeof metadata.output === "string" ? metadata.output : (error ?? "");
}

export function setSentText({ state }: ToolPart, text: string): void {
  if (state.status === "completed") state.output = text;
  else if (state.metadata?.interrupted === true) state.metadata.output = text;
  else state.error = text;
}

/** A stored result that OpenCode shows no plugin: that of a call which threw or was stopped, or of a `!command`. */
export function ofUnseen(call: ToolCall, part: ToolPart, isUsers: boolean, servers: string[]): Replaceable | undefined {
  const { state } = part;
  const isUnseen = state.status === "error" || (isUsers && state.status === "completed");
  if (!isUnseen || receiptIn(state.metadata)) return undefined;
  const { [ENTRIES_KEY]: entries, ...details } = state.metadata ?? {};
  const result = resultOf({ ...call, tool: mcpNameOf(call.tool, servers) ?? call.tool }, [sentTextOf(part)], details);
  const failure = details.interrupted ? "The tool was stopped" : "The tool failed";
  return {
    result: isUsers ? { ...result, isReport: true } : { ...result, failure },
    replace(replacement) {
      state.metadata = { ...Object(replacement.details), [ENTRIES_KEY]: entries };
      setSentText(part, textOf(replacement));
    },
  };
}
