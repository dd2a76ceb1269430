import type { Health } from "./health.ts";

/** Runs one job at a time. Requests during a run become one more run, and only if that one went well. */
export class Indexer {
  readonly #onChange: (health?: Health) => void;
  #current?: { stop: AbortController; next?: (signal: AbortSignal) => Promise<Health> };

  constructor(onChange: (health?: Health) => void) {
    this.#onChange = onChange;
  }

  get isRunning(): boolean {
    return this.#current !== undefined && !this.#current.stop.signal.aborted;
  }

  request(job: (signal: AbortSignal) => Promise<Health>): void {
    if (this.#current) this.#current.next = job;
    else void this.#run(job);
  }

  async #run(job: (signal: AbortSignal) => Promise<Health>): Promise<void> {
    const run: { stop: AbortController; next?: typeof job } = { stop: new AbortController() };
    this.#current = run;
    this.#onChange();
    const health = await job(run.stop.signal).catch(() => ({ problem: "indexer crashed" }));
    const wasStopped = run.stop.signal.aborted;
    this.#current = undefined;
    if (run.next && (wasStopped || !health.problem)) void this.#run(run.next);
    else if (!wasStopped) this.#onChange(health);
  }

  stop(): void {
    if (!this.#current) return;
    this.#current.next = undefined;
    this.#current.stop.abort();
  }
}
