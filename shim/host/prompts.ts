import type { BeforeAgentStartEventResult, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../shared/errors.ts";
import { MESSAGE_TYPE, Session, textOf } from "./session.ts";
import { editSystemPrompt, type SystemPromptEdit } from "./system-prompt.ts";

/** Text that the model gets right after a prompt, and a marker that the session keeps with it. */
export interface Addition {
  text: string;
  marker: unknown;
}

export interface PromptHooks {
  /** May run twice for one prompt on OMP, so it must be safe to repeat. */
  addTo(prompt: string, session: Session): Promise<Addition | undefined>;
  /** What a run whose context was compacted under it must get back, given its prompts. */
  restore(prompts: string[], session: Session): Promise<string | undefined>;
  systemPrompt(session: Session): Promise<SystemPromptEdit | undefined>;
}

/** What Pi's `/skill:name` puts before the user's words. */
const EXPANDED_SKILL = /^<skill name="[\s\S]*\n<\/skill>(?=\n\n|$)/;

/** The one way that text enters the context: with the prompt that it belongs to, in the same request. */
export function interceptPrompts(api: ExtensionAPI, hooks: PromptHooks): void {
  let prompts: string[] = [];
  let compaction: { restored?: Promise<string | undefined> } | undefined;

  async function addTo(text: string, session: Session): Promise<Addition | undefined> {
    const prompt = text.replace(EXPANDED_SKILL, "");
    prompts.push(prompt);
    compaction = undefined;
    // A throw would also lose the system prompt's edit, and with it the provider's cached prefix.
    return hooks.addTo(prompt, session).catch((error: unknown) => {
      session.tell(`Sluice added nothing to this prompt: ${messageOf(error)}. Run \`sluice doctor\`.`, "warning");
      return undefined;
    });
  }
  let announcesQueuedPrompts = false;
  let isNextPromptHandled = false;

  api.on("before_agent_start", async (event, ctx) => {
    const session = new Session(ctx);
    announcesQueuedPrompts = !("systemPromptOptions" in event);
    isNextPromptHandled = "prompt" in event;
    if (isNextPromptHandled) prompts = [];
    const addition = "prompt" in event ? await addTo(event.prompt, session) : undefined;
    const edit = await hooks.systemPrompt(session);
    return {
      message: addition && {
        customType: MESSAGE_TYPE,
        content: addition.text,
        details: addition.marker,
        display: false,
      },
      systemPrompt: edit && editSystemPrompt(event, edit),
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

  api.on("session_compact", () => {
    compaction = {};
  });

  // Neither host can store a message between a compaction and the run's next request, so until the next prompt stores
  // its own, each request gets this one in the same place: after the summary.
  api.on("context", async ({ messages }, ctx) => {
    if (!compaction) return;
    compaction.restored ??= hooks.restore(prompts, new Session(ctx)).catch(() => undefined);
    const content = await compaction.restored;
    const at = messages.findIndex(({ role }) => role === "compactionSummary") + 1;
    if (!content || at === 0) return;
    const message = { role: "custom", customType: MESSAGE_TYPE, content, display: false, timestamp: 0 } as const;
    return { messages: messages.toSpliced(at, 0, message) };
  });
}
