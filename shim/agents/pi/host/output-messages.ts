// Output that is no tool's result: a command that the user ran, a background job's, or another extension's message.
import { readFile } from "node:fs/promises";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import * as z from "zod";
import { decode } from "../../../../shared/decode.ts";
import type { PastOutput } from "../../../features/sidecar/past/output.ts";
import { receiptIn } from "../../../features/sidecar/replacement.ts";
import type { Content, Replacement, ToolResult } from "../../../features/sidecar/result.ts";
import { UNCOMPILED } from "../../../lib/files.ts";
import { artifactPath, endingOf, FOOTER_CHARS, findFullOutput } from "./full-output.ts";
import { MESSAGE_TYPE, PUT_AWAY_TYPE, type Session, textOf } from "./session.ts";

/** `!command`, and OMP's `$ code`. What `!!` runs is for the user alone. */
const Command = z.object({
  role: z.enum(["bashExecution", "pythonExecution"]),
  excludeFromContext: z.literal(false).optional(),
  command: z.string().optional(),
  code: z.string().optional(),
  output: z.string(),
  exitCode: z.number().nullish(),
  cancelled: z.boolean().optional(),
  truncated: z.boolean().optional(),
  fullOutputPath: z.string().optional(),
  meta: z.unknown().optional(),
  timestamp: z.number().optional(),
  /** Ours, on a command or a job whose output has been rewritten. */
  details: z.unknown().optional(),
});
const Custom = z.object({
  customType: z.string(),
  attribution: z.literal("agent").optional(),
  content: z.custom<string | Content>((content) => typeof content === "string" || Array.isArray(content)),
  details: z.unknown().optional(),
});
const OutputMessage = z.union([Command, Custom]);
export type OutputMessage = z.infer<typeof OutputMessage>;

/** Nothing for a message of our own, or one that holds no output. */
export const outputIn = (message: object): OutputMessage | undefined =>
  Object(message).customType === MESSAGE_TYPE ? undefined : OutputMessage.safeParse(message, UNCOMPILED).data;

export const JOBS_TYPE = "async-result";
const Job = z.looseObject({ jobId: z.string(), type: z.string().optional(), label: z.string().optional() });
const Delivery = z.object({ customType: z.literal(JOBS_TYPE), details: z.looseObject({ jobs: z.array(Job) }) });

export type Replace = (output: Omit<ToolResult, "signal">) => Promise<Replacement | undefined>;

const SPILL = /\nFull output: artifact:\/\/(\d+)(?:\s*$|\n\nStructured output)/;
const DELIVERY_END = "\n</system-notice>";

const asContent = (text: string): Content => [{ type: "text", text }];

async function patchCommand(message: z.infer<typeof Command>, replace: Replace, ctx: ExtensionContext) {
  const { role, command, code, output, exitCode, cancelled, truncated } = message;
  if (message.details) return undefined;
  const files = await findFullOutput(message, output.slice(-FOOTER_CHARS), 0, ctx);
  const endings = [
    cancelled ? "Command cancelled" : exitCode && `Command exited with code ${exitCode}`,
    truncated && !files.fullOutputFile && "The host kept only part of the output",
  ];
  const replaced = await replace({
    ...files,
    tool: role === "bashExecution" ? "bash" : "python",
    input: { command: command ?? code },
    content: asContent(output),
    texts: [output],
    details: undefined,
    failure: endings.filter(Boolean).join(". ") || undefined,
  });
  // The host would go on telling of a cut, and of a file, that the new text does not have.
  const uncut = { truncated: false, fullOutputPath: undefined, meta: undefined, details: replaced?.details };
  return replaced && { output: textOf(replaced), ...(replaced.isRewritten && uncut) };
}

/** Where the line that opens each job's part is. Jobs that end together share one message. */
function startsIn(text: string, jobs: z.infer<typeof Job>[]): number[] {
  let at = 0;
  return jobs.map(({ jobId, details }) => {
    // `replaceJob` rewords the line of a job that gets a receipt.
    at = text.indexOf(jobs.length > 1 && !details ? `\n── Job ${jobId} ` : `\nBackground job ${jobId} `, at);
    return at + 1;
  });
}

/** A delivery's text, as what opens it, each job's part and what closes it. */
function splitDelivery(text: string, jobs: z.infer<typeof Job>[]) {
  const starts = startsIn(text, jobs);
  if (starts.includes(0)) return undefined;
  const end = text.endsWith(DELIVERY_END) ? text.length - DELIVERY_END.length : text.length;
  const parts = jobs.map((job, at) => ({ job, part: text.slice(starts[at], (starts[at + 1] ?? end + 1) - 1) }));
  return { opening: text.slice(0, starts[0]), parts, closing: text.slice(end) };
}

/** A job's output before OMP cut it for the delivery, and the files that have it, the most complete first. */
async function readJob(part: string, job: z.infer<typeof Job>, ctx: ExtensionContext) {
  const [, heading = "", body = ""] = /^([^\n]*\n?)(.*)$/s.exec(part)!;
  const spill = await artifactPath(SPILL.exec(body)?.[1], ctx);
  const text = spill ? await readFile(spill).then(decode, () => body) : body;
  const footer = text.slice(-FOOTER_CHARS);
  const copies = [...(await findFullOutput(job, footer, 0, ctx)).copies, ...(spill ? [spill] : [])];
  return { heading, body, text, footer, copies };
}

async function replaceJob(part: string, job: z.infer<typeof Job>, replace: Replace, ctx: ExtensionContext) {
  if (job.details) return { part, job };
  const { heading, body, text, footer, copies } = await readJob(part, job, ctx);
  const replaced = await replace({
    tool: job.type ?? "bash",
    input: { command: job.label },
    content: asContent(body),
    texts: [text],
    details: undefined,
    failure: endingOf(footer),
    ...(job.type === "task" ? { isReport: true, copies: [], others: copies } : { fullOutputFile: copies[0], copies }),
  });
  if (!replaced?.isRewritten) return { part: replaced ? heading + textOf(replaced) : part, job };
  return {
    part: `Background job ${job.jobId} has ended.\n${textOf(replaced)}`,
    job: { ...job, meta: undefined, details: replaced.details },
  };
}

async function patchDelivery(message: z.infer<typeof Custom>, replace: Replace, ctx: ExtensionContext) {
  const details = Delivery.safeParse(message).data?.details;
  if (!details) return undefined;
  const text = textOf(message);
  const split = splitDelivery(text, details.jobs);
  if (!split) return undefined;
  const replaced = await Promise.all(split.parts.map(({ part, job }) => replaceJob(part, job, replace, ctx)));
  const whole = split.opening + replaced.map(({ part }) => part).join("\n") + split.closing;
  if (whole === text) return undefined;
  const images = typeof message.content === "string" ? [] : message.content.filter(({ type }) => type !== "text");
  return {
    content: images.length > 0 ? [...asContent(whole), ...images] : whole,
    details: { ...details, jobs: replaced.map(({ job }) => job) },
  };
}

/** Each job of a delivery as an output of its own, or all as one if its text is not as we know it. */
export function jobsIn(entry: SessionEntry, text: string, ctx: ExtensionContext): PastOutput[] {
  const jobs = Delivery.safeParse(entry).data?.details.jobs;
  const split = jobs && splitDelivery(text, jobs);
  if (!split) return [{ key: entry.id, tool: "job", input: {}, text, isError: false }];
  return split.parts.map(({ job, part }) => ({
    key: `${entry.id}/${job.jobId}`,
    tool: job.type ?? "bash",
    input: { command: job.label },
    text: part,
    isError: false,
    receipt: receiptIn(job.details),
    fullFile: async () => (await readJob(part, job, ctx)).copies[0],
  }));
}

/** The fields of a message that must change. */
export async function patchFor(message: OutputMessage, replace: Replace, ctx: ExtensionContext) {
  if ("output" in message) return patchCommand(message, replace, ctx);
  const patch = await patchDelivery(message, replace, ctx);
  const { content, details } = patch ?? message;
  const replaced = await replace({
    tool: message.customType,
    input: {},
    content: typeof content === "string" ? asContent(content) : content,
    texts: [textOf({ content })],
    details,
    copies: [],
    isReport: true,
  });
  if (!replaced) return patch;
  return { content: typeof content === "string" ? textOf(replaced) : replaced.content, details: replaced.details };
}

/** The details of every tool result, of commands and jobs that were replaced, and of what was put away, on any branch. */
export const resultDetailsOf = ({ ctx }: Session): unknown[] =>
  ctx.sessionManager.getEntries().flatMap((entry) => {
    if (entry.type === "message")
      return entry.message.role === "toolResult" || "output" in entry.message ? [Object(entry.message).details] : [];
    if (entry.type === "custom") return entry.customType === PUT_AWAY_TYPE ? [entry.data] : [];
    return Delivery.safeParse(entry).data?.details.jobs.map(({ details }) => details) ?? [];
  });
