// `sluice hook`, for Claude Code and Codex. It loads apart from the other commands, since it runs on every prompt.
import { parseArgs } from "node:util";
import * as z from "zod";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { marked } from "../../../shared/marks.ts";
import { parseJson } from "../../lib/files.ts";
import { HookAgent, HookEvent } from "./event.ts";
import { writeOutput } from "./stdio.ts";

const ANSWERED = ["SessionStart", "UserPromptSubmit", "PostToolUse"];

/** Whatever goes wrong, the user's prompt goes on: the exit code is 0, and the reason is on stderr. */
export async function main(argv: string[], input: Uint8Array): Promise<void> {
  // Compiling a schema pays off only over many parses.
  z.config({ jitless: true });
  const lifetime = new AbortController();
  try {
    const { values } = parseArgs({ args: argv.slice(3), options: { agent: { type: "string" } } });
    const agent = HookAgent.safeParse(values.agent);
    if (agent.error) throw new Error(agent.error.issues[0]!.message);
    const { data: event, error } = HookEvent.safeParse(parseJson(input));
    if (error) throw new Error(`That is no hook event. ${describeIssue(error.issues[0]!)}.`);
    if (!ANSWERED.includes(event.hook_event_name)) return;
    const invocation = { env: process.env, cwd: event.cwd ?? process.cwd(), trustsProject: true };
    // Not sooner, since a schema takes its `jitless` from the moment that it is made.
    const { replyTo } = await import("./adapter.ts");
    const { forModel, forUser } = await replyTo(event, agent.data, invocation, lifetime.signal);
    const hookSpecificOutput = forModel
      ? { hookEventName: event.hook_event_name, additionalContext: forModel }
      : undefined;
    const systemMessage = forUser ? marked(forUser) : undefined;
    if (forModel || forUser) writeOutput(`${JSON.stringify({ hookSpecificOutput, systemMessage })}\n`);
  } catch (error) {
    console.error(`sluice hook: ${marked(messageOf(error))}`);
  } finally {
    lifetime.abort();
  }
}
