import type { ExtensionAPI, ExtensionContext, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import type { Replacement, ToolResult } from "../../../features/sidecar/result.ts";
import type { HostName } from "../../../settings/places.ts";
import { endingOf, FOOTER_CHARS, findFullOutput } from "./full-output.ts";
import { Session } from "./session.ts";
import { isNested } from "./tool-rounds.ts";

/** It must not throw: the host would then let the original through. */
export type ResultHandler = (result: ToolResult, session: Session) => Promise<Replacement | undefined>;

/** OMP gives a handler 30 s, and a failure needs some to clear up. Pi has no limit, and ours ends a thread that hangs. */
export const DEADLINE_MS = { omp: 25_000, pi: 180_000 };
/** The most that a stop waits for its output to be stored. On a busy machine, starting the thread alone takes seconds. */
const AFTER_STOP_MS = 10_000;
/** A file's time can lag the clock by a tick. */
const CLOCK_SLACK_MS = 20;

const CLOSING_WORDS = /(?:\n\nWall time: [\d.]+ seconds)?(?:\n\nCommand exited with code \d+)?$/;
const MAY_BE_CUT = ". The host may have kept only the end of its output";

const Wrapper = z.object({ xdev: z.object({ tool: z.string() }) });
/** OMP's `hub` gives the output of the jobs that it waited for. */
const Jobs = z.object({ jobs: z.array(z.unknown()) }).catch({ jobs: [] });
const SCRIPT_TOOLS = ["codemode", "eval"];

function withoutClosingWords(text: string): string {
  return text.slice(0, text.length - CLOSING_WORDS.exec(text.slice(-FOOTER_CHARS))![0].length);
}

export function signalFor({ signal }: ExtensionContext, host: HostName): AbortSignal {
  const deadline = AbortSignal.timeout(signal?.aborted ? AFTER_STOP_MS : DEADLINE_MS[host]);
  return signal && !signal.aborted ? AbortSignal.any([signal, deadline]) : deadline;
}

export function interceptResults(api: ExtensionAPI, host: HostName, handler: ResultHandler): void {
  const starts = new Map<string, number>();
  /** The files of the calls that a running script has made. */
  const nestedFiles: string[] = [];
  api.on("tool_call", ({ toolName, toolCallId }) => {
    if (toolName === "bash") starts.set(toolCallId, Date.now() - CLOCK_SLACK_MS);
  });

  api.on("tool_result", async (event, ctx) => {
    const { toolName, toolCallId, input, content, details, structuredContent, isError } = event;
    const since = starts.get(toolCallId) ?? Infinity;
    starts.delete(toolCallId);
    const whole = content.flatMap((part) => (part.type === "text" ? part.text : []));
    const footer = whole.at(-1)?.slice(-FOOTER_CHARS) ?? "";
    const files = await findFullOutput(details, footer, since, ctx);
    // A script that called the tool needs its data. What the script then returns is judged like any result.
    if (isNested(event)) return void nestedFiles.push(...files.copies);

    const others = SCRIPT_TOOLS.includes(toolName) ? nestedFiles.splice(0) : [];
    for (const job of toolName === "hub" ? Jobs.parse(details).jobs : []) {
      const jobFooter = String(Object(job).resultText ?? Object(job).errorText).slice(-FOOTER_CHARS);
      others.push(...(await findFullOutput(job, jobFooter, 0, ctx)).copies);
    }
    // OMP reaches an indirect tool through `write`, and gives us its result under both names.
    const tool = (toolName === "write" && Wrapper.safeParse(details).data?.xdev.tool) || toolName;
    const isShell = toolName === "bash";
    const mayBeCut = isShell && host === "omp" && !files.fullOutputFile;
    const ending = endingOf(`${whole[0]?.slice(0, FOOTER_CHARS)}\n${footer}`);
    const failure = isError
      ? (ending ?? "The tool failed") + (mayBeCut && !/exited/.test(ending ?? "") ? MAY_BE_CUT : "")
      : undefined;
    const texts = isShell ? whole.map(withoutClosingWords) : whole;
    const result = { tool, input, failure, content, texts, details, structuredContent, ...files, others };
    const replacement = await handler({ ...result, signal: signalFor(ctx, host) }, new Session(ctx));
    // OMP forgets that a replaced result was an error unless it is told again.
    return replacement && ({ ...replacement, isError } as ToolResultEventResult);
  });

  // Pi saves the start of what each failed call of a script printed, beside the script's result.
  api.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "toolResult" || !message.nestedCalls) return;
    const record = { tool: message.toolName, input: {}, content: [], texts: [], details: message.nestedCalls };
    const signal = signalFor(ctx, host);
    const replacement = await handler({ ...record, copies: [], isReport: true, signal }, new Session(ctx));
    return replacement && { message: { ...message, nestedCalls: replacement.details as typeof message.nestedCalls } };
  });
}
