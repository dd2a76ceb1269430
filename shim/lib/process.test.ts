import { expect, test } from "vitest";
import { isRunning } from "../../test/support/files.ts";
import { run } from "./process.ts";

const limits = { timeoutMs: 30_000, maxBytes: 1000 };
/** Prints the id of a grandchild that ignores SIGTERM. */
const spawner = (then) => ["sh", "-c", `sh -c 'trap "" TERM; echo $$; while :; do sleep 1; done' & sleep 0.2; ${then}`];

test.each([
  ["timeout", "wait", () => ({ timeoutMs: 500 })],
  ["abort", "wait", () => ({ signal: AbortSignal.timeout(500) })],
  ["overflow", "yes", () => ({})],
  ["exit", "true", () => ({})],
])("on %s the whole tree ends, and what was printed is kept", async (ending, then, options) => {
  const result = await run(spawner(then), { ...limits, ...options() });
  const pid = Number.parseInt(result.stdout, 10);
  expect([result.ending, pid > 0, result.stdout.length <= 1000]).toEqual([ending, true, true]);
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a missing program is an outcome, and an argument is never a shell's", async () => {
  expect((await run(["no-such-program"], limits)).ending).toBe("missing");
  expect((await run(["printf", "%s", "$(echo x); *"], limits)).stdout).toBe("$(echo x); *");
});
