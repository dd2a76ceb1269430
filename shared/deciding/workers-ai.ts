import pRetry, { AbortError } from "p-retry";
import { messageOf } from "../errors.ts";
import { ModelError } from "./model.ts";
import { ATTEMPTS, BACKOFF_MS } from "./post.ts";

/** Cloudflare's `AI` binding, as far as it is used here. */
export interface AiBinding {
  run(model: string, input: object, options?: { signal?: AbortSignal }): Promise<unknown>;
}

/** The errors that no retry mends, by their codes. */
const LASTING = [
  { codes: [5007, 3042], advice: "has no such model", isSetup: true },
  { codes: [3023, 3041, 5016, 5018], advice: "does not let this account use the model", isSetup: true },
  { codes: [3036], advice: "has no free allowance left until 00:00 UTC", isSetup: false },
  { codes: [3003, 3006, 5004, 5006], advice: "refused the request", isSetup: false },
];

/** The binding starts its message with the code. The rest may echo the task. */
function failureOf(error: unknown): Error {
  const code = /^(?:\w+: )?(\d{4}):/.exec(messageOf(error))?.[1];
  const lasting = LASTING.find(({ codes }) => codes.includes(Number(code)));
  const failure = new ModelError(`Workers AI ${lasting?.advice ?? "failed"}${code ? ` (error ${code})` : ""}`, lasting);
  return lasting ? new AbortError(failure) : failure;
}

/** One call, tried again as a provider's is. */
export function runOnWorkersAi(ai: AiBinding, model: string, input: object, signal: AbortSignal): Promise<unknown> {
  const runOnce = () => ai.run(model, input, { signal }).catch((error: unknown) => Promise.reject(failureOf(error)));
  return pRetry(runOnce, { retries: ATTEMPTS - 1, minTimeout: BACKOFF_MS, signal });
}
