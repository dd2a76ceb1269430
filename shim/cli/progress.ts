import { type ProgressResult, progress } from "@clack/prompts";

const INTERRUPTED = 130;

/** A bar for each stage of a job, on standard error and only on a terminal. */
export function progressBar() {
  let current: { stage: string; bar: ProgressResult; done: number } | undefined;
  const end = () => current?.bar.clear();
  return {
    end,
    show(stage: string, done: number, total: number): void {
      if (!process.stderr.isTTY) return;
      if (current?.stage !== stage) {
        end();
        const bar = progress({
          max: total,
          output: process.stderr,
          withGuide: false,
          onCancel: () => process.exit(INTERRUPTED),
        });
        bar.start(stage);
        current = { stage, bar, done: 0 };
      }
      current.bar.advance(done - current.done, `${stage} ${done}/${total}`);
      current.done = done;
    },
  };
}
