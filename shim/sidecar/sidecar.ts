import { join } from "node:path";
import * as z from "zod";
import { messageOf } from "../../shared/errors.ts";
import { MiB } from "../../shared/limits.ts";
import { clip, oneLine } from "../../shared/text.ts";
import type { Workspace } from "../catalog/workspace.ts";
import type { Session } from "../host/session.ts";
import type { Content, ToolResult } from "../host/tool-results.ts";
import { lazily } from "../lazily.ts";
import { homeOf } from "../settings/places.ts";
import { limitPassed } from "./oversize.ts";
import type { SidecarThread } from "./thread/client.ts";
import type { Answer, Setting, Task } from "./thread/protocol.ts";

const loadClient = lazily(() => import("./thread/client.ts"));

const Stamp = z.object({ contextSidecar: z.object({ version: z.literal(1), sourceId: z.string() }) });
/** OMP reaches an indirect tool through `write`, whose details then wrap the tool's own. */
const Stamped = z.union([Stamp, z.object({ xdev: z.object({ inner: Stamp }) }).transform(({ xdev }) => xdev.inner)]);

/** Only structured details make a receipt. Text that looks like one counts for nothing. */
const receiptIn = (details: unknown): string | undefined => Stamped.safeParse(details).data?.contextSidecar.sourceId;

/** Arguments longer than this are cut before they are redacted, well past what is kept of them. */
const INPUT_CHARS = 100_000;

/** The receipt takes the place of the first text, and images keep theirs. */
function withReceipt(content: Content, text: string): Content {
  const first = Math.max(
    0,
    content.findIndex((part) => part.type === "text"),
  );
  return [
    ...content.slice(0, first),
    { type: "text", text },
    ...content.slice(first).filter((part) => part.type !== "text"),
  ];
}

/** Text in a result's details is saved with the session, and may be a copy of the output. Flags and numbers stay. */
const withoutText = (details: unknown): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(details ?? {}).filter(([, value]) => typeof value === "number" || typeof value === "boolean"),
  );

function summaryOf(input: unknown): string {
  const values = Object.values(input ?? {});
  return (values.length === 1 && typeof values[0] === "string" ? values[0] : (JSON.stringify(input) ?? "")).slice(
    0,
    INPUT_CHARS,
  );
}

export function settingOf({ settings: { values }, surroundings }: Workspace, scope: Setting["scope"]): Setting {
  return {
    folder: values["sidecar.folder"] ?? join(homeOf(surroundings), "sidecar"),
    policy: { retentionDays: values["sidecar.retentionDays"], maxBytes: values["sidecar.maxMb"] * MiB },
    scope,
  };
}

/** The host's side of the sidecar. It decides what to capture, and leaves all the work to the thread. */
export class Sidecar {
  #thread?: Promise<SidecarThread>;

  async run(
    task: Task,
    workspace: Workspace,
    session: Session,
    options?: Parameters<SidecarThread["run"]>[2],
  ): Promise<Answer> {
    const receipts =
      task.name === "capture" ? [] : session.toolDetails().flatMap((details) => receiptIn(details) ?? []);
    const setting = settingOf(workspace, { project: session.cwd, session: session.id, receipts });
    this.#thread ??= loadClient().then(({ SidecarThread }) => new SidecarThread());
    return (await this.#thread).run(task, setting, options);
  }

  async #isReceipt({ details }: ToolResult, workspace: Workspace, session: Session): Promise<boolean> {
    const source_id = receiptIn(details);
    const isInScope = () =>
      this.run({ name: "list", request: { source_id } }, workspace, session).then(Boolean, () => false);
    return source_id !== undefined && isInScope();
  }

  /** What replaces an oversized result. If it cannot be stored it is withheld all the same, since it is not redacted. */
  async replace(result: ToolResult, workspace: Workspace, session: Session) {
    const { tool, content, texts, fullOutputFile: file, copies, failure, signal } = result;
    const replacement = (text: string, stamp: object) => ({
      content: withReceipt(content, text),
      details: { ...withoutText(result.details), contextSidecar: { version: 1, ...stamp } },
    });
    try {
      const reason = limitPassed(tool, { file, texts }, workspace.settings.values);
      if (!reason || (await this.#isReceipt(result, workspace, session))) return undefined;
      const request = { tool, input: summaryOf(result.input), file, copies, reason, outcome: failure };
      const { text, sourceId } = await this.run({ name: "capture", request }, workspace, session, { signal, texts });
      return replacement(text, { kind: "receipt", sourceId });
    } catch (error) {
      const cause = clip(oneLine(messageOf(error)), 300);
      const advice = "Run it again with less output, or send the output to a file and read parts of that.";
      if (!signal.aborted)
        session.tell(`Sluice could not store the output of ${tool}: ${cause}. See /sidecar settings.`, "warning");
      return replacement(
        `[context-sidecar] The output of ${tool} is too large to show, and could not be stored: ${cause}. ${advice}${failure ? `\nOutcome: ${failure}` : ""}`,
        { kind: "error" },
      );
    }
  }

  async stop(): Promise<void> {
    await (await this.#thread)?.stop();
  }
}
