import fs from "node:fs";
import path from "node:path";
import { gunzipSync } from "node:zlib";

/** Tools' outputs, each with `must`: the model-labelled strings that an agent needs in order to act. */
export const readOutputs = (file = path.join(import.meta.dirname, "../fixtures/outputs.jsonl.gz")) =>
  gunzipSync(fs.readFileSync(file))
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** The command is not passed on, so the receipt has only the output and the exit code to go by. */
export async function receiptOf(sidecar, { output, exitCode }) {
  const outcome = exitCode ? `Command exited with code ${exitCode}` : undefined;
  return (await sidecar.capture(output, { input: "./run", outcome })).text;
}
