/** Waits for `work`, but no longer than `ms`, and says whether it finished. The work itself goes on. */
export async function finishesWithin(work: Promise<unknown>, ms: number): Promise<boolean> {
  const deadline = Promise.withResolvers<boolean>();
  const timer = setTimeout(deadline.resolve, ms, false);
  return Promise.race([work.then(() => true), deadline.promise]).finally(() => clearTimeout(timer));
}

/** Long enough for the host to get its own request out first. */
const BACKGROUND_DELAY_MS = 50;

let hasBackground = true;

/** For a process that ends with its reply. Work in the background would only delay that, and be cut short. */
export function forgoBackground(): void {
  hasBackground = false;
}

/** Runs `work` off the prompt's path. It reports its own failures: on OMP a stray rejection ends the session. */
export function inBackground(signal: AbortSignal, work: () => Promise<unknown>): void {
  const run = async () => signal.aborted || work();
  if (hasBackground) setTimeout(() => run().catch(() => {}), BACKGROUND_DELAY_MS).unref();
}
