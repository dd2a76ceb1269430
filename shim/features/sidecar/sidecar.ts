import { join } from "node:path";
import { messageOf } from "../../../shared/errors.ts";
import { MiB } from "../../../shared/limits.ts";
import { clip, oneLine } from "../../../shared/text.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { lazily } from "../../lib/lazily.ts";
import { homeOf } from "../../settings/places.ts";
import { redactFile } from "./host-files.ts";
import { putAwayIn } from "./past/entry.ts";
import type { Keeper } from "./past/keeper.ts";
import { asErrorReceipt, asKeyless, asReceipt, receiptIn } from "./replacement.ts";
import type { Replacement, ToolResult } from "./result.ts";
import type { SidecarThread } from "./thread/client.ts";
import type { Answer, Task, TaskOptions } from "./thread/protocol.ts";
import { depthFor, treatmentOf } from "./treatment.ts";

const loadKeeper = lazily(() => import("./past/keeper.ts"));
const loadClient = lazily(() => import("./thread/client.ts"));

/** Arguments longer than this are cut before they are redacted, well past what is kept of them. */
const INPUT_CHARS = 100_000;
/** After a failure, a file that takes longer than this to redact is emptied. */
const CLEAR_UP_MS = 3000;

/** One of these alone is shown without its name. Any other keeps it, since a secret may be known by nothing else. */
const PLAIN_ARGUMENTS = ["command", "code", "path", "pattern", "query", "url"];

export function summaryOf(input: unknown): string {
  const [first, ...others] = Object.entries(input ?? {});
  const isPlain = first && others.length === 0 && PLAIN_ARGUMENTS.includes(first[0]) && typeof first[1] === "string";
  return (isPlain ? String(first[1]) : (JSON.stringify(input) ?? "")).slice(0, INPUT_CHARS);
}

export function taskOptionsOf({ settings, invocation }: Workspace, scope: TaskOptions["scope"]): TaskOptions {
  const { values } = settings;
  return {
    folder: values["sidecar.folder"] ?? join(homeOf(invocation), "sidecar"),
    policy: {
      retentionDays: values["sidecar.retentionDays"],
      maxBytes: values["sidecar.maxMb"] * MiB,
      isRetentionUnreadable: settings.isUnreadable("sidecar.retentionDays"),
    },
    scope,
  };
}

/** The agent's side of the sidecar. It decides what to capture, and leaves all the work to the thread. */
export class Sidecar {
  #thread?: Promise<SidecarThread>;
  #keeper?: Promise<Keeper>;

  keeper(): Promise<Keeper> {
    this.#keeper ??= loadKeeper().then(({ Keeper }) => new Keeper(this));
    return this.#keeper;
  }

  async run(
    task: Task,
    { id, workspace, resultDetails }: Conversation,
    options?: Parameters<SidecarThread["run"]>[2],
  ): Promise<Answer> {
    const held = ["capture", "keep", "sweep"].includes(task.name) ? [] : resultDetails();
    const receipts = [...held.map(receiptIn), ...putAwayIn(held).map(({ source }) => source)].filter(
      (id) => id !== undefined,
    );
    const taskOptions = taskOptionsOf(workspace, { project: workspace.invocation.cwd, session: id, receipts });
    this.#thread ??= loadClient().then(({ SidecarThread }) => new SidecarThread());
    const answer = await (await this.#thread).run(task, taskOptions, options);
    workspace.team?.usage?.countBytes(answer.tally);
    return answer;
  }

  async #isReceipt({ details }: ToolResult, conversation: Conversation): Promise<boolean> {
    const source_id = receiptIn(details);
    const isInScope = () => this.run({ name: "list", request: { source_id } }, conversation).then(Boolean, () => false);
    return source_id !== undefined && isInScope();
  }

  async #capture(result: ToolResult, reason: string, conversation: Conversation) {
    if (await this.#isReceipt(result, conversation)) return asKeyless(result);
    const { tool, texts, fullOutputFile: file, copies, failure, signal } = result;
    const hostBytes = result.content.reduce(
      (sum, part) => sum + (part.type === "text" ? Buffer.byteLength(part.text) : 0),
      0,
    );
    const request = { tool, input: summaryOf(result.input), file, copies, reason, outcome: failure, hostBytes };
    const { text, sourceId } = await this.run({ name: "capture", request }, conversation, { signal, texts });
    return asReceipt(result, text, sourceId);
  }

  /**
   * The one step between any output and the model. Outside a conversation, nothing is captured.
   * What can be neither stored nor checked is withheld.
   */
  async replace(result: ToolResult, conversation?: Conversation): Promise<Replacement | undefined> {
    const { tool, copies, others = [], signal } = result;
    try {
      const settings = conversation?.workspace.settings.values;
      const treatment = treatmentOf(result, settings);
      if (treatment.kind === "exact") return undefined;
      // Each file ends up redacted or emptied, so a failure needs no more.
      await Promise.allSettled(others.map(async (file) => redactFile(file, depthFor(file, settings), signal)));
      return await (treatment.kind === "capture"
        ? this.#capture(result, treatment.reason, conversation!)
        : asKeyless(result));
    } catch (error) {
      await Promise.allSettled(copies.map((file) => redactFile(file, "secrets", AbortSignal.timeout(CLEAR_UP_MS))));
      const cause = clip(oneLine(messageOf(error)), 300);
      if (!signal.aborted)
        conversation?.notices.add(`could not store the output of ${tool}: ${cause}. Check the sidecar's settings.`);
      return asErrorReceipt(result, cause);
    }
  }

  async stop(): Promise<void> {
    await (await this.#thread)?.stop();
  }
}
