import type { MessagePort } from "node:worker_threads";
import { messageOf } from "../../../../shared/errors.ts";
import { Indexes } from "../search/indexes.ts";
import { Store } from "../store/store.ts";
import { capture } from "./capture.ts";
import type { Context } from "./context.ts";
import { list, purge, stats } from "./housekeeping.ts";
import { keep } from "./keep.ts";
import type { Answer, FromThread, Task, TaskOptions, ToThread } from "./protocol.ts";
import { exportSource, get } from "./retrieval.ts";
import { search } from "./searching.ts";

async function perform(task: Task, context: Context, pieces: AsyncIterable<Uint8Array>): Promise<Answer> {
  switch (task.name) {
    case "capture":
      return capture(task.request, pieces, context);
    case "keep":
      return { text: "", sourceId: await keep(task.request, pieces, context) };
    case "sweep":
      context.store.enforce(context.policy);
      return { text: "" };
    case "search":
      return { text: await search(task.request, context) };
    case "get":
      return { text: get(task.request, context) };
    case "export":
      return { text: await exportSource(task.request, context) };
    case "list":
      return { text: list(task.request, context) };
    case "stats":
      return { text: stats(task.request, context) };
    case "purge":
      return { text: purge(task.request, context) };
  }
}

interface Job {
  controller: AbortController;
  piece?: PromiseWithResolvers<Uint8Array | undefined>;
}

/** The thread's main loop. Tasks pause between blocks of text, so they interleave and can be aborted. */
export function serve(port: MessagePort): void {
  const jobs = new Map<number, Job>();
  const indexes = new Indexes();
  const post = (message: FromThread) => port.postMessage(message);
  let store: Store | undefined;

  async function* piecesFor(id: number, job: Job): AsyncGenerator<Uint8Array> {
    const ask = () => {
      job.controller.signal.throwIfAborted();
      job.piece = Promise.withResolvers();
      post({ id, type: "more" });
      return job.piece.promise;
    };
    for (let piece = await ask(); piece; ) {
      const next = ask();
      yield piece;
      piece = await next;
    }
  }

  async function start(id: number, task: Task, { folder, scope, policy }: TaskOptions): Promise<void> {
    const job = { controller: new AbortController() };
    jobs.set(id, job);
    if (store?.root !== folder) store = new Store(folder);
    try {
      const tally = { outputBaseline: 0, outputAdded: 0 };
      const context = { store, indexes, scope, policy, tally, signal: job.controller.signal };
      post({ id, type: "done", answer: { ...(await perform(task, context, piecesFor(id, job))), tally } });
    } catch (error) {
      post({ id, type: "failed", message: messageOf(error) });
    } finally {
      jobs.delete(id);
    }
  }

  port.on("message", (message: ToThread) => {
    const job = jobs.get(message.id);
    if (message.type === "start") void start(message.id, message.task, message.taskOptions);
    if (message.type === "abort") job?.controller.abort();
    job?.piece?.resolve(message.type === "piece" ? message.bytes : undefined);
  });
}
