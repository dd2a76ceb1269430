import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { marked, markedLine } from "../../../../shared/marks.ts";
import { formatOf } from "../../../lib/files.ts";
import { showBusy } from "./busy.ts";
import { splitNativeSkill } from "./native-skills.ts";

/** The `customType` of our hidden messages, and the key that carries a marker on a queued prompt. */
export const MESSAGE_TYPE = "sluice";
/** The `customType` of the entries that say which outputs were aged out, or stored at a compaction. */
export const PUT_AWAY_TYPE = "sluice-put-away";

interface Message {
  role: string;
  content?: string | readonly { type: string; text?: string }[];
}

interface Projecting {
  buildSessionProjection?(): { messages: Message[] };
  /** OMP's, which its read-only type leaves out. */
  buildSessionContext?(): { messages: Message[] };
}

export const textOf = ({ content = "" }: Partial<Message>): string =>
  typeof content === "string" ? content : content.map(({ text = "" }) => text).join("\n");

/** The conversation that an event came from. */
export class Session {
  /** For this folder only. */
  readonly ctx: ExtensionContext;

  constructor(ctx: ExtensionContext) {
    this.ctx = ctx;
  }

  get cwd(): string {
    return this.ctx.cwd;
  }

  get id(): string {
    return this.ctx.sessionManager.getSessionId();
  }

  get trustsProject(): boolean {
    return this.ctx.isProjectTrusted();
  }

  /** Whether a person is at the terminal. */
  get isInteractive(): boolean {
    return this.ctx.mode === "tui";
  }

  /** Gives a setter that stays safe to call after this event. */
  statusLine(key: string): (text: string) => void {
    const { ui, hasUI } = this.ctx;
    return (text) => hasUI && ui.setStatus(key, markedLine(text));
  }

  /** Shows that `work` is under way. Escape aborts its signal. */
  async whileBusy<T>(text: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const stop = new AbortController();
    const { end } = showBusy(this.ctx, markedLine(text), () => stop.abort());
    return work(stop.signal).finally(end);
  }

  /** With nobody to ask, the answer is no. */
  async confirm(title: string, message: string): Promise<boolean> {
    return this.ctx.hasUI && this.ctx.ui.confirm(markedLine(title), marked(message));
  }

  /** Shows text to the user and not to the model. */
  tell(text: string, level: "info" | "warning"): void {
    if (this.ctx.hasUI) this.ctx.ui.notify(marked(text), level);
    else process.stderr.write(`${marked(text)}\n`);
  }

  /** The markers of our additions on the active branch, oldest first, those that compaction has hidden included. */
  markers(): unknown[] {
    return this.ctx.sessionManager.getBranch().flatMap((entry) => {
      if (entry.type === "custom_message" && entry.customType === MESSAGE_TYPE) return entry.details ?? [];
      if (entry.type === "custom" && entry.customType === MESSAGE_TYPE) return entry.data ?? [];
      return (entry.type === "message" && MESSAGE_TYPE in entry.message && entry.message[MESSAGE_TYPE]) || [];
    });
  }

  /** What `Host.remember` has stored under a type on the active branch or on any, oldest first. */
  remembered(type: string, where: "branch" | "anywhere" = "branch"): unknown[] {
    const manager = this.ctx.sessionManager;
    return (where === "branch" ? manager.getBranch() : manager.getEntries()).flatMap((entry) =>
      entry.type === "custom" && entry.customType === type ? [entry.data] : [],
    );
  }

  /** The highest format among our entries on the active branch. Those of a later release are passed over. */
  latestFormat(): number {
    const remembered = this.ctx.sessionManager
      .getBranch()
      .flatMap((entry) => (entry.type === "custom" && entry.customType.startsWith(MESSAGE_TYPE) ? [entry.data] : []));
    return [...this.markers(), ...remembered].reduce<number>((most, entry) => Math.max(most, formatOf(entry) ?? 0), 0);
  }

  /** The first prompt on the active branch, once the host has stored one. */
  firstPrompt(): string | undefined {
    for (const entry of this.ctx.sessionManager.getBranch()) {
      if (entry.type === "message" && entry.message.role === "user")
        return splitNativeSkill(textOf(entry.message)).words;
    }
  }

  /**
   * The text of the prompts and hidden messages that the model still sees.
   * A marker cannot say that: compaction, and OMP's `shake`, keep it and drop the text.
   */
  visibleTexts(): string[] {
    const manager: Projecting = this.ctx.sessionManager;
    const { messages = [] } = manager.buildSessionProjection?.() ?? manager.buildSessionContext?.() ?? {};
    return messages.filter(({ role }) => role === "user" || role === "custom").map(textOf);
  }
}
