// The steps for output that leaves the model's context: dropped by a compaction, or aged out.
import { type PutAway, putAwayIn } from "../features/sidecar/past/entry.ts";
import type { Message, PastOutput } from "../features/sidecar/past/output.ts";
import { lazily } from "../lib/lazily.ts";
import type { Capabilities, OpenConversation, Step } from "./types.ts";

/** `entries` are those in which the agent has stored earlier plans' `putAway`. */
export type PastOutputEvent =
  /** The model is about to be called. Reading the whole conversation is put off, since most requests do not need it. */
  | { type: "request"; messages(): Message[]; entries(): unknown[]; signal: AbortSignal }
  /** The model is about to be asked for a compaction's summary. */
  | { type: "summary"; entries: unknown[] }
  /** All the output that compactions have dropped so far. */
  | { type: "dropped"; outputs: PastOutput[]; entries: unknown[]; signal: AbortSignal };

export interface PastOutputPlan {
  /** By key, the text that takes a result's place in this request. */
  pointers?: Map<string, string>;
  /** For the conversation to store. */
  putAway?: PutAway[];
  /** The size of those, if they were aged out. */
  agedBytes?: number;
  /** For the model, after a compaction's summary. */
  summaryNote?: string;
}

const loadAgeing = lazily(() => import("../features/sidecar/past/ageing.ts"));
const loadDropped = lazily(() => import("../features/sidecar/past/dropped.ts"));

const isOn = ({ workspace }: OpenConversation, agent: Capabilities): boolean =>
  agent.hasSidecar && workspace.settings.values["sidecar.enabled"];

/** The user, or a subagent's definition, can leave our tools out. */
const canFetch = ({ tools }: Capabilities): boolean =>
  tools.includes("context_search") && tools.includes("context_get");

export const planDropped: Step<"dropped"> = async ({ outputs, entries, signal }, conversation, agent) => {
  if (!isOn(conversation, agent)) return {};
  const [{ keepDropped }, keeper] = await Promise.all([loadDropped(), conversation.memory.sidecar.keeper()]);
  const { putAway, summaryNote } = await keepDropped(
    { outputs, earlier: putAwayIn(entries), signal },
    conversation,
    keeper,
  );
  return { putAway, summaryNote: canFetch(agent) ? summaryNote : undefined };
};

export const planRequest: Step<"request"> = async ({ messages, entries, signal }, conversation, agent) => {
  if (!conversation.workspace.settings.values["sidecar.ageOut"] || !isOn(conversation, agent) || !canFetch(agent))
    return {};
  const [{ nextBatch, pointersOf }, keeper] = await Promise.all([loadAgeing(), conversation.memory.sidecar.keeper()]);
  const earlier = putAwayIn(entries());
  const pointers = pointersOf(earlier, conversation);
  const batch = await nextBatch({ messages: messages(), pointers, signal }, conversation, keeper);
  if (!batch) return { pointers };
  // Storing the batch may have pushed earlier sources past the cap.
  const { putAway, bytes } = batch;
  return { putAway, agedBytes: bytes, pointers: pointersOf([...earlier, ...putAway], conversation) };
};

/** Whatever the setting is now: all that has aged out may be more than the model can take in one request. */
export const planSummary: Step<"summary"> = async ({ entries }, conversation) => {
  const putAway = putAwayIn(entries);
  return putAway.length > 0 ? { pointers: (await loadAgeing()).pointersOf(putAway, conversation) } : {};
};
