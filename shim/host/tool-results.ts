import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { ExtensionAPI, ExtensionContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { Session } from "./session.ts";

export type Content = ToolResultEvent["content"];

export interface ToolResult {
  tool: string;
  input: unknown;
  content: Content;
  details: unknown;
  /** How a call that failed ended, such as "Command exited with code 2". */
  failure?: string;
  /** Where the host put the whole output, if it cut what is in `content`. */
  fullOutputFile?: string;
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

const Artifact = z.object({ artifactId: z.string().optional() }).optional().catch(undefined);
const Details = z
  .object({
    fullOutputPath: z.string().optional(),
    xdev: z.object({ tool: z.string() }).optional(),
    meta: z.object({ truncation: Artifact, limits: z.object({ columnTruncated: Artifact }).optional() }).optional(),
  })
  .catch({});

const ENDING = /^\[?(Command (?:exited with code|timed out|aborted|cancelled|terminated)[^\n\]]{0,200})/gm;
/** When Pi's bash times out it gives no details, and names its file only here. */
const PI_FOOTER = /Full output: ([^\n]+)\]\n\nCommand [^\n]+$/;

async function findFullOutput(
  event: ToolResultEvent,
  ending: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const { fullOutputPath, meta } = Details.parse(event.details);
  const artifactId = meta?.truncation?.artifactId ?? meta?.limits?.columnTruncated?.artifactId;
  const artifacts = ctx.sessionManager as { getArtifactPath?(id: string): Promise<string | null> };
  const named = event.toolName === "bash" && event.isError ? PI_FOOTER.exec(ending)?.[1] : undefined;
  const file =
    fullOutputPath ??
    (artifactId && (await artifacts.getArtifactPath?.(artifactId).catch(() => undefined))) ??
    // The footer is only text, which a command could have printed, so it may name nothing but such a file.
    (named && /^pi-bash-\w+\.log$/.test(basename(named)) && join(tmpdir(), basename(named)));
  return file && existsSync(file) ? file : undefined;
}

export function interceptResults(api: ExtensionAPI, host: keyof typeof DEADLINE_MS, handler: ResultHandler): void {
  api.on("tool_result", async (event, ctx) => {
    // A script that called the tool needs its data. What the script then returns is judged like any result.
    if (("parentToolCallId" in event && event.parentToolCallId) || event.toolCallId.startsWith("js-")) return;

    const { input, content, details, isError } = event;
    // OMP reaches an indirect tool through `write`, and gives us its result under both names.
    const tool = (event.toolName === "write" && Details.parse(details).xdev?.tool) || event.toolName;
    const ending = content.findLast((part) => part.type === "text")?.text.slice(-1000) ?? "";
    const failure = isError ? ([...ending.matchAll(ENDING)].at(-1)?.[1] ?? "The tool failed") : undefined;
    const deadline = AbortSignal.timeout(DEADLINE_MS[host]);
    const signal = ctx.signal ? AbortSignal.any([ctx.signal, deadline]) : deadline;
    const fullOutputFile = await findFullOutput(event, ending, ctx);
    const replacement = await handler(
      { tool, input, content, details, failure, fullOutputFile, signal },
      new Session(ctx),
    );
    // OMP forgets that a replaced result was an error unless it is told again.
    return replacement && { ...replacement, isError };
  });
}
