import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, open, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { stripAnsi } from "../../../../shared/ansi.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { plural } from "../../../../shared/text.ts";
import { expandPath } from "../../../settings/places.ts";
import { capReply } from "../reply.ts";
import type { Request } from "../requests.ts";
import { recordReturned } from "../store/savings.ts";
import { chunkId, offsetOf, readBlocks, readChunks, type StoredOutput } from "../store/source.ts";
import { type Context, requireSource } from "./context.ts";

/** The chunks around `chunk_id`, which is a whole id or just its number. */
function rangeOf(source: StoredOutput, { chunk_id, before = 0, after = 0 }: Omit<Request<"get">, "source_id">) {
  const count = source.chunkOffsets.length;
  const number = String(chunk_id).trim().replace(`${source.id}_`, "");
  if (!/^\d+$/.test(number) || Number(number) < 1 || Number(number) > count) {
    throw new SluiceError("not_found", `${source.id} has no such chunk. Give a chunk_id from 1 to ${count}.`);
  }
  return { first: Math.max(0, Number(number) - 1 - before), end: Math.min(count, Number(number) + after) };
}

export function get(request: Request<"get">, context: Context): string {
  const source = requireSource(context, request.source_id, request.global);
  const { first, end } = rangeOf(source, request);
  const chunks = Array.from({ length: end - first }, (_, at) => {
    const chunk = first + at;
    const heading = `--- ${chunkId(source, chunk)} of ${source.chunkOffsets.length}, from line ${source.chunkLines[chunk]} ---`;
    return `${heading}\n${stripAnsi(readChunks(source, chunk, chunk + 1).toString()).replace(/\n$/, "")}`;
  });
  const reply = capReply(chunks.join("\n"));
  recordReturned(context, source, Buffer.byteLength(reply));
  return reply;
}

async function digestOf(pieces: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<string> {
  const hash = createHash("sha256");
  for await (const piece of pieces) hash.update(piece);
  return hash.digest("hex");
}

export async function exportSource(request: Request<"export">, context: Context): Promise<string> {
  const source = requireSource(context, request.source_id, request.global);
  const { chunk_id, file_path } = request;
  const count = source.chunkOffsets.length;
  const { first, end } =
    chunk_id === undefined || chunk_id === "" ? { first: 0, end: count } : rangeOf(source, { ...request, chunk_id });
  function* pieces(from: number, to: number) {
    for (const { bytes } of readBlocks(source, from, to)) {
      context.signal.throwIfAborted();
      yield bytes;
    }
  }
  if ((await digestOf(pieces(0, count))) !== source.sha256) {
    throw new SluiceError("digest_mismatch", `The stored text of ${source.id} has been altered. Run the tool again.`);
  }

  // With no path the copy goes in the source's own folder, where it is private and is purged with it.
  const path = file_path
    ? expandPath(file_path, context.scope.project)
    : join(source.folder, `export-${first + 1}-${end}.txt`);
  const done = `Wrote ${plural(offsetOf(source, end) - offsetOf(source, first), "byte")} of ${source.id} to ${path}`;
  if (existsSync(path)) {
    const held = await digestOf(createReadStream(path)).catch(() => undefined);
    if (held === (await digestOf(pieces(first, end)))) return done;
    if (file_path) throw new SluiceError("conflict", `${path} exists and was left as it is. Give another file_path.`);
    await rm(path, { force: true });
  }
  if (file_path) await mkdir(dirname(path), { recursive: true });
  const file = await open(path, "wx", 0o600);
  try {
    for (const piece of pieces(first, end)) await file.appendFile(piece);
  } catch (error) {
    await rm(path, { force: true });
    throw error;
  } finally {
    await file.close();
  }
  return done;
}
