// Runs one target. A target exports its `tokens` and `check(text, extra)`, and may export a generator for `extra`
// and the `MAX_CHARS` past which its parser refuses a text unread.
import { parentPort, workerData } from "node:worker_threads";
import * as fc from "fast-check";
import { clip } from "../../shared/text.ts";

const SHRINK_MS = 10_000;

const { name, seconds, seed, replay } = workerData;
const { tokens, check, extra = fc.constant(null), MAX_CHARS = 1e6 } = await import(`./targets/${name}.ts`);

const token = fc.oneof(
  { weight: 20, arbitrary: fc.constantFrom(...tokens) },
  fc.string({ unit: "binary", maxLength: 3 }),
);
const phrase = (minLength, maxLength) =>
  fc.array(token, { minLength, maxLength, size: "max" }).map((picked) => picked.join(""));

/** A short unit and how often to repeat it. Long runs expose backtracking, deep recursion and copying. */
const pump = (chars) =>
  fc
    .tuple(fc.oneof(phrase(1, 1), phrase(2, 4)), fc.integer({ min: 1, max: 10 }))
    .map(([unit, tenths]) => [unit, Math.floor((chars * tenths) / 10 / (unit.length || 1))]);

const edge = phrase(0, 4);
const parts = fc.oneof(
  { weight: 60, arbitrary: fc.tuple(phrase(0, 30)) },
  fc.tuple(edge, pump(MAX_CHARS), edge),
  fc.tuple(edge, pump(MAX_CHARS / 2), edge, pump(MAX_CHARS / 2), edge),
);

/** Shrinking ends on the smallest input that fails, so the last failure is the one to report. */
let failure;
const end = performance.now() + seconds * 1000;

function finish() {
  parentPort.postMessage({ outcome: failure ?? {} });
  process.exit();
}

async function passes(input) {
  if (performance.now() > end + (failure ? SHRINK_MS : 0)) finish();
  // An input that hangs or fills the heap cannot report itself afterwards.
  parentPort.postMessage({ next: input });
  const text = input.parts.map((part) => (typeof part === "string" ? part : part[0].repeat(part[1]))).join("");
  try {
    await check(text, input.extra);
    return true;
  } catch (error) {
    failure = { input, fault: clip(error.stack, 2000) };
    return false;
  }
}

try {
  if (replay) await passes(JSON.parse(replay));
  else await fc.assert(fc.property(fc.record({ parts, extra }), passes), { seed, numRuns: Number.MAX_SAFE_INTEGER });
} catch (error) {
  if (!failure) throw error;
}
finish();
