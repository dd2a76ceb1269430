// `sluice hook`, for Claude Code and Codex. It loads apart from the other commands, since it runs on every prompt.
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { marked } from "../../../shared/marks.ts";
import { parseJson } from "../../lib/files.ts";
import { homeOf } from "../../settings/places.ts";
import { HookAgent, HookEvent } from "./event.ts";
import { isRefreshDue } from "./refresh.ts";

async function replyTo(event: HookEvent, agent: HookAgent, signal: AbortSignal) {
  const invocation = { env: process.env, cwd: event.cwd ?? process.cwd(), trustsProject: true };
  const { hook_event_name: name, tool_input } = event;
  const mayMatter =
    name === "PostToolUse" &&
    (/\bsnapshots\b/.test(JSON.stringify(tool_input) ?? "") || isRefreshDue(homeOf(invocation)));
  if (name !== "SessionStart" && name !== "UserPromptSubmit" && !mayMatter) return undefined;
  return (await import("./adapter.ts")).replyTo(event, agent, invocation, signal);
}

/** Whatever goes wrong, the user's prompt goes on: the exit code is 0, and the reason is on stderr. */
export async function main(argv: string[]): Promise<void> {
  const lifetime = new AbortController();
  try {
    const { values } = parseArgs({ args: argv.slice(3), options: { agent: { type: "string" } } });
    const agent = HookAgent.safeParse(values.agent);
    if (agent.error) throw new Error(agent.error.issues[0]!.message);
    const { data: event, error } = HookEvent.safeParse(parseJson(await buffer(process.stdin)));
    if (error) throw new Error(`That is no hook event. ${describeIssue(error.issues[0]!)}.`);
    const { forModel, forUser } = (await replyTo(event, agent.data, lifetime.signal)) ?? {};
    const hookSpecificOutput = forModel
      ? { hookEventName: event.hook_event_name, additionalContext: forModel }
      : undefined;
    const systemMessage = forUser ? marked(forUser) : undefined;
    if (forModel || forUser) console.log(JSON.stringify({ hookSpecificOutput, systemMessage }));
  } catch (error) {
    console.error(`sluice hook: ${marked(messageOf(error))}`);
  } finally {
    lifetime.abort();
  }
}
