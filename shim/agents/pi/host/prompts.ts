import type { BeforeAgentStartEventResult, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../../shared/errors.ts";
import type { HostName } from "../../../settings/places.ts";
import { splitNativeSkill } from "./native-skills.ts";
import { MESSAGE_TYPE, Session, textOf } from "./session.ts";
import { type Prepare, Refusal, Submissions } from "./submission.ts";
import { editSystemPrompt, type SystemPromptEdit } from "./system-prompt.ts";
import { onToolRound } from "./tool-rounds.ts";

/** Text that the model gets right after a prompt or a round of tool calls, and a marker that the session keeps with it. */
export interface Addition {
  text: string;
  marker?: object;
}

/** Gives a prepared prompt's addition at the moment it is sent. `arriving` is a skill that the host sends with it. */
type Dispatch = (session: Session, arriving: string) => Promise<Addition | undefined>;

/** What one feature adds to the context. The features' hooks run side by side. */
export interface PromptHooks {
  /** Runs at submission, which it can still refuse. */
  prepare?: Prepare<Dispatch | undefined>;
  addTo?(prompt: string, session: Session): Promise<Addition | undefined>;
  /** Runs when Pi queues a prompt, since by its delivery the tools of its request are fixed. */
  onQueued?(prompt: string, session: Session): Promise<void>;
  /** Runs only when the model is about to be called again anyway. */
  addBetweenTurns?(session: Session): Promise<Addition | undefined>;
  /** What a run whose context was compacted under it must get back. */
  restore?(session: Session): Promise<string | undefined>;
  onNewRun?(): void;
  /** Only one feature may have this. */
  systemPrompt?(session: Session): Promise<SystemPromptEdit | undefined>;
}

const hiddenMessage = ({ text, marker }: Addition) => ({
  customType: MESSAGE_TYPE,
  content: text,
  details: marker,
  display: false,
});

/** One feature's fault must cost neither the prompt, nor the system prompt's edit and with it the cached prefix. */
async function surviving<T>(session: Session, work: (Promise<T | undefined> | undefined)[]): Promise<T[]> {
  return (await Promise.allSettled(work)).flatMap((outcome) => {
    if (outcome.status === "fulfilled") return outcome.value ? [outcome.value] : [];
    if (outcome.reason instanceof Refusal) throw outcome.reason;
    session.tell(`Sluice left something out: ${messageOf(outcome.reason)}. Run \`sluice doctor\`.`, "warning");
    return [];
  });
}

function joined(additions: Addition[]): Addition | undefined {
  const text = additions.map((addition) => addition.text).join("\n\n");
  return text ? { text, marker: additions.find(({ marker }) => marker)?.marker } : undefined;
}

/** The one way that text enters the context: with the prompt that it belongs to, in the same request. */
export function interceptPrompts(api: ExtensionAPI, host: HostName, features: PromptHooks[]): void {
  let compaction: { restored?: Promise<string[]> } | undefined;
  /** OMP prepares a prompt twice if the tools change meanwhile, and a decision must not be paid for twice. */
  let unsent: { prompt: string; addition: Addition | undefined } | undefined;

  const fromEach = <T>(session: Session, call: (hooks: PromptHooks) => Promise<T | undefined> | undefined) =>
    surviving(session, features.map(call));

  const submissions = new Submissions(api, (prompt, session, submission) =>
    fromEach(session, (hooks) => hooks.prepare?.(prompt, session, submission)),
  );

  /** False if the prompt was refused. */
  async function addTo(text: string, ctx: ExtensionContext): Promise<Addition | undefined | false> {
    const { words, skill } = splitNativeSkill(text);
    const dispatches = await submissions.take(words, ctx);
    if (!dispatches) return false;
    const session = new Session(ctx);
    compaction = undefined;
    const dispatched = dispatches.map((dispatch) => dispatch(session, skill));
    return joined(await surviving(session, [...dispatched, ...features.map((hooks) => hooks.addTo?.(words, session))]));
  }
  let announcesQueuedPrompts = false;
  let isNextPromptHandled = false;

  api.on("before_agent_start", async (event, ctx) => {
    const session = new Session(ctx);
    announcesQueuedPrompts = !("systemPromptOptions" in event);
    isNextPromptHandled = "prompt" in event;
    if ("prompt" in event && unsent?.prompt !== event.prompt) {
      for (const hooks of features) hooks.onNewRun?.();
      const addition = await addTo(event.prompt, ctx);
      if (addition === false) return undefined;
      unsent = { prompt: event.prompt, addition };
    }
    const addition = isNextPromptHandled ? unsent?.addition : undefined;
    const [edit] = await fromEach(session, (hooks) => hooks.systemPrompt?.(session));
    return {
      message: addition && hiddenMessage(addition),
      systemPrompt: edit && editSystemPrompt(event, edit),
    } as BeforeAgentStartEventResult;
  });

  api.on("input", async ({ text, streamingBehavior }, ctx) => {
    const session = new Session(ctx);
    if (streamingBehavior && host === "pi") await fromEach(session, (hooks) => hooks.onQueued?.(text, session));
  });

  // Pi starts no run for a prompt queued during one, and a hidden message sent then would cost a request of its own.
  // So the addition joins the prompt's own message, at delivery, when it is known what the model still sees.
  api.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "user" || announcesQueuedPrompts) return;
    const isHandled = isNextPromptHandled;
    isNextPromptHandled = false;
    const addition = isHandled ? undefined : await addTo(textOf(message), ctx);
    if (!addition) return;
    const parts =
      typeof message.content === "string" ? [{ type: "text" as const, text: message.content }] : message.content;
    const content = [...parts, { type: "text" as const, text: `\n\n${addition.text}` }];
    return { message: { ...message, content, [MESSAGE_TYPE]: addition.marker } };
  });

  onToolRound(api, host, async (session) => {
    const addition = joined(await fromEach(session, (hooks) => hooks.addBetweenTurns?.(session)));
    return addition && hiddenMessage(addition);
  });

  api.on("agent_end", () => {
    unsent = undefined;
  });

  api.on("session_compact", () => {
    compaction = {};
  });

  // Neither host can store a message between a compaction and the run's next request, so until the next prompt stores
  // its own, each request gets this one in the same place: after the summary.
  api.on("context", async ({ messages }, ctx) => {
    unsent = undefined;
    if (!compaction) return;
    const session = new Session(ctx);
    compaction.restored ??= fromEach(session, (hooks) => hooks.restore?.(session));
    const content = (await compaction.restored).join("\n\n");
    const at = messages.findIndex(({ role }) => role === "compactionSummary") + 1;
    if (!content || at === 0) return;
    const message = { role: "custom", customType: MESSAGE_TYPE, content, display: false, timestamp: 0 } as const;
    return { messages: messages.toSpliced(at, 0, message) };
  });
}
