// What the sidecar has saved, counted against what the host would have sent without it.

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Savings } from "../../../../shared/api/savings.ts";
import { plural } from "../../../../shared/text.ts";
import type { StoredOutput } from "./source.ts";
import { type Store, unlessPurged } from "./store.ts";

/** A line for each time that the source was stored. The first release wrote none. */
const BASELINE_FILE = "baseline";

/** One task's part of the sums below, for the team's total. */
export type Tally = Pick<Savings, "outputBaseline" | "outputAdded">;
type Counters = { store: Store; tally: Tally };

export function recordReturned({ store, tally }: Counters, source: StoredOutput, bytes: number): void {
  tally.outputAdded += bytes;
  store.recordReturned(source, bytes);
}

/** `bytes` is what the host would have sent in the receipt's place, after its own cut. Without a receipt it is 0. */
export function recordBaseline({ tally }: Counters, { folder }: StoredOutput, bytes: number): void {
  tally.outputBaseline += bytes;
  try {
    appendFileSync(join(folder, BASELINE_FILE), `${bytes}\n`, { mode: 0o600 });
  } catch {
    // A statistic is not worth failing a capture for.
  }
}

function baselineOf({ folder }: StoredOutput): number | undefined {
  const lines = unlessPurged(() => readFileSync(join(folder, BASELINE_FILE), "utf8"), undefined)?.split("\n");
  return lines?.reduce((total, line) => total + (Number(line) || 0), 0);
}

export function describeSavings(sources: StoredOutput[], store: Store): string[] {
  const none = () => ({ count: 0, stored: 0, baseline: 0, returned: 0 });
  const [captured, kept, unknown] = [none(), none(), none()];
  for (const source of sources) {
    const baseline = baselineOf(source);
    const sum = baseline === undefined ? unknown : baseline > 0 ? captured : kept;
    sum.count++;
    sum.stored += source.bytes;
    sum.baseline += baseline ?? 0;
    sum.returned += store.returnedBytes(source);
  }
  const bytes = (count: number) => plural(count, "byte");
  const returned = captured.returned + kept.returned;
  const saved = captured.baseline - returned;
  const share = saved > 0 ? ` (${((100 * saved) / captured.baseline).toFixed(1)}% kept out of context)` : "";
  return [
    `The host would have sent: ${bytes(captured.baseline)}`,
    `Returned by receipts, searches and gets: ${bytes(returned)}`,
    saved >= 0 ? `Saved: ${bytes(saved)}${share}` : `Saved: nothing; ${bytes(-saved)} more were sent`,
    kept.count > 0 &&
      `Kept from compaction, ageing and gather, and counted as no saving: ${plural(kept.count, "source")}, ${bytes(kept.stored)}`,
    unknown.count > 0 &&
      `Not counted: ${plural(unknown.count, "source")} from an earlier release, which did not note what the host would have sent`,
  ].filter((line) => line !== false);
}
