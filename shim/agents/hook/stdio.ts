// Node's streams take longer to set up than all the rest of an idle event, so they only finish what a pipe is not ready for.
import { readSync, writeSync } from "node:fs";
import { buffer } from "node:stream/consumers";

export async function readInput(): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  try {
    do {
      const chunk = Buffer.allocUnsafe(64 * 1024);
      chunks.push(chunk.subarray(0, readSync(0, chunk)));
    } while (chunks.at(-1)!.length > 0);
  } catch {
    chunks.push(await buffer(process.stdin));
  }
  return Buffer.concat(chunks);
}

export async function writeOutput(text: string): Promise<void> {
  let rest = Buffer.from(text);
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {
    // An agent that has stopped listening is told nothing.
    await new Promise((done) => process.stdout.on("error", done).write(rest, done));
  }
}
