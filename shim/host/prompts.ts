import type { BeforeAgentStartEventResult, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../shared/errors.ts";
import type { HostName } from "../settings/places.ts";
import { MESSAGE_TYPE, Session, textOf } from "./session.ts";
import { editSystemPrompt, type SystemPromptEdit } from "./system-prompt.ts";
import { onToolRound } from "./tool-rounds.ts";

/** Text that the model gets right after a prompt or a round of tool calls, and a marker that the session keeps with it. */
export interface Addition {
  text: string;
  marker?: object;
}

/** What one feature adds to the context. The features' hooks run side by side. */
export interface PromptHooks {
  addTo?(prompt: string, session: Session): Promise<Addition | undefined>;
  /** Runs only when the model is about to be called again anyway. */
  addBetweenTurns?(session: Session): Promise<Addition | undefined>;
  /** What a run whose context was compacted under it must get back, given its prompts. */
  restore?(prompts: string[], session: Session): Promise<string | undefined>;
  systemPrompt?(session: Session): Promise<SystemPromptEdit | undefined>;
}

/** What Pi's `/skill:name` puts before the user's words. */
const EXPANDED_SKILL = /^<skill name="[\s\S]*\n<\/skill>(?=\n\n|$)/;

const hiddenMessage = ({ text, marker }: Addition) => ({
  customType: MESSAGE_TYPE,
  content: text,
  details: marker,
  display: false,
});

/** The one way that text enters the context: with the prompt that it belongs to, in the same request. */
export function interceptPrompts(api: ExtensionAPI, host: HostName, features: PromptHooks[]): void {
  let prompts: string[] = [];
  let compaction: { restored?: Promise<string> } | undefined;
  /** OMP prepares a prompt twice if the tools change meanwhile, and a decision must not be paid for twice. */
  let unsent: { prompt: string; addition: Addition | undefined } | undefined;

  // A throw would also lose the system prompt's edit, and with it the provider's cached prefix.
  async function fromAll<T>(session: Session, ask: (hooks: PromptHooks) => Promise<T | undefined> | undefined) {
    const outcomes = await Promise.allSettled(features.map(ask));
    return outcomes.flatMap((outcome) => {
      if (outcome.status === "fulfilled") return outcome.value ? [outcome.value] : [];
      session.tell(`Sluice left something out: ${messageOf(outcome.reason)}. Run \`sluice doctor\`.`, "warning");
      return [];
    });
  }

  async function joined(session: Session, ask: (hooks: PromptHooks) => Promise<Addition | undefined> | undefined) {
    const additions = await fromAll(session, ask);
    const text = additions.map((addition) => addition.text).join("\n\n");
    return text ? { text, marker: additions.find(({ marker }) => marker)?.marker } : undefined;
  }

  function addTo(text: string, session: Session): Promise<Addition | undefined> {
    const prompt = text.replace(EXPANDED_SKILL, "");
    prompts.push(prompt);
    compaction = undefined;
    return joined(session, (hooks) => hooks.addTo?.(prompt, session));
  }
  let announcesQueuedPrompts = false;
  let isNextPromptHandled = false;

  api.on("before_agent_start", async (event, ctx) => {
    const session = new Session(ctx);
    announcesQueuedPrompts = !("systemPromptOptions" in event);
    isNextPromptHandled = "prompt" in event;
    if ("prompt" in event && unsent?.prompt !== event.prompt) {
      prompts = [];
      unsent = { prompt: event.prompt, addition: await addTo(event.prompt, session) };
    }
    const addition = isNextPromptHandled ? unsent?.addition : undefined;
    const edits = await fromAll(session, (hooks) => hooks.systemPrompt?.(session));
    return {
      message: addition && hiddenMessage(addition),
      systemPrompt: edits.length > 0 ? editSystemPrompt(event, edits) : undefined,
    } as BeforeAgentStartEventResult;
  });

  // Pi starts no run for a prompt queued during one, and a hidden message sent then would cost a request of its own.
  // So the addition joins the prompt's own message, at delivery, when it is known what the model still sees.
  api.on("message_end", async ({ message }, ctx) => {
    if (message.role !== "user" || announcesQueuedPrompts) return;
    const isHandled = isNextPromptHandled;
    isNextPromptHandled = false;
    const addition = isHandled ? undefined : await addTo(textOf(message), new Session(ctx));
    if (!addition) return;
    const parts =
      typeof message.content === "string" ? [{ type: "text" as const, text: message.content }] : message.content;
    const content = [...parts, { type: "text" as const, text: `\n\n${addition.text}` }];
    return { message: { ...message, content, [MESSAGE_TYPE]: addition.marker } };
  });

  onToolRound(api, host, async (session) => {
    const addition = await joined(session, (hooks) => hooks.addBetweenTurns?.(session));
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
    compaction.restored ??= fromAll(session, (hooks) => hooks.restore?.(prompts, session)).then((texts) =>
      texts.join("\n\n"),
    );
    const content = await compaction.restored;
    const at = messages.findIndex(({ role }) => role === "compactionSummary") + 1;
    if (!content || at === 0) return;
    const message = { role: "custom", customType: MESSAGE_TYPE, content, display: false, timestamp: 0 } as const;
    return { messages: messages.toSpliced(at, 0, message) };
  });
}
