import { createHash } from "node:crypto";
import { open } from "node:fs/promises";
import type { Pieces } from "../../../../shared/decode-stream.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { formatBytes } from "../../../../shared/limits.ts";
import { Redactor } from "../../../../shared/redaction/redact.ts";
import { SIDECAR_LIMITS } from "../limits.ts";
import { readablePieces } from "../readable.ts";
import { Chunker } from "./chunker.ts";

export function assertOutputSize(bytes: number): void {
  if (bytes <= SIDECAR_LIMITS.outputBytes) return;
  throw new SluiceError("too_large", `it is over the sidecar's limit of ${formatBytes(SIDECAR_LIMITS.outputBytes)}`);
}

/** Redacts, writes, hashes and chunks an output in one pass, holding only a piece of it at a time. */
export async function ingest(pieces: Pieces, path: string, signal: AbortSignal) {
  const chunker = new Chunker();
  const redactor = new Redactor();
  const hash = createHash("sha256");
  const file = await open(path, "wx", 0o600);

  async function keep(redacted: string): Promise<void> {
    signal.throwIfAborted();
    const bytes = Buffer.from(redacted, "latin1");
    const writing = file.appendFile(bytes);
    hash.update(bytes);
    chunker.write(redacted);
    await writing;
  }

  try {
    let received = 0;
    for await (const piece of readablePieces(pieces)) {
      received += piece.length;
      assertOutputSize(received);
      await keep(redactor.write(piece));
    }
    await keep(redactor.end());
  } finally {
    await file.close();
  }
  chunker.end();

  const { bytes, lines, offsets: chunkOffsets, firstLines: chunkLines } = chunker;
  return {
    facts: { sha256: hash.digest("hex"), bytes, lines, chunkOffsets, chunkLines },
    redactions: redactor.count,
  };
}
