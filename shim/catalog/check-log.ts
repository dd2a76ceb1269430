import * as z from "zod";
import { ERROR_CODES, failureOf } from "../../shared/errors.ts";
import { storedJson } from "../files.ts";

const shape = {
  startedAt: z.number().optional(),
  finishedAt: z.number().optional(),
  succeededAt: z.number().optional(),
  failure: z.object({ code: z.enum(ERROR_CODES), message: z.string() }).optional(),
};
const checkFile = storedJson(1, shape);
type Check = z.infer<z.ZodObject<typeof shape>>;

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
    return this.last.failure?.code === "unauthorized" || this.last.failure?.code === "source_refused";
  }

  #save(change: Check): void {
    this.last = { ...this.last, ...change };
    try {
      checkFile.write(this.#path, this.last);
      this.#isSaved = true;
    } catch {
      this.#isSaved = false;
    }
  }

  started(): void {
    this.#save({ startedAt: Date.now() });
  }

  /** The session ended before the answer came, so the next one is free to ask. */
  abandoned(): void {
    this.#save({ startedAt: undefined });
  }

  succeeded(): void {
    this.#save({ finishedAt: Date.now(), succeededAt: Date.now(), failure: undefined });
  }

  /** An outage does not undo a refusal: only an accepted check does. */
  failed(error: unknown): void {
    this.#save({ finishedAt: Date.now(), failure: this.isRefused ? this.last.failure : failureOf(error) });
  }
}
