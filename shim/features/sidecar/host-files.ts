// The files in which a host keeps an output that it has cut. They outlive the session, and the model may read them.
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decode } from "../../../shared/decode.ts";
import { KiB } from "../../../shared/limits.ts";
import { Redactor } from "../../../shared/redaction/redact.ts";
import { readablePieces } from "./readable.ts";

/** Small enough that redacting one does not hold the host's event loop. */
const PIECE_BYTES = 256 * KiB;

export type Depth = "keys" | "secrets";

/** Redacts a file in place, and says whether it held anything. If that fails, it leaves a note in the file and throws. */
export async function redactFile(file: string, depth: Depth, signal: AbortSignal): Promise<boolean> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    const redactor = new Redactor({ keysOnly: depth === "keys" });
    async function* redacted() {
      const pieces = readablePieces(createReadStream(file, { highWaterMark: PIECE_BYTES }));
      for await (const piece of pieces) yield redactor.write(piece);
      yield redactor.end();
    }
    await writeFile(draft, redacted(), { encoding: "latin1", mode: 0o600, flag: "wx", signal });
    if (redactor.count > 0) await rename(draft, file);
    return redactor.count > 0;
  } catch (error) {
    await writeFile(file, "Sluice removed this output, since it could not be checked for secrets.\n");
    throw error;
  } finally {
    await rm(draft, { force: true });
  }
}

/** A file's text, or past `maxBytes` its end and where to find the rest. */
export async function endOfFile(file: string, maxBytes: number): Promise<string> {
  const start = Math.max(0, (await stat(file)).size - maxBytes);
  const text = decode(await buffer(createReadStream(file, { start })));
  return start > 0 ? `…${text}\n\n[Showing only the end. Full output: ${file}]` : text;
}
