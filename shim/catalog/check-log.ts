import { accessSync, constants, existsSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { ERROR_CODES, failureOf } from "../../shared/errors.ts";
import { storedJson } from "../lib/files.ts";
import { attempt } from "../lib/leftovers.ts";

const shape = {
  startedAt: z.number().optional(),
  finishedAt: z.number().optional(),
  succeededAt: z.number().optional(),
  /** Since when the token has been refused, if it still is. */
  refusedAt: z.number().optional(),
  failure: z.object({ code: z.enum(ERROR_CODES), message: z.string() }).optional(),
};
const checkFile = storedJson(1, shape);
type Check = z.infer<z.ZodObject<typeof shape>>;

const isRefusal = (failure: Check["failure"]): boolean =>
  failure?.code === "unauthorized" || failure?.code === "source_refused";

/** How the last check with one token went. It is on disk so that a machine checks once for all its sessions. */
export class CheckLog {
  last: Check = {};
  readonly #path: string;
  #isSaved = true;

  constructor(path: string) {
    this.#path = path;
  }

  load(): void {
    if (this.#isSaved) this.last = checkFile.read(this.#path) ?? this.last;
  }

  get isRefused(): boolean {
    return isRefusal(this.last.failure);
  }

  /** Whether the cache on disk is as new as `last` says. Where nothing can be written, a later check left no trace. */
  get isReliable(): boolean {
    if (!this.#isSaved || this.last.failure?.code === "storage") return false;
    return attempt(() => accessSync(dirname(this.#path), constants.W_OK)).length === 0;
  }

  /** Whether the cache has been deleted under a check, as by a logout. */
  get isDeleted(): boolean {
    return this.#isSaved && !existsSync(this.#path);
  }

  #save(change: Check): void {
    this.last = { ...this.last, ...change };
    this.#isSaved = attempt(() => checkFile.write(this.#path, this.last)).length === 0;
    // On a full disk, the old file would tell other sessions that all is well.
    if (!this.#isSaved) attempt(() => truncateSync(this.#path));
  }

  started(): void {
    this.#save({ startedAt: Date.now() });
  }

  /** The session ended before the answer came, so the next one is free to ask. */
  abandoned(): void {
    this.#save({ startedAt: undefined });
  }

  succeeded(): void {
    this.#save({ finishedAt: Date.now(), succeededAt: Date.now(), failure: undefined, refusedAt: undefined });
  }

  /** The token has been accepted elsewhere, so the next prompt checks as for a new one. */
  recheckRefusal(): void {
    this.load();
    if (this.isRefused) this.#save({ startedAt: undefined, finishedAt: undefined, succeededAt: undefined });
  }

  /** An outage does not undo a refusal: only an accepted check does. */
  failed(error: unknown): void {
    const failure = this.isRefused ? this.last.failure : failureOf(error);
    const refusedAt = isRefusal(failure) ? (this.last.refusedAt ?? Date.now()) : undefined;
    this.#save({ finishedAt: Date.now(), failure, refusedAt });
  }
}
