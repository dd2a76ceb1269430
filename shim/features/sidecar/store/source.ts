import { isAscii } from "node:buffer";
import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../../shared/digest.ts";
import { storedJson } from "../../../lib/files.ts";

export const FILES = { text: "text", meta: "meta.json", index: "index.sqlite", returned: "returned" } as const;
export const SOURCE_ID = /^ctx_[0-9a-f]{16}$/;

const shape = {
  id: z.string().regex(SOURCE_ID),
  tool: z.string(),
  /** The tool's arguments, redacted and shortened. */
  input: z.string(),
  project: z.string(),
  session: z.string(),
  sha256: z.string(),
  bytes: z.int(),
  lines: z.int(),
  /** For each chunk: the offset of its first byte, and the number of the line that holds that byte. */
  chunkOffsets: z.array(z.int()),
  chunkLines: z.array(z.int()),
};
export const metaFile = storedJson(1, shape);
export type Meta = z.infer<z.ZodObject<typeof shape>>;

/** One captured output: a folder whose text and meta file never change. */
export interface StoredOutput extends Meta {
  folder: string;
}

/** Identical text in one scope is one source. */
export const sourceId = (facts: Pick<Meta, "project" | "session" | "sha256">): string =>
  `ctx_${sha256(JSON.stringify([facts.project, facts.session, facts.sha256])).slice(0, 16)}`;

export const chunkId = ({ id }: Pick<Meta, "id">, chunk: number): string =>
  `${id}_${String(chunk + 1).padStart(4, "0")}`;

export const offsetOf = (source: Meta, chunk: number): number => source.chunkOffsets[chunk] ?? source.bytes;

/** The bytes of the chunks from `first` up to but not including `end`. */
export function readChunks(source: StoredOutput, first: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(offsetOf(source, end) - offsetOf(source, first));
  const path = join(source.folder, FILES.text);
  const file = openSync(path, "r");
  try {
    if (readSync(file, bytes, 0, bytes.length, offsetOf(source, first)) === bytes.length) return bytes;
  } finally {
    closeSync(file);
  }
  throw new Error(`${path} is shorter than when it was stored. Purge ${source.id} and run the tool again.`);
}

const CHUNKS_PER_BLOCK = 128;

/** A range of chunks in blocks, each of which is quick to work on and small to hold. */
export function* readBlocks(source: StoredOutput, from = 0, to = source.chunkOffsets.length) {
  for (let first = from; first < to; first += CHUNKS_PER_BLOCK) {
    const end = Math.min(to, first + CHUNKS_PER_BLOCK);
    const bytes = readChunks(source, first, end);
    const base = offsetOf(source, first);
    // It gives the same text, sooner.
    const encoding = isAscii(bytes) ? "latin1" : "utf8";
    const textOf = (chunk: number) =>
      bytes.toString(encoding, offsetOf(source, chunk) - base, offsetOf(source, chunk + 1) - base);
    yield { first, end, bytes, textOf };
  }
}
