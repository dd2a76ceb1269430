// How Cloudflare's services say what went wrong.
import { messageOf } from "../shared/errors.ts";

const isFlagged = (error: unknown, flag: "overloaded" | "retryable"): boolean => Object(error)[flag] === true;

/** R2 ends a message with its code. These are an internal error, an outage, and too many writes to one key. */
export const isPassingR2Fault = (error: unknown): boolean => /\((10001|10043|10058)\)$/.test(messageOf(error));

/** Which of the Free plan's daily limits is used up, such as "rows written". */
export const spentQuotaOf = (error: unknown): string | undefined =>
  /Exceeded allowed ([a-z ]+) in Durable Objects free tier/.exec(messageOf(error))?.[1];

/** A retry would only add to the load. */
export const isOverloaded = (error: unknown): boolean => isFlagged(error, "overloaded");

/** Whether the words are those of R2, SQLite or the runtime, which do not quote a request. */
export const isFromPlatform = (error: unknown): boolean =>
  isFlagged(error, "retryable") ||
  /^(?:head|get|put|list|delete): .*\(\d+\)$|: SQLITE_\w+(?: \(extended: \w+\))?$|^internal error; reference = \w+$/.test(
    messageOf(error),
  );
