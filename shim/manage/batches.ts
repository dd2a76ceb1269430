import pRetry from "p-retry";
import { failureOf } from "../../shared/errors.ts";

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
