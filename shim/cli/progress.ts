import type { ProgressResult } from "@clack/prompts";
import type { Progress } from "../manage/batches.ts";

const INTERRUPTED = 130;

/** Runs a job with a bar for each of its stages, on standard error and only on a terminal. */
export async function withProgress<T>(job: (show: Progress) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return job(() => {});
  const { progress } = await import("@clack/prompts");
  const onCancel = () => process.exit(INTERRUPTED);
  let current: { stage: string; bar: ProgressResult; done: number } | undefined;
  return job((stage, done, total) => {
    if (current?.stage !== stage) {
      current?.bar.clear();
      current = { stage, bar: progress({ max: total, output: process.stderr, withGuide: false, onCancel }), done: 0 };
      current.bar.start(stage);
    }
    current.bar.advance(done - current.done, `${stage} ${done}/${total}`);
    current.done = done;
  }).finally(() => current?.bar.clear());
}
