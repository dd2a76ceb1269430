// Nothing can interrupt a regular expression on OMP's runtime, so patterns run in a thread that can be left behind.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { finishesWithin } from "./waiting.ts";

export interface Pattern {
  pattern: string;
  flags?: string;
}

const PATTERN_DEADLINE_MS = 100;
const TOTAL_DEADLINE_MS = 2000;
const [PENDING, MATCHED, MISSED] = [0, 1, 2];

const SCRIPT = `
  const { parentPort } = require("node:worker_threads");
  parentPort.on("message", ({ text, patterns, results }) => {
    patterns.forEach(({ pattern, flags }, at) => Atomics.store(results, at, new RegExp(pattern, flags).test(text) ? ${MATCHED} : ${MISSED}));
    parentPort.postMessage("done");
  });
  parentPort.postMessage("ready");`;

const keyOf = ({ pattern, flags = "" }: Pattern): string => `${flags}/${pattern}`;

let idle: Worker | undefined;
/** They are not tried again until the host restarts. */
const tooSlow = new Set<string>();

async function takeThread(): Promise<Worker> {
  const thread = idle ?? new Worker(SCRIPT, { eval: true, execArgv: [] }).on("error", () => {});
  const isNew = thread !== idle;
  idle = undefined;
  if (isNew) await once(thread, "message");
  thread.unref();
  return thread;
}

/** The results up to the first pattern that takes too long, or up to `end`. */
async function runUntilStuck(patterns: Pattern[], text: string, end: number): Promise<number[]> {
  const thread = await takeThread();
  const results = new Int8Array(new SharedArrayBuffer(patterns.length));
  // A pattern that overflows the engine's stack ends the thread, which then looks stuck on that pattern.
  const done = new Promise((resolve) => thread.once("message", resolve));
  thread.postMessage({ text, patterns, results });
  for (let reached = -1; !(await finishesWithin(done, PATTERN_DEADLINE_MS)); ) {
    const now = results.indexOf(PENDING);
    if (now === -1) continue;
    if (now === reached || performance.now() > end) {
      if (now === reached) tooSlow.add(keyOf(patterns[now]!));
      void thread.terminate();
      return [...results.subarray(0, now)];
    }
    reached = now;
  }
  if (idle) void thread.terminate();
  else idle = thread;
  return [...results];
}

/** Whether each pattern matches the text. One that was given up on has no answer. */
export async function testPatterns(patterns: Pattern[], text: string): Promise<Map<Pattern, boolean>> {
  const answers = new Map<Pattern, boolean>();
  const end = performance.now() + TOTAL_DEADLINE_MS;
  const left = () => patterns.filter((one) => !answers.has(one) && !tooSlow.has(keyOf(one)));
  for (let batch = left(); batch.length > 0 && performance.now() < end; batch = left()) {
    for (const [at, result] of (await runUntilStuck(batch, text, end)).entries())
      answers.set(batch[at]!, result === MATCHED);
  }
  return answers;
}
