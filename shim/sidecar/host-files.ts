// The files in which a host keeps an output that it has cut. They outlive the session, and the model may read them.
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rename, rm, stat, writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { decode } from "../../shared/decode.ts";
import { KiB, MiB } from "../../shared/limits.ts";
import { Redactor } from "../../shared/redaction/redact.ts";
import { textWithoutKeys } from "./keys.ts";
import { readablePieces } from "./readable.ts";

/** Small enough that redacting one does not hold the host's event loop. */
const PIECE_BYTES = 256 * KiB;
/** Keys alone are looked for in a whole text. A larger file is streamed, and loses its other secrets too. */
const WHOLE_BYTES = 16 * MiB;

export type Depth = "keys" | "secrets";

function keyRedactor(): Pick<Redactor, "count" | "write" | "end"> {
  let text = "";
  return {
    count: 0,
    write(piece) {
      text += piece;
      return "";
    },
    end() {
      const redacted = textWithoutKeys(text);
      this.count = Number(redacted !== text);
      return redacted;
    },
  };
}

/** Redacts a file in place, and says whether it held anything. If that fails, it leaves a note in the file and throws. */
export async function redactFile(file: string, depth: Depth, signal: AbortSignal): Promise<boolean> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    const redactor = depth === "keys" && (await stat(file)).size <= WHOLE_BYTES ? keyRedactor() : new Redactor();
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
