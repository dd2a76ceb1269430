// What a compaction drops stays findable.
import type { Conversation } from "../../../conversation/conversation.ts";
import type { PutAway } from "./entry.ts";
import type { Keeper } from "./keeper.ts";
import { type PastOutput, recoveryOf } from "./output.ts";

const NOTE =
  "[context-sidecar] Output of commands and tools from before this summary was stored. context_search finds it.";

/** Stores each output once, so that one which has expired or was purged since does not come back. */
export async function keepDropped(
  { outputs, earlier, signal }: { outputs: PastOutput[]; earlier: PutAway[]; signal: AbortSignal },
  conversation: Conversation,
  keeper: Keeper,
): Promise<{ putAway: PutAway[]; summaryNote?: string }> {
  const stored = new Set(earlier.filter(({ source }) => source).map(({ key }) => key));
  const isStored = ({ key, receipt }: PastOutput) => receipt !== undefined || stored.has(key);
  const wanted = outputs.filter(
    (output) =>
      !isStored(output) &&
      keeper.mayTry(output) &&
      recoveryOf(output, conversation.workspace.settings.values) === "store" &&
      output.text.trim() !== "",
  );
  const sources = await keeper.keep(wanted, conversation, signal);
  return {
    putAway: [...sources].map(([key, source]) => ({ key, source })),
    summaryNote: sources.size > 0 || outputs.some(isStored) ? NOTE : undefined,
  };
}
