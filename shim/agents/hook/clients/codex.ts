import * as z from "zod";
import { HOOK_REPLY_BYTES, MiB } from "../../../../shared/limits.ts";
import type { Content } from "../../../features/sidecar/result.ts";
import { parseJson, statOf } from "../../../lib/files.ts";
import { type Client, contentOf, denyCall, type Replaceable, textsIn } from "../client.ts";
import type { HookEvent } from "../event.ts";
import { nativeSkillsOf } from "../native-skills.ts";
import { textFrom } from "../transcript.ts";

const CUT_FOR_MODEL = /^Warning: truncated output /;
const CUT_FOR_ROLLOUT = "\n... command output truncated for persistence ...\n";
/** A call's record is among the last few of the rollout. */
const ROLLOUT_END_BYTES = 2 * MiB;

const CommandRecord = z.object({
  payload: z.object({
    item: z.object({
      id: z.string(),
      exit_code: z.int(),
      aggregated_output: z.string(),
      parsed_cmd: z.array(z.object({ type: z.string() })).catch([]),
    }),
  }),
});
const McpResult = z.object({
  content: z.array(z.looseObject({ type: z.string() })),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().optional(),
});

const replaceBy = (text: string) => ({ continue: false, stopReason: text });

/** The event has neither the exit code nor more output than the model would get. The rollout has the one, and 64 KiB. */
function recordOf({ transcript_path: path = "", tool_use_id: id }: HookEvent) {
  const lines = textFrom(path, (statOf(path)?.size ?? 0) - ROLLOUT_END_BYTES).split("\n");
  const records = lines.flatMap((line) => (line.includes(id) && CommandRecord.safeParse(parseJson(line)).data) || []);
  return records.findLast(({ payload }) => payload.item.id === id)?.payload.item;
}

function commandOf(shown: string, event: HookEvent): Replaceable {
  const record = recordOf(event);
  const isCut = CUT_FOR_MODEL.test(shown);
  const text = record && isCut ? record.aggregated_output : shown;
  // Codex has no other way to read a file, and what it shows whole is what the model asked for.
  const isRead = record?.parsed_cmd.length && record.parsed_cmd.every(({ type }) => type === "read");
  const ending = `Process exited with ${record ? `code ${record.exit_code}` : "a code that Codex did not give"}`;
  const failure = record?.exit_code ? ending : undefined;
  // With no record, a receipt could pass a failure off as a success.
  const isReport = !record || (Boolean(isRead) && !isCut);
  const gap = text.includes(CUT_FOR_ROLLOUT) ? "\n[Codex kept only the start and the end of this output.]" : "";
  return {
    result: { content: contentOf(shown), texts: [text], failure, isCut, isReport },
    replace: ({ content, isRewritten }) =>
      replaceBy(isRewritten ? textsIn(content).join("\n") + gap : `${ending}\nOutput:\n${textsIn(content).join("\n")}`),
  };
}

function mcpResultOf({ structuredContent, isError, ...response }: z.infer<typeof McpResult>): Replaceable {
  // The model is given the structured form where there is one.
  const content = structuredContent ? contentOf(JSON.stringify(structuredContent)) : (response.content as Content);
  const texts = textsIn(content);
  return {
    // Only text can take a result's place, so one with images is kept unless it holds a key.
    result: {
      content,
      texts,
      failure: isError ? "The tool failed" : undefined,
      isReport: texts.length < content.length,
    },
    replace: (replacement) => replaceBy(textsIn(replacement.content).join("\n")),
  };
}

export const codex: Client = {
  capabilities: (invocation) => ({
    replyBytes: HOOK_REPLY_BYTES,
    listsNamesOnly: true,
    native: nativeSkillsOf("codex", invocation),
  }),
  promptOf: (text) => text,
  resultOf(event) {
    const { tool_name: tool, tool_use_id: id, tool_response: response } = event;
    // In code mode the result goes to a script, which a replacement would break.
    if (id.startsWith("exec-")) return undefined;
    if (tool === "Bash" && typeof response === "string") return commandOf(response, event);
    const result = McpResult.safeParse(response).data;
    return result && mcpResultOf(result);
  },
  refuse: denyCall,
};
