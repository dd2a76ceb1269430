import type { ExtensionAPI, ExtensionContext, InputEvent } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../../shared/errors.ts";
import { showBusy } from "./busy.ts";
import { Session } from "./session.ts";

/** Says why a prompt must not be sent. */
export class Refusal extends Error {}

interface Submission {
  /** Says what it is waiting for. */
  progress(text: string): void;
  /** False for a prompt in the host's queue, which cannot be taken back and would hold up those behind it. */
  mayRefuse: boolean;
}

/** Readies a prompt, or throws a `Refusal`. */
export type Prepare<Ready> = (prompt: string, session: Session, submission: Submission) => Promise<Ready>;

const LEAVING = [
  "session_before_switch",
  "session_before_fork",
  "session_before_branch",
  "session_before_tree",
  "session_shutdown",
];

class Left extends Error {}

/** Stands between a submitted prompt and its request. */
export class Submissions<Ready> {
  readonly #prepare: Prepare<Ready>;
  /** By prompt, so that what is sent is what was checked. */
  readonly #ready = new Map<string, Ready>();
  readonly #stoppers = new Set<(reason: Error) => void>();
  /** OMP drops a draft's images with the draft, and lets an extension give back only the text. */
  #heldImages: InputEvent["images"];
  #isRunning = false;

  constructor(api: ExtensionAPI, prepare: Prepare<Ready>) {
    this.#prepare = prepare;
    api.on("input", (event, ctx) => this.#onInput(event, ctx));
    api.on("agent_start", () => {
      this.#isRunning = true;
    });
    api.on("agent_end", () => {
      this.#isRunning = false;
      this.#ready.clear();
    });
    for (const event of LEAVING) {
      api.on(event as "session_shutdown", () => {
        this.#ready.clear();
        for (const stop of this.#stoppers) stop(new Left());
      });
    }
  }

  async #onInput({ text, images, source }: InputEvent, ctx: ExtensionContext) {
    // Commands, and OMP's shell and Python escapes, are not prompts, or not yet.
    if (/^(?:\/(?!skill:)|!|\$\$? )/.test(text)) return undefined;
    const prompt = text.replace(/^\/skill:\S*\s*/, "");
    const held = images?.length || !text.includes("[Image #") ? undefined : this.#heldImages;
    this.#heldImages = undefined;
    const ready = await this.#run(prompt, ctx, { draft: source === "extension" ? undefined : text });
    if (!ready) {
      this.#heldImages = held ?? images;
      // Pi reads `action`, and OMP `handled`.
      return { action: "handled", handled: true } as const;
    }
    this.#ready.set(prompt.trim(), ready);
    return held && ({ action: "transform", text, images: held } as const);
  }

  /** For a prompt that came with no `input` event, or was expanded since, the only way to stop is to abort the run. */
  async take(prompt: string, ctx: ExtensionContext): Promise<Ready | undefined> {
    const ready = this.#ready.get(prompt.trim()) ?? (await this.#run(prompt, ctx, { draft: prompt, isLate: true }));
    this.#ready.delete(prompt.trim());
    return ready;
  }

  async #run(
    prompt: string,
    ctx: ExtensionContext,
    { draft, isLate }: { draft?: string; isLate?: boolean },
  ): Promise<Ready | undefined> {
    // Read now: Pi's context throws once its session has been replaced.
    const { ui, hasUI } = ctx;
    const session = new Session(ctx);
    const stopped = Promise.withResolvers<never>();
    this.#stoppers.add(stopped.reject);
    const { progress, end } = showBusy(ctx, "Preparing", () => stopped.reject(new Refusal("You stopped it.")));

    try {
      return await Promise.race([
        this.#prepare(prompt, session, { progress, mayRefuse: !(isLate && this.#isRunning) }),
        stopped.promise,
      ]);
    } catch (error) {
      if (error instanceof Left) return undefined;
      if (isLate) ctx.abort();
      if (!hasUI) process.exitCode = 1;
      session.tell(`Sluice: nothing was sent. ${messageOf(error)}`, "warning");
      // Later than now, since OMP clears the editor when this handler returns.
      if (hasUI && draft) setTimeout(() => ui.setEditorText([draft, ui.getEditorText()].filter(Boolean).join("\n")));
      return undefined;
    } finally {
      this.#stoppers.delete(stopped.reject);
      end();
    }
  }
}
