import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export async function timed(work) {
  const start = performance.now();
  const value = await work();
  return { ms: performance.now() - start, value };
}

export const figure = (value) => value.toLocaleString("en-US", { maximumFractionDigits: value < 100 ? 2 : 0 });

/** Prints a target's outcome. A miss makes the benchmark exit with 1. */
export function verdict(isMet, text) {
  console.log(`${isMet ? "met   " : "MISSED"} ${text}`);
  if (!isMet) process.exitCode = 1;
}

/** A folder that is deleted when the benchmark ends. */
export function scratchFolder() {
  console.log(`Node ${process.versions.node}, ${os.availableParallelism()} cores, ${os.cpus()[0].model}\n`);
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "sluice-bench-")));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}
