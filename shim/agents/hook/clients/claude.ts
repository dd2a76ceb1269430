import { dirname, join } from "node:path";
import * as z from "zod";
import { HOOK_REPLY_BYTES } from "../../../../shared/limits.ts";
import type { Content } from "../../../features/sidecar/result.ts";
import { isInside, statOf } from "../../../lib/files.ts";
import { type Client, contentOf, denyCall, type Replaceable, textsIn } from "../client.ts";
import type { HookEvent } from "../event.ts";
import { nativeSkillsOf } from "../native-skills.ts";

/** The end of a background command or a subagent comes as a prompt, with the subagent's own words in it. */
const NOTIFICATION = /^\s*<task-notification>/;
const SAVED_TO = /^Error: result .* Output has been saved to (.+)\.$/m;

const Command = z.looseObject({
  stdout: z.string(),
  stderr: z.string().default(""),
  isImage: z.literal(false).optional(),
  persistedOutputPath: z.string().optional(),
});
const Blocks = z.union([z.string().transform(contentOf), z.array(z.looseObject({ type: z.string() }))]);

/** A replacement must have the shape of the tool's own result, or it is ignored. */
const updated = (updatedToolOutput: unknown) => ({ hookSpecificOutput: { updatedToolOutput } });

const filesOf = (file: string | undefined) =>
  file && statOf(file)?.isFile() ? { fullOutputFile: file, copies: [file] } : {};

function commandOf(response: z.infer<typeof Command>): Replaceable {
  const { stdout, stderr, persistedOutputPath, persistedOutputSize: _, ...rest } = response;
  const text = stderr ? `${stdout}\n${stderr}` : stdout;
  const failure = response.interrupted ? "Command was interrupted" : undefined;
  return {
    result: { content: contentOf(text), texts: [text], details: response, failure, ...filesOf(persistedOutputPath) },
    replace: ({ content, details, isRewritten }) =>
      updated(isRewritten ? { ...rest, stdout: textsIn(content).join("\n"), stderr: "" } : details),
  };
}

function blocksOf(content: Content, { tool_response, transcript_path = "", session_id }: HookEvent): Replaceable {
  const named = typeof tool_response === "string" ? SAVED_TO.exec(tool_response)?.[1] : undefined;
  // A server can write those words too, and name any file.
  const file = named && isInside(join(dirname(transcript_path), session_id), named) ? named : undefined;
  return {
    result: { content, texts: textsIn(content), ...filesOf(file) },
    replace: (replacement) => updated(replacement.content),
  };
}

/** Only Claude Code knows the shape of any other result, so that can lose its keys and no more. */
const otherOf = (details: unknown): Replaceable => ({
  result: { content: [], texts: [], details, isReport: true },
  replace: (replacement) => updated(replacement.details),
});

export const claude: Client = {
  capabilities: (invocation) => ({
    replyBytes: HOOK_REPLY_BYTES,
    asksBeforeReads: true,
    // No event or file tells of a rewind in time. Under `-p` there is none.
    rewindsUnseen: ![undefined, "sdk-cli"].includes(invocation.env.CLAUDE_CODE_ENTRYPOINT),
    native: nativeSkillsOf("claude", invocation),
  }),
  promptOf: (text) => (NOTIFICATION.test(text) ? undefined : text),
  resultOf(event) {
    const { tool_name: tool, tool_response: response } = event;
    // A call that failed has none.
    if (response === undefined) return undefined;
    const command = tool === "Bash" && Command.safeParse(response).data;
    if (command) return commandOf(command);
    const blocks = tool.startsWith("mcp__") && Blocks.safeParse(response).data;
    return blocks ? blocksOf(blocks as Content, event) : otherOf(response);
  },
  refuse: denyCall,
  delegate: (prompt, { tool_input }) => ({ hookSpecificOutput: { updatedInput: { ...tool_input, prompt } } }),
};
