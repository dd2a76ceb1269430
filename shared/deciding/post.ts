import pRetry, { AbortError } from "p-retry";
import { decode } from "../decode.ts";
import { MiB } from "../limits.ts";
import { readWithin } from "../streams.ts";
import { type Deadline, ModelError } from "./model.ts";

export const ATTEMPTS = 3;
export const BACKOFF_MS = 400;
const LONGEST_PAUSE_MS = 600_000;
const MAX_REPLY_BYTES = 4 * MiB;

const ADVICE: Record<number, string> = {
  401: "refused the key",
  402: "has no credit for the key",
  403: "refused the key",
  404: "has no such model for the key",
};

export interface Endpoint {
  /** For messages. */
  provider: string;
  url: string;
  key: string;
  fetch?(url: string, init: RequestInit): Promise<Response>;
  /** Statuses that are worth a retry at most providers, but not at this one. */
  finalStatuses?: number[];
}

/** By address and key, when a provider that asked for a pause may be called again. */
const pausedUntil = new Map<string, number>();

function waitAskedFor(headers: Headers): number | undefined {
  const after = headers.get("Retry-After") ?? "";
  const waits = [
    Number.parseFloat(headers.get("retry-after-ms") ?? ""),
    after ? Number(after) * 1000 : NaN,
    Date.parse(after) - Date.now(),
  ];
  return waits.find(Number.isFinite);
}

function isTemporary({ status, headers }: Response, { finalStatuses = [] }: Endpoint): boolean {
  const told = headers.get("x-should-retry");
  return told
    ? told === "true"
    : (status >= 500 || [408, 409, 429].includes(status)) && !finalStatuses.includes(status);
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal.addEventListener("abort", () => resolve(clearTimeout(timer)), { once: true });
  });
}

/** One JSON call, tried again for as long as the provider's answers and the signal allow. */
export async function postJson(endpoint: Endpoint, json: unknown, { signal, endsAt }: Deadline): Promise<unknown> {
  const { provider, url, key } = endpoint;
  if (!key) throw new ModelError(`There is no key for ${provider}`, { isSetup: true });
  const account = `${url} ${key}`;
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  // A redirect would take the task, and perhaps the key, elsewhere.
  const request = { method: "POST", headers, body: JSON.stringify(json), redirect: "manual", signal } as const;
  let askedMs: number | undefined;

  async function postOnce(): Promise<unknown> {
    const resumesAt = pausedUntil.get(account) ?? 0;
    const pause = resumesAt - Date.now();
    if (resumesAt >= endsAt)
      throw new AbortError(new ModelError(`${provider} has asked for a pause of ${Math.ceil(pause / 1000)} s`));
    if (pause > 0) await sleep(pause, signal);

    askedMs = undefined;
    const response = await (endpoint.fetch ?? fetch)(url, request).catch(() => undefined);
    if (!response) throw new ModelError(`${provider} cannot be reached`);
    if (response.ok) {
      return readWithin(response, MAX_REPLY_BYTES)
        .then((bytes) => JSON.parse(decode(bytes)))
        .catch(() => undefined);
    }
    await response.body?.cancel();
    const advice = ADVICE[response.status];
    const error = new ModelError(`${provider} ${advice ?? "failed"} (HTTP ${response.status})`, {
      isSetup: Boolean(advice),
    });
    if (!isTemporary(response, endpoint)) throw new AbortError(error);
    askedMs = waitAskedFor(response.headers);
    if (askedMs) pausedUntil.set(account, Date.now() + Math.min(askedMs, LONGEST_PAUSE_MS));
    throw error;
  }
  return pRetry(postOnce, {
    minTimeout: BACKOFF_MS,
    signal,
    // A wait that the provider has asked for takes the place of the backoff.
    shouldConsumeRetry: () => askedMs === undefined,
    shouldRetry: ({ attemptNumber }) => attemptNumber < ATTEMPTS,
  });
}
