import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../../shared/errors.ts";
import { clip, oneLine } from "../../../../shared/text.ts";
import type { Conversation } from "../../../conversation/conversation.ts";
import { type Sidecar, summaryOf, taskOptionsOf } from "../sidecar.ts";
import { FILES } from "../store/source.ts";
import type { PastOutput } from "./output.ts";

/** An output that could not be stored is left alone for this long, so that a full disk does not slow each request. */
const RETRY_MS = 300_000;

/** Whether a source is in the sidecar now. Retention, the cap or a purge, in any process, can take it at any time. */
export function storedTest({ workspace }: Conversation): (source: string) => boolean {
  const { folder } = taskOptionsOf(workspace, { project: "", session: "", receipts: [] });
  return (source) => existsSync(join(folder, source, FILES.text));
}

/** Stores output that is leaving the model's context. */
export class Keeper {
  readonly #sidecar: Sidecar;
  readonly #retryAt = new Map<string, number>();

  constructor(sidecar: Sidecar) {
    this.#sidecar = sidecar;
  }

  mayTry({ key }: PastOutput): boolean {
    return (this.#retryAt.get(key) ?? 0) <= Date.now();
  }

  postpone({ key }: PastOutput): void {
    this.#retryAt.set(key, Date.now() + RETRY_MS);
  }

  /** Gives the sources by key. What failed, or was not reached before `signal`, has none. */
  async keep(outputs: PastOutput[], conversation: Conversation, signal: AbortSignal): Promise<Map<string, string>> {
    const sources = new Map<string, string>();
    let cause: unknown;
    for (const output of outputs) {
      try {
        const request = { tool: output.tool, input: summaryOf(output.input), file: await output.fullFile?.() };
        const texts = [output.text];
        const { sourceId } = await this.#sidecar.run({ name: "keep", request }, conversation, { signal, texts });
        sources.set(output.key, sourceId!);
      } catch (error) {
        if (signal.aborted) return sources;
        cause = error;
        this.postpone(output);
      }
    }
    // The next capture sweeps too.
    if (sources.size > 0) await this.#sidecar.run({ name: "sweep" }, conversation, { signal }).catch(() => {});
    if (cause) {
      const why = clip(oneLine(messageOf(cause)), 300);
      const notice = `could not store earlier tool output, and will try again: ${why}. Check the sidecar's settings.`;
      conversation.notices.once(notice, "could not store earlier tool output");
    }
    return sources;
  }
}
