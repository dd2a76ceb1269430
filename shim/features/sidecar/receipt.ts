import { formatBytes } from "../../../shared/limits.ts";
import { plural } from "../../../shared/text.ts";
import { SIDECAR_LIMITS } from "./limits.ts";
import type { Capture } from "./requests.ts";
import type { ErrorLines } from "./store/error-lines.ts";
import { chunkId, readChunks, type Source } from "./store/source.ts";
import { LINES_AT_EACH_END, tailOf, take, tidy } from "./tail.ts";

const ERRORS_SHOWN = 10;
/** Enough chunks to hold more than a preview can show of either end. */
const CHUNKS_AT_EACH_END = 3;

const sizeOf = (lines: string[]): number => Buffer.byteLength(lines.join("\n"));

function preview(source: Source, errors: ErrorLines): string[] {
  const count = source.chunkOffsets.length;
  const linesOf = (first: number, end: number) =>
    readChunks(source, first, end).toString().replace(/\n$/, "").split("\n");
  // Headings and the line that says how many are missing take the rest.
  const budget = SIDECAR_LIMITS.previewBytes - 200;

  const found = errors.ranked().slice(0, ERRORS_SHOWN);
  const described = found.map(
    ({ text, line, chunk, count }) =>
      `${chunkId(source, chunk)} line ${line}${count > 1 ? ` (${count} alike)` : ""}: ${tidy(text.trim())}`,
  );
  const shown = take(described, budget * 0.4)
    .map((text, at) => ({ text, line: found[at]!.line }))
    .sort((a, b) => a.line - b.line)
    .map(({ text }) => text);

  const opening = linesOf(0, CHUNKS_AT_EACH_END).slice(0, LINES_AT_EACH_END);
  const head = take(
    opening.map((line) => tidy(line)),
    (budget - sizeOf(shown)) / 2,
  );
  const closing = linesOf(Math.max(0, count - CHUNKS_AT_EACH_END), count);
  const wanted = Math.max(1, Math.min(LINES_AT_EACH_END, source.lines - head.length));
  const tail = tailOf(closing, budget - sizeOf(shown) - sizeOf(head), wanted);
  const missing = source.lines - head.length - tail.length;

  return [
    "--- start ---",
    ...head,
    `--- ${missing > 0 ? `${plural(missing, "line")} not shown; ` : ""}end ---`,
    ...tail,
    ...(shown.length > 0
      ? [`--- lines that look like errors (${errors.total.toLocaleString("en-US")} in all) ---`, ...shown]
      : []),
  ];
}

/** What the model gets in place of an output: enough that it often needs no second call. */
export function renderReceipt(source: Source, capture: Capture, errors: ErrorLines, redactions: number): string {
  const { id, bytes, lines, chunkOffsets } = source;
  const size = `${plural(bytes, "byte")} (${formatBytes(bytes)}), ${plural(lines, "line")}, ${plural(chunkOffsets.length, "chunk")}`;
  return [
    `[context-sidecar] The output of ${source.tool} is over ${capture.reason}, so it was stored and is not shown whole.`,
    ...(capture.outcome ? [`Outcome: ${capture.outcome}`] : []),
    `Source: ${id}`,
    `Size: ${size}${redactions > 0 ? `; ${plural(redactions, "secret")} redacted` : ""}`,
    `First chunk: ${chunkId(source, 0)}`,
    "Scope: this project and conversation",
    `Read more with context_search {"query":"…","source_id":"${id}"}, context_get {"source_id":"${id}","chunk_id":"1"} or context_export.`,
    ...preview(source, errors),
  ].join("\n");
}
