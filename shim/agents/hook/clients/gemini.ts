import * as z from "zod";
import { snapshotRootOf } from "../../../catalog/snapshot-cache.ts";
import { homeOf } from "../../../settings/places.ts";
import { type Client, contentOf, type Replaceable, textsIn } from "../client.ts";
import type { HookEvent } from "../event.ts";
import { nativeSkillsOf } from "../native-skills.ts";

/** Gemini CLI puts what a session's start added before a prompt, and the files named with `@` after it. */
const NOT_TYPED = /^<hook_context>[^<]*<\/hook_context>\s*|\s*--- Content from referenced files ---[\s\S]*/g;
const ESCAPING = "In this text, &lt; and &gt; stand for angle brackets. Write the brackets when you use any of it.";
/** A hook can replace a result only by denying it, which reaches the model as an error. */
const NO_FAILURE = "The tool did not fail. Sluice replaced its result by this:";

const UNTRUSTED = /^(<untrusted_context[^>\n]*>\n)([\s\S]*)(\n<\/untrusted_context>)$/;
const PROCESS_GROUP = /\nProcess Group PGID: \d+$/;
const ENDING = /\n((?:Exit Code|Signal): \w+)(?:\nSignal: \w+)?(?:\nBackground PIDs: [\d, ]+)?$/;
const CANCELLED = /^Command was (?:automatically )?cancelled[^\n]*?(?= Below is| There was)/;
const ENDING_CHARS = 1000;

const Part = z.union([z.string().transform((text) => ({ text })), z.object({ text: z.string().optional() })]);
const Response = z.object({
  llmContent: z.union([z.array(Part), Part.transform((part) => [part])]),
  error: z.object({ message: z.string() }).optional(),
});

const deny = (reason: string) => ({ decision: "deny", reason });

function resultOf({ tool_name: tool, tool_response }: HookEvent): Replaceable | undefined {
  const response = Response.safeParse(tool_response).data;
  if (!response) return undefined;
  const parts = response.llmContent.flatMap(({ text }) => text ?? []);
  const [, open = "", , close = ""] = UNTRUSTED.exec(parts[0] ?? "") ?? [];
  const text = parts.map((part) => UNTRUSTED.exec(part)?.[2] ?? part).join("\n");
  const isShell = tool === "run_shell_command";
  const output = isShell ? text.replace(/^Output: /, "").replace(PROCESS_GROUP, "") : text;
  const ending = isShell ? (ENDING.exec(output.slice(-ENDING_CHARS))?.[1] ?? CANCELLED.exec(output)?.[0]) : undefined;
  const failure = ending ?? (response.error && "The tool failed");
  // Only text can take a result's place, so one with images is kept unless it holds a key.
  const isReport = tool === "activate_skill" || parts.length < response.llmContent.length;
  return {
    result: { content: contentOf(text), texts: [output], failure, isReport },
    replace({ content }, context) {
      const replaced = open + textsIn(content).join("\n") + close;
      return deny([failure ? [] : NO_FAILURE, replaced, context || []].flat().join("\n"));
    },
  };
}

export const gemini: Client = {
  capabilities: (invocation) => ({
    readableFolders: [invocation.cwd, snapshotRootOf(homeOf(invocation))],
    native: nativeSkillsOf("gemini", invocation),
  }),
  promptOf: (text) => text.replace(NOT_TYPED, ""),
  // It escapes every angle bracket, which would spoil a skill's commands and code.
  encode: (context) => (context.includes("<sluice-loaded ") ? `${ESCAPING}\n\n${context}` : context),
  resultOf,
  refuse: deny,
  delegate: (prompt, { tool_input }) => ({ hookSpecificOutput: { tool_input: { ...tool_input, prompt } } }),
};
