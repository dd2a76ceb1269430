import { messageOf } from "../../../shared/errors.ts";
import { plural } from "../../../shared/text.ts";
import { SIDECAR_LIMITS } from "./limits.ts";
import { readLines } from "./preview/lines.ts";
import { previewOf } from "./preview/preview.ts";
import type { Capture } from "./requests.ts";
import { chunkId, type StoredOutput } from "./store/source.ts";
import { tailOf } from "./tail.ts";

/** What the model gets in place of an output: enough to act on without a second call. */
export async function renderReceipt(
  source: StoredOutput,
  { reason, outcome }: Capture,
  redactions: number,
  signal: AbortSignal,
): Promise<string> {
  const { id, tool, bytes, lines, chunkOffsets } = source;
  const size = `${plural(bytes, "byte")}, ${plural(lines, "line")}, ${plural(chunkOffsets.length, "chunk")}`;
  // The output is stored whatever becomes of its preview.
  const preview = await previewOf(source, outcome !== undefined, signal).catch((error) => {
    signal.throwIfAborted();
    const end = readLines(source, Math.max(0, chunkOffsets.length - 2)).map(({ text }) => text);
    return [
      `[Only the end is shown, since no preview could be made: ${messageOf(error)}]`,
      ...tailOf(end, SIDECAR_LIMITS.previewBytes / 2),
    ];
  });
  return [
    `[context-sidecar] The output of ${tool} is over ${reason}, so it was stored.`,
    ...(outcome ? [`Outcome: ${outcome}`] : []),
    `Source: ${id}`,
    `Size: ${size}${redactions > 0 ? `; ${plural(redactions, "secret")} redacted` : ""}`,
    `First chunk: ${chunkId(source, 0)}`,
    "Scope: this project and conversation",
    "For the rest: context_search, context_get with a chunk's number, or context_export.",
    "---",
    ...preview,
  ].join("\n");
}
