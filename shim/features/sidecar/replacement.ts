// What the model, and the session's file, get in place of a result.
import * as z from "zod";
import { KiB } from "../../../shared/limits.ts";
import { redact } from "../../../shared/redaction/redact.ts";
import { endOfFile, redactFile } from "./host-files.ts";
import { withoutKeys } from "./keys.ts";
import { SIDECAR_LIMITS } from "./limits.ts";
import { readable } from "./readable.ts";
import type { Replacement, ToolResult } from "./result.ts";
import { tailOf } from "./tail.ts";

const Stamp = z.object({ contextSidecar: z.object({ version: z.literal(1), sourceId: z.string() }) });
/** OMP reaches an indirect tool through `write`, whose details then wrap the tool's own. */
const Stamped = z.union([Stamp, z.object({ xdev: z.object({ inner: Stamp }) }).transform(({ xdev }) => xdev.inner)]);

/** Only structured details make a receipt. Text that looks like one counts for nothing. */
export const receiptIn = (details: unknown): string | undefined =>
  Stamped.safeParse(details).data?.contextSidecar.sourceId;

/** A secret that starts before this much of an output's end cannot reach into its tail. */
const TAIL_CONTEXT_CHARS = 128 * KiB;

/** Text in a result's details is saved with the session, and may be a copy of the output. Flags and numbers stay. */
const withoutText = (details: unknown): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(details ?? {}).filter(([, value]) => typeof value === "number" || typeof value === "boolean"),
  );

/** `text` takes the place of the first text, and images keep theirs. */
function withText({ content, details }: ToolResult, text: string, stamp?: object): Replacement {
  const first = Math.max(
    0,
    content.findIndex((part) => part.type === "text"),
  );
  return {
    content: [
      ...content.slice(0, first),
      { type: "text", text },
      ...content.slice(first).filter((part) => part.type !== "text"),
    ],
    details: { ...withoutText(details), ...(stamp && { contextSidecar: { version: 1, ...stamp } }) },
    isRewritten: true,
  };
}

export const asReceipt = (result: ToolResult, text: string, sourceId?: string): Replacement =>
  withText(result, text, { kind: "receipt", sourceId });

/** For an output that could be neither stored nor checked. */
export function asErrorReceipt(result: ToolResult, cause: string): Replacement {
  const { tool, texts, failure = "It succeeded" } = result;
  const end = readable(texts.map((text) => text.slice(-TAIL_CONTEXT_CHARS)).join("\n")).slice(-TAIL_CONTEXT_CHARS);
  const lines = [
    redact(`[context-sidecar] The output of ${tool} is not shown whole, and could not be stored: ${cause}.`),
    redact(`Outcome: ${failure}`),
    "For more than its end, run it again with less output, or send the output to a file and read parts of that.",
    "--- end ---",
    ...tailOf(redact(end).trimEnd().split("\n"), SIDECAR_LIMITS.previewBytes / 2),
  ];
  return withText(result, lines.join("\n"), { kind: "error" });
}

/** Takes the keys out of a result and the host's files of it. Nothing if it has none. */
export async function asKeyless(result: ToolResult): Promise<Replacement | undefined> {
  const { content, details, structuredContent, copies, failure, signal } = result;
  const [fullHasKeys] = await Promise.all(copies.map((file) => redactFile(file, "keys", signal)));
  if (fullHasKeys) {
    // The host's cut may have gone through a key, and left a part that no longer looks like one.
    const text = await endOfFile(copies[0]!, SIDECAR_LIMITS.replyBytes);
    return withText(result, failure ? `${text}\n\n${withoutKeys(failure)}` : text);
  }
  const parts = { content, details, structuredContent };
  const redacted = withoutKeys(parts);
  return redacted === parts ? undefined : redacted;
}
