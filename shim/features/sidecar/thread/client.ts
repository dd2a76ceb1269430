import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../../../shared/errors.ts";
import { PACKAGE_ROOT } from "../../../lib/package.ts";
import type { Answer, FromThread, Task, TaskOptions, ToThread } from "./protocol.ts";

const ENTRY = join(PACKAGE_ROOT, "bin", "sidecar-thread.mjs");
/** Small enough that encoding one does not hold the host's event loop. */
const PIECE_CHARS = 512 * 1024;
/** A thread that outgrows its heap dies alone, and the host goes on. */
const HEAP_LIMITS = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 16 };

function* piecesOf(texts: string[]): Generator<Uint8Array<ArrayBuffer>, undefined> {
  const encoder = new TextEncoder();
  for (const [at, text] of texts.entries()) {
    if (at > 0) yield encoder.encode("\n");
    for (let start = 0; start < text.length; ) {
      const splitsPair = (text.codePointAt(start + PIECE_CHARS - 1) ?? 0) > 0xffff;
      const end = start + PIECE_CHARS + Number(splitsPair);
      yield encoder.encode(text.slice(start, end));
      start = end;
    }
  }
}

type Job = PromiseWithResolvers<Answer> & { pieces: ReturnType<typeof piecesOf> };

/** The sidecar's worker thread, which starts on first need, and again if it has died. */
export class SidecarThread {
  #worker?: Worker;
  readonly #jobs = new Map<number, Job>();
  #lastId = 0;

  #start(): Worker {
    const worker = new Worker(ENTRY, { resourceLimits: HEAP_LIMITS });
    const died = (reason: string) => {
      if (this.#worker !== worker) return;
      this.#worker = undefined;
      for (const job of this.#jobs.values()) job.reject(new Error(`the sidecar's thread stopped (${reason})`));
    };
    worker.on("error", (error) => died(messageOf(error)));
    worker.on("exit", (code) => died(`exit code ${code}`));
    worker.on("message", (message: FromThread) => {
      const job = this.#jobs.get(message.id);
      if (message.type === "done") job?.resolve(message.answer);
      else if (message.type === "failed") job?.reject(new Error(message.message));
      else if (job) {
        const bytes = job.pieces.next().value;
        worker.postMessage({ id: message.id, type: "piece", bytes } satisfies ToThread, bytes ? [bytes.buffer] : []);
      }
    });
    return worker;
  }

  /** Runs a task. `texts` are a capture's output, where the host has no file of it. */
  async run(
    task: Task,
    taskOptions: TaskOptions,
    { signal, texts = [] }: { signal?: AbortSignal; texts?: string[] } = {},
  ): Promise<Answer> {
    signal?.throwIfAborted();
    this.#worker ??= this.#start();
    const worker = this.#worker;
    const id = ++this.#lastId;
    const job = { ...Promise.withResolvers<Answer>(), pieces: piecesOf(texts) };
    const abort = () => {
      worker.postMessage({ id, type: "abort" } satisfies ToThread);
      job.reject(signal?.reason);
    };
    this.#jobs.set(id, job);
    signal?.addEventListener("abort", abort);
    worker.ref();
    worker.postMessage({ id, type: "start", task, taskOptions } satisfies ToThread);
    try {
      return await job.promise;
    } finally {
      signal?.removeEventListener("abort", abort);
      this.#jobs.delete(id);
      // An idle thread must not keep the host from exiting.
      if (this.#jobs.size === 0) worker.unref();
    }
  }

  async stop(): Promise<void> {
    await this.#worker?.terminate();
  }
}
