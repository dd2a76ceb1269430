import type { SluiceError } from "../../shared/errors.ts";
import { shared } from "../../shared/shared-run.ts";
import { finishesWithin, inBackground } from "../waiting.ts";
import { CheckLog } from "./check-log.ts";
import { isOld } from "./source.ts";

export const FIRST_SYNC_WAIT_MS = 10_000;
const REVALIDATE_WAIT_MS = 1000;

export interface CheckerOptions {
  logPath: string;
  signal: AbortSignal;
  maxAgeMs?: number;
  /** Takes up what other sessions have cached, and says whether there is a listing. */
  load(): boolean;
  sync(): Promise<void>;
  tooSlow(waitedMs: number): SluiceError;
}

/** Decides when a source that lives elsewhere is asked for changes, and how long a prompt waits for that. */
export class Checker {
  readonly log: CheckLog;
  readonly #options: CheckerOptions;
  /** The first sync failed or is slow. One prompt has paid for that, and the next ones do not. */
  #gaveUpWaiting = false;

  constructor(options: CheckerOptions) {
    this.#options = options;
    this.log = new CheckLog(options.logPath);
  }

  /** Whether this machine has synced this source before. */
  isCached(): boolean {
    try {
      this.log.load();
      return this.#options.load();
    } catch (error) {
      this.log.failed(error);
      return false;
    }
  }

  #isDue(since: "startedAt" | "finishedAt"): boolean {
    return isOld(this.log.last[since], this.#options.maxAgeMs);
  }

  async prepare(): Promise<void> {
    const hasAnswer = this.isCached() && this.log.last.finishedAt !== undefined;
    if (hasAnswer) this.#gaveUpWaiting = false;
    if (hasAnswer || this.#gaveUpWaiting) {
      if (this.#isDue("startedAt")) inBackground(this.#options.signal, () => this.#refreshUnlessClaimed());
      return;
    }
    const finished = await finishesWithin(this.refresh(), FIRST_SYNC_WAIT_MS);
    if (!finished) this.log.failed(this.#options.tooSlow(FIRST_SYNC_WAIT_MS));
    this.#gaveUpWaiting = !this.isCached();
  }

  async #refreshUnlessClaimed(): Promise<void> {
    this.isCached();
    if (this.#isDue("startedAt")) await this.refresh();
  }

  async revalidate(): Promise<void> {
    if (this.#isDue("finishedAt")) await finishesWithin(this.refresh(), REVALIDATE_WAIT_MS);
  }

  readonly refresh = shared(async () => {
    this.isCached();
    this.log.started();
    try {
      await this.#options.sync();
      this.log.succeeded();
    } catch (error) {
      if (this.#options.signal.aborted) this.log.abandoned();
      else this.log.failed(error);
    }
  });
}
