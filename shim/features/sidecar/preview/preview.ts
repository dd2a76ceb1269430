import { MiB } from "../../../../shared/limits.ts";
import { SIDECAR_LIMITS } from "../limits.ts";
import type { StoredOutput } from "../store/source.ts";
import { outlineDiff } from "./diff.ts";
import { excerptOf } from "./excerpt.ts";
import { outlineDocument, outlineJsonLines } from "./json.ts";
import { NOTE_BYTES, nameChunks, type Outline, sizeOf } from "./layout.ts";
import { type Line, readLines } from "./lines.ts";
import { outlineListing } from "./listing.ts";
import { outlineMatches } from "./matches.ts";
import { sampleOf } from "./sample.ts";

type Reader = (lines: Line[], call: string, hasFailed: boolean) => Outline | undefined;

const READERS: Reader[] = [outlineDiff, outlineMatches, outlineListing];
/** Up to this size every line is weighed. A larger output is sampled. */
const WEIGHED = { bytes: 2 * MiB, lines: 30_000 };
/** How much of a larger output shows whether it has a structure, and how much of that is outlined. */
const OPENING_CHUNKS = 8;
const OUTLINED_CHUNKS = 4096;
const BYTES = SIDECAR_LIMITS.previewBytes - 2 * NOTE_BYTES;

/** What a receipt shows of an output: an outline where it has a structure, and an excerpt of whatever else there is. */
export async function previewOf(source: StoredOutput, hasFailed: boolean, signal: AbortSignal): Promise<string[]> {
  const isLarge = source.bytes > WEIGHED.bytes || source.lines > WEIGHED.lines;
  const opening = readLines(source, 0, isLarge ? OPENING_CHUNKS : undefined);
  const withRest = ({ render, rest }: Outline) => {
    const excerpt = excerptOf(rest.slice(-WEIGHED.lines), BYTES * (hasFailed ? 0.6 : 0.3), hasFailed);
    return [...render(BYTES - sizeOf(excerpt)).map((text) => text.replace(/[^\P{Cc}\t\n]/gu, " ")), ...excerpt];
  };

  const document = outlineDocument(source, opening);
  if (document) return withRest(document);

  const call = `${source.tool} ${source.input}`;
  for (const read of READERS) {
    const found = read(opening, call, hasFailed);
    const outline = found && isLarge ? read(readLines(source, 0, OUTLINED_CHUNKS), call, hasFailed) : found;
    if (!outline) continue;
    const count = source.chunkOffsets.length;
    const beyond = count > OUTLINED_CHUNKS ? [`[Not outlined: chunks ${OUTLINED_CHUNKS + 1}-${count}]`] : [];
    return [...withRest(outline), ...beyond];
  }

  const { lines, unread } = isLarge ? await sampleOf(source, signal) : { lines: opening, unread: [] };
  const records = outlineJsonLines(lines);
  const text = records ? withRest(records) : excerptOf(lines, BYTES, hasFailed);
  return unread.length > 0 ? [...text, `[More that looks like errors: ${nameChunks(unread)}]`] : text;
}
