// What an event that loads no settings needs, to know that it has nothing to do. Each full event writes it anew.
import { watchPathOf } from "../../catalog/hook-folders.ts";
import { readJson, writeAtomic } from "../../lib/files.ts";

export interface Watch {
  /** No output within both of these is captured. */
  bytes: number;
  lines: number;
  /** How much of Gemini CLI's transcript has been looked at. */
  transcriptAt?: number;
}

export const readWatch = (folder: string) => readJson(watchPathOf(folder)) as Watch | undefined;

export function writeWatch(folder: string, watch: Watch): void {
  const text = JSON.stringify(watch);
  if (text !== JSON.stringify(readWatch(folder))) writeAtomic(watchPathOf(folder), text);
}
