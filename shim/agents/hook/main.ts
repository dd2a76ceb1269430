// `sluice hook`. It loads apart from the other commands, since it runs on every prompt.
import { writeSync } from "node:fs";
import * as z from "zod";
import { describeIssue, messageOf } from "../../../shared/errors.ts";
import { marked } from "../../../shared/marks.ts";
import { parseJson } from "../../lib/files.ts";
import { forgoBackground } from "../../lib/waiting.ts";
import { replyTo } from "./adapter.ts";
import { HookEvent } from "./event.ts";
import { phaseOf } from "./names.ts";
import { HOOK_AGENTS, type HookAgent } from "./registration.ts";

/** Setup writes these two, and loading `parseArgs` for them would slow every prompt. */
function optionsIn(args: string[]): { agent?: HookAgent; hasMcp: boolean } {
  const words = args.flatMap((word) => word.split("="));
  const at = words.indexOf("--agent");
  const agent = at < 0 ? undefined : HOOK_AGENTS.find((one) => one === words[at + 1]);
  if (at >= 0 && !agent) throw new Error(`--agent must be one of ${HOOK_AGENTS.join(", ")}.`);
  const unknown = words.find((word, n) => word !== "--agent" && word !== "--mcp" && words[n - 1] !== "--agent");
  if (unknown !== undefined) throw new Error(`${unknown} is not an option. There are --agent and --mcp.`);
  return { agent, hasMcp: words.includes("--mcp") };
}

/** Setting up the stream would slow every reply, so it only finishes what the pipe is not ready for. */
async function writeOutput(text: string): Promise<void> {
  let rest = Buffer.from(text);
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {
    // An agent that has stopped listening is told nothing.
    await new Promise((done) => process.stdout.on("error", done).write(rest, done));
  }
}

/** Whatever goes wrong, the user's prompt goes on: the exit code is 0, and the reason is on stderr. */
export async function main(argv: string[], input: Uint8Array): Promise<void> {
  // Compiling a schema pays off only over many parses.
  z.config({ jitless: true });
  forgoBackground();
  const lifetime = new AbortController();
  try {
    const options = optionsIn(argv.slice(3));
    const { data: event, error } = HookEvent.safeParse(parseJson(input));
    if (error) throw new Error(`That is no hook event. ${describeIssue(error.issues[0]!)}.`);
    if (!phaseOf(event.hook_event_name)) return;
    const reply = await replyTo(event, options, lifetime.signal);
    if (reply) await writeOutput(`${JSON.stringify(reply)}\n`);
  } catch (error) {
    console.error(`sluice hook: ${marked(messageOf(error))}`);
  } finally {
    lifetime.abort();
  }
}
