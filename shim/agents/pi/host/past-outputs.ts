// A session's earlier output as the pipeline takes it, and the events at which some leaves the model's context.
import type { ContextEvent, ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Message, PastOutput } from "../../../features/sidecar/past/output.ts";
import { receiptIn } from "../../../features/sidecar/replacement.ts";
import type { HostName } from "../../../settings/places.ts";
import { answerPath, FOOTER_CHARS, findFullOutput } from "./full-output.ts";
import { JOBS_TYPE, jobsIn, outputIn } from "./output-messages.ts";
import { Originals } from "./overwritten.ts";
import { Session, textOf } from "./session.ts";
import { SHUTDOWN_MS } from "./stored-messages.ts";
import { signalFor } from "./tool-results.ts";

type HostMessage = ContextEvent["messages"][number];
type Result = Extract<HostMessage, { role: "toolResult" }>;
type Calls = Map<string, { input: Record<string, unknown>; since: number }>;
type Pointers = Map<string, string> | undefined;

export interface PastOutputHooks {
  /** Gets all that compactions have dropped from the branch, each time. May give a note to follow the summary. */
  onDropped(outputs: PastOutput[], session: Session, signal: AbortSignal): Promise<string | undefined>;
  /** Gives the texts to send in place of results, by key. */
  onRequest(messages: () => Message[], session: Session, signal: AbortSignal): Promise<Pointers>;
  /** The same, for the request that writes a compaction's summary. */
  onSummary(session: Session): Promise<Pointers>;
}

/** About what a provider charges for an image, in characters. */
const IMAGE_CHARS = 6000;
/** OMP shows only the start of a subagent's long answer, in the result or the job of one of these tools. */
const CUT_ANSWER = /^<preview full-output="agent:\/\/([^"\n]+)">\n(.*?)\n<\/preview>$/gms;
const SUBAGENT_TOOLS = ["task", "hub"];

/** Some providers number their calls anew in each reply. */
const keyOf = ({ toolCallId, timestamp }: Result): string => `${toolCallId}@${timestamp}`;

function noteCalls(message: HostMessage, calls: Calls): void {
  if (message.role !== "assistant") return;
  for (const part of message.content)
    if (part.type === "toolCall") calls.set(part.id, { input: part.arguments, since: message.timestamp });
}

function outputOf(result: Result, calls: Calls, ctx: ExtensionContext, original?: string): PastOutput {
  const { toolName, details, isError, content } = result;
  const { input, since = Infinity } = calls.get(result.toolCallId) ?? {};
  const text = original ?? textOf({ content: content.filter(({ type }) => type === "text") });
  return {
    key: keyOf(result),
    // OMP reaches an indirect tool through `write`.
    tool: (toolName === "write" && /^xd:\/\/([^/]+)/i.exec(String(input?.path))?.[1]) || toolName,
    input,
    text,
    isError,
    receipt: receiptIn(details),
    async fullFile() {
      const footer = toolName === "bash" ? text.slice(-FOOTER_CHARS) : "";
      return (await findFullOutput(details, footer, since, ctx)).copies[0];
    },
  };
}

/** The output in an entry, which is its `original` if OMP has overwritten that. */
function outputsIn(entry: SessionEntry, original: string | undefined, calls: Calls, ctx: ExtensionContext) {
  if (entry.type === "custom_message")
    return entry.customType === JOBS_TYPE ? jobsIn(entry, original ?? textOf(entry), ctx) : [];
  if (entry.type !== "message") return [];
  if (entry.message.role === "toolResult") {
    const output = outputOf(entry.message, calls, ctx, original);
    return original || !("prunedAt" in entry.message) ? [output] : [];
  }
  const message = outputIn(entry.message);
  if (!message || !("output" in message)) return [];
  const { role, command, code, output: text, details } = message;
  const tool = role === "bashExecution" ? "bash" : "python";
  const input = { command: command ?? code };
  return [{ key: entry.id, tool, input, text, isError: false, receipt: receiptIn(details) }];
}

function withWholeAnswers(output: PastOutput, ctx: ExtensionContext): PastOutput[] {
  const cut = SUBAGENT_TOOLS.includes(output.tool) ? [...output.text.matchAll(CUT_ANSWER)] : [];
  const answers = cut.map(([, agent = "", text = ""]) => ({
    key: `${output.key}/${agent}`,
    tool: "task",
    input: { path: `agent://${agent}` },
    text,
    isError: false,
    fullFile: async () => answerPath(agent, ctx),
  }));
  return [output, ...answers];
}

function charsOf(message: HostMessage): number {
  if ("summary" in message) return message.summary.length;
  if ("output" in message) return message.excludeFromContext ? 0 : message.output.length;
  const { content = "" } = message;
  if (typeof content === "string") return content.length;
  const sizes = content.map((part) =>
    part.type === "text" ? part.text.length : part.type === "image" ? IMAGE_CHARS : JSON.stringify(part).length,
  );
  return sizes.reduce((total, size) => total + size, 0);
}

function messagesOf(messages: HostMessage[], ctx: ExtensionContext): Message[] {
  const calls: Calls = new Map();
  return messages.map((message) => {
    noteCalls(message, calls);
    const kind = message.role === "user" ? "prompt" : message.role === "assistant" ? "reply" : "other";
    const result = message.role === "toolResult" ? outputOf(message, calls, ctx) : undefined;
    return { kind, chars: charsOf(message), result };
  });
}

/** Images stay, since the sidecar cannot hold them. */
function withPointer(message: HostMessage, pointers: Pointers): HostMessage {
  const text = message.role === "toolResult" && pointers?.get(keyOf(message));
  if (!text) return message;
  return { ...message, content: [{ type: "text", text }, ...message.content.filter(({ type }) => type !== "text")] };
}

/** Gives what is left to do when the session ends, if anything. */
export function interceptPastOutputs(
  api: ExtensionAPI,
  host: HostName,
  hooks: PastOutputHooks,
): ((ctx: ExtensionContext) => Promise<void>) | undefined {
  let originals = host === "omp" ? new Originals() : undefined;

  async function droppedFrom(ctx: ExtensionContext): Promise<PastOutput[]> {
    originals?.note(ctx);
    const branch = ctx.sessionManager.getBranch();
    const overwritten = await Promise.all(branch.map((entry) => originals?.of(entry, ctx)));
    const compaction = branch.findLast((entry) => entry.type === "compaction");
    const firstKept = branch.findIndex((entry) => entry === compaction || entry.id === compaction?.firstKeptEntryId);
    const calls: Calls = new Map();
    return branch
      .flatMap((entry, at): PastOutput[] => {
        if (entry.type === "message") noteCalls(entry.message, calls);
        return at < firstKept || overwritten[at] ? outputsIn(entry, overwritten[at], calls, ctx) : [];
      })
      .flatMap((output) => withWholeAnswers(output, ctx));
  }

  async function keepDropped(ctx: ExtensionContext, signal = signalFor(ctx, host)) {
    const outputs = await droppedFrom(ctx);
    return outputs.length > 0 ? hooks.onDropped(outputs, new Session(ctx), signal) : undefined;
  }

  api.on("session_compact", async (_, ctx) => void (await keepDropped(ctx)));

  api.on("context", async ({ messages }, ctx) => {
    const signal = signalFor(ctx, host);
    const note = await keepDropped(ctx, signal);
    const pointers = await hooks.onRequest(() => messagesOf(messages, ctx), new Session(ctx), signal);
    if (!note && !pointers?.size) return;
    const changed = messages.map((message) =>
      note && message.role === "compactionSummary"
        ? { ...message, summary: `${message.summary}\n\n${note}` }
        : withPointer(message, pointers),
    );
    if (host === "omp") return { messages: changed };
    // Pi's are copies. Given another list, it would move its later system messages to the front, and break the prefix.
    for (const [at, message] of messages.entries()) Object.assign(message, changed[at]);
  });

  if (host === "omp") {
    for (const event of ["session_start", "session_switch"])
      api.on(event as "session_start", (_, ctx) => {
        originals = new Originals();
        originals.note(ctx);
      });
    api.on("auto_compaction_start" as "session_start", (_, ctx) => originals?.note(ctx));
    // A new branch is a session of its own, without the files of earlier shakes.
    api.on("session_before_branch" as "session_start", async (_, ctx) => void (await droppedFrom(ctx)));
    for (const event of ["session_before_switch", "session_branch"])
      api.on(event as "session_start", async (_, ctx) => void (await keepDropped(ctx)));
    // It compacts by the size of what it has stored, so its summaries need no pointers.
    // What there is no time for at the end is stored at the first request after a resume.
    return async (ctx) => void (await keepDropped(ctx, AbortSignal.timeout(SHUTDOWN_MS.omp)));
  }
  api.on("session_before_compact", async ({ preparation }, ctx) => {
    const pointers = await hooks.onSummary(new Session(ctx));
    for (const list of [preparation.messagesToSummarize, preparation.turnPrefixMessages])
      for (const [at, message] of list.entries()) list[at] = withPointer(message, pointers);
  });
}
