import { readFile } from "node:fs/promises";
import type { ExtensionAPI, ExtensionContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import type { HostName } from "../settings/places.ts";
import { artifactPath, findFullOutput } from "./full-output.ts";
import { Session, textOf } from "./session.ts";
import { isNested } from "./tool-rounds.ts";

export type Content = ToolResultEvent["content"];

export interface ToolResult {
  tool: string;
  input: unknown;
  content: Content;
  /** The text in `content`, without the host's own closing words. */
  texts: string[];
  details: unknown;
  /** How a call that failed ended, such as "Command exited with code 2". */
  failure?: string;
  /** Where the host put the whole output, if it cut what is in `content`. */
  fullOutputFile?: string;
  /** The host's files of this output that nothing needs once it is stored. */
  copies: string[];
  /** Aborted when the user stops the run, or just before the host would go on without us. */
  signal: AbortSignal;
}

/** It must not throw: the host would then let the original through. */
export type ResultHandler = (
  result: ToolResult,
  session: Session,
) => Promise<{ content: Content; details: unknown } | undefined>;

/** OMP gives a handler 30 s. Pi has no limit, and one of ours ends a thread that hangs. */
const DEADLINE_MS = { omp: 27_000, pi: 180_000 };
/** The output of a command that the user has just stopped is worth this short a wait. */
const AFTER_STOP_MS = 2000;
const FOOTER_CHARS = 1000;
/** A file's time can lag the clock by a tick. */
const CLOCK_SLACK_MS = 20;

const ENDING = /^\[?(Command (?:exited with code|timed out|aborted|cancelled|terminated)[^\n\]]{0,200})/gm;
const CLOSING_WORDS = /(?:\n\nWall time: [\d.]+ seconds)?(?:\n\nCommand exited with code \d+)?$/;
const MAY_BE_CUT = ". The host may have kept only the end of its output";

const Wrapper = z.object({ xdev: z.object({ tool: z.string() }) });
const Delivery = z.object({
  customType: z.literal("async-result"),
  timestamp: z.number(),
  details: z.object({
    jobs: z.tuple([z.looseObject({ type: z.literal("bash"), jobId: z.string(), label: z.string().optional() })]),
  }),
});

const endingOf = (footer: string): string | undefined => [...footer.matchAll(ENDING)].at(-1)?.[1];

function withoutClosingWords(text: string): string {
  return text.slice(0, text.length - CLOSING_WORDS.exec(text.slice(-FOOTER_CHARS))![0].length);
}

function signalFor({ signal }: ExtensionContext, host: HostName): AbortSignal {
  const deadline = AbortSignal.timeout(signal?.aborted ? AFTER_STOP_MS : DEADLINE_MS[host]);
  return signal && !signal.aborted ? AbortSignal.any([signal, deadline]) : deadline;
}

/** OMP sends the output of a slow command as a message. That cannot be changed in the session, only in each request. */
function interceptBackgroundJobs(api: ExtensionAPI, handler: ResultHandler): void {
  const replacements = new Map<number, Promise<Content | undefined>>();

  async function replace(
    text: string,
    job: { jobId: string; label?: string },
    ctx: ExtensionContext,
  ): Promise<Content | undefined> {
    const spill = await artifactPath(/^Full output: artifact:\/\/(\d+)/m.exec(text.slice(-FOOTER_CHARS))?.[1], ctx);
    const footer = (spill ? await readFile(spill, "utf8").catch(() => text) : text).slice(-FOOTER_CHARS);
    const [fullOutputFile = spill] = await findFullOutput(job, footer, 0, ctx);
    const output = { content: [], texts: [text], fullOutputFile, failure: endingOf(footer) };
    // The files stay as they are, since a resumed session makes its receipt from them again.
    const result = { ...output, tool: "bash", input: { command: job.label }, details: {}, copies: [] };
    const replaced = await handler({ ...result, signal: signalFor(ctx, "omp") }, new Session(ctx));
    return replaced && [{ type: "text", text: `Background job ${job.jobId} has ended.` }, ...replaced.content];
  }

  api.on("context", async ({ messages }, ctx) => {
    let changed: typeof messages | undefined;
    for (const [at, message] of messages.entries()) {
      const delivery = message.role === "custom" && Delivery.safeParse(message).data;
      if (!delivery) continue;
      const { timestamp, details } = delivery;
      if (!replacements.has(timestamp)) replacements.set(timestamp, replace(textOf(message), details.jobs[0], ctx));
      const content = await replacements.get(timestamp);
      if (content) changed = (changed ?? messages).with(at, { ...message, content });
    }
    return changed && { messages: changed };
  });
}

export function interceptResults(api: ExtensionAPI, host: HostName, handler: ResultHandler): void {
  const starts = new Map<string, number>();
  api.on("tool_call", ({ toolName, toolCallId }) => {
    if (toolName === "bash") starts.set(toolCallId, Date.now() - CLOCK_SLACK_MS);
  });

  api.on("tool_result", async (event, ctx) => {
    const { toolName, toolCallId, input, content, details, isError } = event;
    const since = starts.get(toolCallId) ?? Infinity;
    starts.delete(toolCallId);
    // A script that called the tool needs its data. What the script then returns is judged like any result.
    if (isNested(event)) return;

    // OMP reaches an indirect tool through `write`, and gives us its result under both names.
    const tool = (toolName === "write" && Wrapper.safeParse(details).data?.xdev.tool) || toolName;
    const isShell = toolName === "bash";
    const whole = content.flatMap((part) => (part.type === "text" ? part.text : []));
    const footer = whole.at(-1)?.slice(-FOOTER_CHARS) ?? "";
    const copies = await findFullOutput(details, footer, since, ctx);
    const mayBeCut = isShell && host === "omp" && copies.length === 0;
    const ending = endingOf(`${whole[0]?.slice(0, FOOTER_CHARS)}\n${footer}`);
    const failure = isError
      ? (ending ?? "The tool failed") + (mayBeCut && !/exited/.test(ending ?? "") ? MAY_BE_CUT : "")
      : undefined;
    const output = {
      content,
      texts: isShell ? whole.map(withoutClosingWords) : whole,
      fullOutputFile: copies[0],
      copies,
    };
    const replacement = await handler(
      { tool, input, details, failure, ...output, signal: signalFor(ctx, host) },
      new Session(ctx),
    );
    // OMP forgets that a replaced result was an error unless it is told again.
    return replacement && { ...replacement, isError };
  });

  if (host === "omp") interceptBackgroundJobs(api, handler);
}
