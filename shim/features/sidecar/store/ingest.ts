import { createHash } from "node:crypto";
import { appendFileSync, closeSync, openSync } from "node:fs";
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
  const file = openSync(path, "wx", 0o600);

  function keep(redacted: string): void {
    signal.throwIfAborted();
    const bytes = Buffer.from(redacted, "latin1");
    appendFileSync(file, bytes);
    hash.update(bytes);
    chunker.write(redacted);
  }

  try {
    let received = 0;
    for await (const piece of readablePieces(pieces)) {
      received += piece.length;
      assertOutputSize(received);
      keep(redactor.write(piece));
    }
    keep(redactor.end());
  } finally {
    closeSync(file);
  }
  chunker.end();

  const { bytes, lines, offsets: chunkOffsets, firstLines: chunkLines } = chunker;
  return {
    facts: { sha256: hash.digest("hex"), bytes, lines, chunkOffsets, chunkLines },
    redactions: redactor.count,
  };
}
