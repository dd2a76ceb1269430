// `sluice hook`. It loads apart from the other commands, since it runs on every prompt.
import { parseArgs } from "node:util";
import * as z from "zod";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { marked } from "../../../shared/marks.ts";
import { parseJson } from "../../lib/files.ts";
import { replyTo } from "./adapter.ts";
import { HookEvent } from "./event.ts";
import { phaseOf } from "./names.ts";
import { HOOK_AGENTS } from "./registration.ts";
import { writeOutput } from "./stdio.ts";

const OPTIONS = { agent: { type: "string" }, mcp: { type: "boolean" } } as const;

/** Whatever goes wrong, the user's prompt goes on: the exit code is 0, and the reason is on stderr. */
export async function main(argv: string[], input: Uint8Array): Promise<void> {
  // Compiling a schema pays off only over many parses.
  z.config({ jitless: true });
  const lifetime = new AbortController();
  try {
    const { values } = parseArgs({ args: argv.slice(3), options: OPTIONS });
    const agent = HOOK_AGENTS.find((one) => one === values.agent);
    if (values.agent && !agent) throw new Error(`--agent must be one of ${HOOK_AGENTS.join(", ")}.`);
    const { data: event, error } = HookEvent.safeParse(parseJson(input));
    if (error) throw new Error(`That is no hook event. ${describeIssue(error.issues[0]!)}.`);
    if (!phaseOf(event.hook_event_name)) return;
    const reply = await replyTo(event, { agent, hasMcp: values.mcp === true }, lifetime.signal);
    if (reply) await writeOutput(`${JSON.stringify(reply)}\n`);
  } catch (error) {
    console.error(`sluice hook: ${marked(messageOf(error))}`);
  } finally {
    lifetime.abort();
  }
}
