import { expect, test } from "vitest";
import { workersAiModel } from "./providers.ts";
import { scoreWithModel } from "./score.ts";

/** Scores with a binding that throws each of `codes` in turn, in the real one's words, and then answers. */
async function scoreAfter(codes, options) {
  const signals = [];
  async function run(_model, _input, { signal }) {
    const code = codes[signals.push(signal) - 1];
    if (code) throw Object.assign(new Error(`${code}: It echoes the task`), { name: "AiError" });
    return { answers: { c0: { type: "score", score: 2 } } };
  }
  const result = await scoreWithModel(workersAiModel({ run }), "task", [{ name: "a", description: "" }], options);
  return { ...result, signals, tries: signals.length };
}

test("Workers AI is tried three times within the deadline, unless its error lasts, and its code is told", async () => {
  const [mended, failed, spent, unknown, late] = await Promise.all([
    scoreAfter([3040, 3007]),
    scoreAfter([3040, 3040, 3040]),
    scoreAfter([3036]),
    scoreAfter([5007]),
    scoreAfter([3040], { timeoutMs: 50 }),
  ]);
  expect(mended).toMatchObject({ tries: 3, scores: [1] });
  expect(failed).toMatchObject({ tries: 3, failure: { message: "Workers AI failed (error 3040)" } });
  expect(spent).toMatchObject({ tries: 1, failure: { message: expect.stringContaining("00:00 UTC") } });
  expect(unknown).toMatchObject({ tries: 1, failure: { isSetup: true } });
  expect([late.tries, late.signals[0].aborted]).toEqual([1, true]);
});
