import pRetry from "p-retry";
import { failureOf } from "../../shared/errors.ts";
import { MiB } from "../../shared/limits.ts";

/** Small enough for several publishers' uploads to fit in the Worker's memory together. */
const BATCH_BYTES = 4 * MiB;
/** One batch is packed while the Worker verifies another. */
export const PARALLEL_BATCHES = 3;

export type Progress = (stage: string, done: number, total: number) => void;

/** For calls that are safe to repeat, so that one dropped connection need not end a long transfer. */
export const withRetries = <T>(call: () => Promise<T>): Promise<T> =>
  pRetry(call, {
    retries: 2,
    minTimeout: 500,
    factor: 4,
    shouldRetry: ({ error }) => ["unreachable", "internal"].includes(failureOf(error).code),
  });

export function inBatches<T>(items: T[], maxItems: number, bytesOf: (item: T) => number = () => 0): T[][] {
  const batches: T[][] = [];
  let bytes = 0;
  for (const item of items) {
    const last = batches.at(-1);
    bytes += bytesOf(item);
    if (last && last.length < maxItems && bytes <= BATCH_BYTES) {
      last.push(item);
    } else {
      batches.push([item]);
      bytes = bytesOf(item);
    }
  }
  return batches;
}
