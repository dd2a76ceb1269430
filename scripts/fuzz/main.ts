// Fuzzes the parsers, each in a thread with a heap cap and a deadline for every input.
//   npm run fuzz -- [--seconds N] [--seed N] [--replay INPUT] [target…]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { plural } from "../../shared/text.ts";
import { finishesWithin } from "../../shim/lib/waiting.ts";

const HEAP_MB = 256;
/** Linear work on a megabyte takes a fraction of this, and quadratic work takes minutes. */
const INPUT_SECONDS = 5;
const TARGETS = fs.readdirSync(path.join(import.meta.dirname, "targets")).map((file) => path.basename(file, ".ts"));

/** Nothing interrupts V8 while it compiles a regular expression, and such a thread holds up even `process.exit`. */
let isStuck = false;

/** Gives the number of inputs that ran, and the fault with its input if there was one. */
async function fuzz(workerData) {
  const worker = new Worker(new URL("worker.ts", import.meta.url), {
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  const { promise, resolve } = Promise.withResolvers();
  let [count, input, watchdog] = [0];
  const finish = (outcome) => resolve({ count, input, ...outcome });
  worker.on("error", (error) => finish({ fault: error.stack }));
  worker.on("message", ({ next, outcome }) => {
    if (outcome) return finish(outcome);
    [count, input] = [count + 1, next];
    clearTimeout(watchdog);
    watchdog = setTimeout(finish, INPUT_SECONDS * 1000, { fault: `One input took over ${INPUT_SECONDS} s.` });
  });
  const outcome = await promise;
  isStuck ||= !(await finishesWithin(worker.terminate(), INPUT_SECONDS * 1000));
  clearTimeout(watchdog);
  return isStuck ? { fault: "A thread cannot be stopped. An earlier input may be the cause.", ...outcome } : outcome;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "10" },
    seed: { type: "string", default: String(Date.now() % 1e9) },
    replay: { type: "string" },
  },
});
const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds > 0) || !Number.isInteger(seed) || positionals.some((name) => !TARGETS.includes(name))) {
  console.error(`Usage: npm run fuzz -- [--seconds N] [--seed N] [--replay INPUT] [${TARGETS.join(" | ")}]…`);
  process.exit(2);
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "sluice-fuzz-"));
const removeScratch = () => fs.rmSync(scratch, { recursive: true, force: true });
process.on("exit", removeScratch);
process.on("SIGINT", () => process.exit(130));

console.log(`Seed ${seed}, ${seconds} s a target, ${HEAP_MB} MB of heap, ${INPUT_SECONDS} s an input`);
for (const name of positionals.length > 0 ? positionals : TARGETS) {
  const { count, input, fault } = await fuzz({ name, seconds, seed, replay: values.replay, scratch });
  console.log(`${fault ? "FAIL" : "ok  "} ${name}: ${plural(count, "input")}`);
  if (!fault) continue;
  process.exitCode = 1;
  console.log(fault);
  // The escapes keep the input in one piece through a terminal and a shell's single quotes.
  const quoted = JSON.stringify(input)?.replace(
    /[^ -&(-~]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  if (quoted) console.log(`Replay: npm run fuzz -- ${name} --replay '${quoted}'\n`);
  if (isStuck) {
    removeScratch();
    process.kill(process.pid, "SIGKILL");
  }
}
