// Neither host lets an extension replace a message before it is stored. So the stored one is changed, in memory and on
// disk, before anything reads it: a request, a summary, a fork or the next session.
import { existsSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { sha256 } from "../../../../shared/digest.ts";
import { messageOf } from "../../../../shared/errors.ts";
import { parseJson, readText, writeUserFile } from "../../../lib/files.ts";
import type { HostName } from "../../../settings/places.ts";
import { outputIn, patchFor, type Replace } from "./output-messages.ts";
import { Session } from "./session.ts";
import { DEADLINE_MS, type ResultHandler } from "./tool-results.ts";

const ROLES = ["bashExecution", "pythonExecution", "custom"];
const BEFORE_READING = ["agent_end", "session_before_tree", "session_before_switch"];
const OWN_EVENTS = { pi: ["session_before_fork"], omp: ["session_before_branch"] };
/** OMP gives a shutdown handler 2 s. */
export const SHUTDOWN_MS = { omp: 1500, pi: DEADLINE_MS.pi };

const mayHoldOutput = ({ role }: { role: string }): boolean => ROLES.includes(role);

async function save(changed: SessionEntry[], { sessionManager }: ExtensionContext): Promise<void> {
  const manager: typeof sessionManager & { rewriteEntries?(): Promise<void> } = sessionManager;
  if (manager.rewriteEntries) return manager.rewriteEntries();
  // Pi has no such call. It opens its file for each line that it adds, so the file can be replaced in between.
  const file = manager.getSessionFile();
  if (!file || !existsSync(file)) return;
  const byId = new Map(changed.map((entry) => [entry.id, JSON.stringify(entry)]));
  const lines = readText(file).split("\n");
  writeUserFile(file, lines.map((line) => byId.get(Object(parseJson(line)).id) ?? line).join("\n"));
}

export function interceptMessages(api: ExtensionAPI, host: HostName, handler: ResultHandler): void {
  /** A host has several copies of a message, and each must get the same text, from files that are read only once. */
  const patches = new Map<string, Promise<object | undefined>>();
  const seen = new WeakSet<SessionEntry>();

  async function mend(stored: object, ctx: ExtensionContext, deadlineMs: number): Promise<boolean> {
    const message = outputIn(stored);
    if (!message) return false;
    const key = sha256(JSON.stringify(message));
    if (!patches.has(key)) {
      const signal = AbortSignal.timeout(deadlineMs);
      const replace: Replace = (output) => handler({ ...output, signal }, new Session(ctx));
      patches.set(key, patchFor(message, replace, ctx));
    }
    const patch = await patches.get(key);
    Object.assign(stored, patch);
    return patch !== undefined;
  }

  /** Mends the session's own entries, and `copies` of them. */
  async function mendAll(ctx: ExtensionContext, copies: { role: string }[] = [], deadlineMs = DEADLINE_MS[host]) {
    const changed: SessionEntry[] = [];
    const entries = ctx.sessionManager
      .getEntries()
      .filter((entry) => (entry.type === "message" ? mayHoldOutput(entry.message) : entry.type === "custom_message"))
      .filter((entry) => !seen.has(entry));
    await Promise.all([
      ...copies.filter(mayHoldOutput).map((message) => mend(message, ctx, deadlineMs)),
      ...entries.map(async (entry) => {
        if (await mend(entry.type === "message" ? entry.message : entry, ctx, deadlineMs)) changed.push(entry);
        seen.add(entry);
      }),
    ]);
    if (changed.length === 0) return;
    await save(changed, ctx).catch((error) =>
      new Session(ctx).tell(`Sluice could not redact this session's file: ${messageOf(error)}`, "warning"),
    );
  }

  api.on("message_start", async ({ message }, ctx) => {
    if (mayHoldOutput(message)) await mend(message, ctx, DEADLINE_MS[host]);
  });
  api.on("context", async ({ messages }, ctx) => {
    await mendAll(ctx, messages);
    return messages.some(mayHoldOutput) ? { messages } : undefined;
  });
  for (const event of [...BEFORE_READING, ...OWN_EVENTS[host]]) api.on(event as "agent_end", (_, ctx) => mendAll(ctx));
  api.on("session_shutdown", (_, ctx) => mendAll(ctx, [], SHUTDOWN_MS[host]));

  if (host === "pi") {
    api.on("session_before_compact", ({ preparation }, ctx) =>
      mendAll(ctx, [...preparation.messagesToSummarize, ...preparation.turnPrefixMessages]),
    );
  } else {
    // A handler of `session_before_compact` would stop OMP from compacting in the background.
    api.on("session.compacting" as "context", ({ messages }, ctx) => mendAll(ctx, messages));
  }
}
