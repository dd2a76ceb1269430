import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { SluiceError } from "../../shared/errors.ts";
import { tree } from "../../test/support/scratch.ts";
import { Checker } from "./checker.ts";

/** A checker whose last check was `ageMs` ago, and whose next ones take `answerMs`. The clock is a fake one. */
async function checked(ageMs, answerMs) {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let checks = 0;
  const checker = new Checker({
    logPath: path.join(tree(), "check.json"),
    signal: new AbortController().signal,
    load: () => true,
    sync: async () => checks++ > 0 && new Promise((resolve) => setTimeout(resolve, answerMs)),
    tooSlow: () => new SluiceError("unreachable", "Too slow."),
  });
  await checker.refresh();
  vi.advanceTimersByTime(ageMs);
  async function waitFor(purpose) {
    const start = Date.now();
    let end;
    checker.checkBefore(purpose).then(() => (end = Date.now()));
    await vi.advanceTimersByTimeAsync(0);
    while (!end) await vi.advanceTimersByTimeAsync(100);
    return end - start;
  }
  return { checker, waitFor };
}

test.each([
  ["a recent check", 29_000, 1500, [0, 0, 0], undefined],
  ["a quick answer", 35_000, 200, [200, 0, 0], undefined],
  ["a slow answer", 35_000, 1500, [300, 1200, 0], undefined],
  ["no answer", 35_000, 99_000, [300, 4700, 0], "Too slow."],
])("with %s, an offer and then two loads wait as long as they should", async (_, age, answer, waits, failure) => {
  const { checker, waitFor } = await checked(age, answer);
  expect([await waitFor("offer"), await waitFor("load"), await waitFor("load")]).toEqual(waits);
  expect(checker.log.last.failure?.message).toBe(failure);
});

test("a source that is known to be down is not waited for, until that knowledge is old", async () => {
  const { checker, waitFor } = await checked(35_000, 1500);
  checker.log.failed(new SluiceError("unreachable", "Down."));
  expect([await waitFor("offer"), await waitFor("load")]).toEqual([0, 0]);
  vi.advanceTimersByTime(30_000);
  expect(await waitFor("load")).toBe(1500);
});
