import { failureOf, type SluiceError } from "../../shared/errors.ts";
import { shared } from "../../shared/shared-run.ts";
import { finishesWithin, inBackground } from "../lib/waiting.ts";
import { CheckLog } from "./check-log.ts";
import { isOld } from "./source.ts";

export const FIRST_SYNC_WAIT_MS = 10_000;

/** How long an overdue check is waited for: before a record is loaded, a name is called unknown, or anything is offered. */
const WAIT_MS = { load: 5000, lookup: 1000, offer: 300 };
export type Purpose = keyof typeof WAIT_MS;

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
  /** When this process last had an answer, whether or not it could store it. */
  #answeredAt?: number;
  /** When the check under way was first waited for. Waits for one check do not add up. */
  #waitingSince?: number;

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
    const hasAnswer = (this.isCached() || this.log.isRefused) && this.log.last.finishedAt !== undefined;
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

  /** Whether a check has succeeded lately. One that failed, or has only started, says nothing of the cache. */
  #isCurrent(): boolean {
    if (!this.isCached() || this.log.isRefused) return false;
    return !isOld(this.log.isReliable ? this.log.last.succeededAt : this.#answeredAt, this.#options.maxAgeMs);
  }

  /** Whether a check that was waited for is still under way. */
  get isAwaited(): boolean {
    return this.#waitingSince !== undefined;
  }

  /** Whether the source has lately failed to answer, or refused to. */
  get isDown(): boolean {
    const { failure } = this.log.last;
    return failure !== undefined && failure.code !== "storage" && !this.#isDue("finishedAt");
  }

  /** Waits for a check if one is overdue. A load that goes on without it counts as a failure, so the user is told. */
  async checkBefore(purpose: Purpose): Promise<void> {
    if (this.#isCurrent() || this.isDown) return;
    const check = this.refresh();
    this.#waitingSince ??= performance.now();
    const leftMs = this.#waitingSince + WAIT_MS[purpose] - performance.now();
    const finished = await finishesWithin(check, Math.max(0, leftMs));
    if (!finished && purpose === "load" && !this.#isCurrent()) this.log.failed(this.#options.tooSlow(WAIT_MS.load));
  }

  readonly refresh = shared(async () => {
    this.#waitingSince = undefined;
    this.isCached();
    this.log.started();
    try {
      await this.#options.sync();
      this.#answeredAt = Date.now();
      this.log.succeeded();
    } catch (error) {
      if (this.log.isDeleted) return;
      if (failureOf(error).code === "storage") this.#answeredAt = Date.now();
      if (this.#options.signal.aborted) this.log.abandoned();
      else this.log.failed(error);
    } finally {
      this.#waitingSince = undefined;
    }
  });
}
