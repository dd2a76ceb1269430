// How Cloudflare's services say what went wrong.
import { messageOf } from "../shared/errors.ts";

/** R2 ends a message with its code. These are an internal error, an outage, and too many writes to one key. */
export const isPassingR2Fault = (error: unknown): boolean => /\((10001|10043|10058)\)$/.test(messageOf(error));
