// When results age out. Each batch makes the provider cache the conversation anew, so batches are rare and large.
import { KiB } from "../../../../shared/limits.ts";
import type { Message } from "./output.ts";

/** In characters, but for `recentRounds` and `payback`. */
export const AGEING = {
  /** A result that reaches into this much of the newest results stays. */
  recent: 40 * KiB,
  /** So do those of this many of the current prompt's latest rounds, whatever their size. */
  recentRounds: 8,
  smallest: 512,
  pointer: 150,
  smallestBatch: 96 * KiB,
  /** A batch waits until sending its results has cost this many times what it will, since the session may end next. */
  payback: 2,
} as const;

/** Of a character, where one that is not cached costs 1. */
const PRICE = { cached: 0.1, written: 1.25 };

/** A message, and how many requests have carried it. */
export interface Carried extends Message {
  requests: number;
}

export function carried(messages: Message[]): Carried[] {
  let requests = messages.filter(({ kind }) => kind === "reply").length;
  return messages.map((message) => {
    if (message.kind === "reply") requests--;
    return { ...message, requests };
  });
}

/** Only then may a batch start. So the first request after a prompt, a resume, a fork or a rewind keeps its prefix. */
export const isMidRun = (messages: Carried[]): boolean => {
  const unsent = messages.filter(({ requests }) => requests === 0);
  return unsent.some(({ result }) => result) && !unsent.some(({ kind }) => kind === "prompt");
};

/** The results that are neither recent nor small. */
export function olderResults(messages: Carried[]): Carried[] {
  const rounds = Math.min(
    AGEING.recentRounds,
    messages.findLast(({ kind }) => kind === "prompt")?.requests ?? Infinity,
  );
  let newer = messages.reduce((total, { result }) => total + (result?.text.length ?? 0), 0);
  return messages.filter(({ result, requests }) => {
    if (!result) return false;
    newer -= result.text.length;
    return newer >= AGEING.recent && requests >= Math.max(1, rounds) && result.text.length >= AGEING.smallest;
  });
}

export function isDue(batch: Carried[], messages: Carried[]): boolean {
  let [freed, paid] = [0, 0];
  for (const { result, requests } of batch) {
    const chars = result!.text.length - AGEING.pointer;
    freed += chars;
    paid += chars * requests * PRICE.cached;
  }
  // Some providers cache only at the ends of requests, so all of the conversation counts, and not just what follows the change.
  const rest = messages.reduce((total, { chars, requests }) => total + (requests > 0 ? chars : 0), 0) - freed;
  return freed >= AGEING.smallestBatch && paid >= AGEING.payback * rest * (PRICE.written - PRICE.cached);
}
