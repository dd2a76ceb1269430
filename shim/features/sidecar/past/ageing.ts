// Older results give way to pointers in what is sent. The session keeps the results, and notes each batch.
import { formatBytes } from "../../../../shared/limits.ts";
import type { Conversation } from "../../../conversation/conversation.ts";
import type { PutAway } from "./entry.ts";
import { type Keeper, storedTest } from "./keeper.ts";
import { type Message, mayInstruct, type PastOutput, recoveryOf } from "./output.ts";
import { carried, isDue, isMidRun, olderResults } from "./schedule.ts";

export interface Batch {
  putAway: PutAway[];
  bytes: number;
}

const PURGED = "[context-sidecar] Older result removed, and its stored copy has been purged. Run it again if needed.";

/** It quotes neither the output nor the call, which the model still sees, and so can hold no secret. */
function pointerTo({ text, isError, receipt }: PastOutput, source?: string): string {
  const facts = [...(isError ? ["failed"] : []), receipt ? "a receipt" : formatBytes(Buffer.byteLength(text))];
  const way = source ? `Stored as ${source}: use context_search or context_get.` : "Repeat the call if you need it.";
  return `[context-sidecar] Older result removed (${facts.join(", ")}). ${way}`;
}

/** By key, what is sent in place of each result that has aged out. None names a source that is gone. */
export function pointersOf(putAway: PutAway[], conversation: Conversation): Map<string, string> {
  const isStored = storedTest(conversation);
  return new Map(
    putAway.flatMap(({ key, source, pointer }) =>
      pointer ? [[key, !source || isStored(source) ? pointer : PURGED]] : [],
    ),
  );
}

function asSent(message: Message, pointers: Map<string, string>): Message {
  const { result, kind, chars } = message;
  const pointer = result && pointers.get(result.key);
  return pointer ? { kind, chars: chars - result.text.length + pointer.length } : message;
}

/** The next batch, if one is due. A result is in it only once it can be had again. */
export async function nextBatch(
  request: { messages: Message[]; pointers: Map<string, string>; signal: AbortSignal },
  conversation: Conversation,
  keeper: Keeper,
): Promise<Batch | undefined> {
  const messages = carried(request.messages.map((message) => asSent(message, request.pointers)));
  if (!isMidRun(messages)) return undefined;
  const recovery = (output: PastOutput) => recoveryOf(output, conversation.workspace.settings.values);
  const isStored = storedTest(conversation);
  const mayGo = (output: PastOutput) =>
    recovery(output) !== "stay" &&
    !mayInstruct(output) &&
    // A receipt whose source is gone is all that is left of it.
    (output.receipt ? isStored(output.receipt) : keeper.mayTry(output));
  const older = olderResults(messages).filter(({ result }) => mayGo(result!));
  if (!isDue(older, messages)) return undefined;

  const unstored = older.map(({ result }) => result!).filter((one) => !one.receipt && recovery(one) === "store");
  const sources = await keeper.keep(unstored, conversation, request.signal);
  const sourceOf = ({ key, receipt }: PastOutput) => receipt ?? sources.get(key);
  const batch = older.filter(({ result }) => {
    const source = sourceOf(result!);
    if (!source) return recovery(result!) === "again";
    if (isStored(source)) return true;
    keeper.postpone(result!);
    return false;
  });
  if (!isDue(batch, messages)) return undefined;
  const results = batch.map(({ result }) => result!);
  return {
    putAway: results.map((one) => ({ key: one.key, source: sourceOf(one), pointer: pointerTo(one, sourceOf(one)) })),
    bytes: results.reduce((total, { text }) => total + Buffer.byteLength(text), 0),
  };
}
