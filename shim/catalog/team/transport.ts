import pRetry from "p-retry";
import { ErrorBody } from "../../../shared/api/errors.ts";
import { failureOf, messageOf, overQuota, SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { readWithin } from "../../../shared/streams.ts";
import { parseJson } from "../../lib/files.ts";
import { ProxyError } from "../../lib/proxy.ts";
import type { Login } from "../../settings/login.ts";
import { type Outgoing, request } from "./request.ts";

export interface Call extends Outgoing {
  timeoutMs?: number;
  /** What the path is under, if not `/v1`. */
  root?: string;
}

const DEFAULT_TIMEOUT_MS = 15_000;
const WHILE_BUSY = { retries: 60, minTimeout: 1000, factor: 1 };
/** No honest reply is larger than an archive. */
const MAX_REPLY_BYTES = LIMITS.archiveBytes;

export const unreachable = (url: string, cause: string): SluiceError =>
  new SluiceError("unreachable", `Cannot use the Worker at ${url}: ${cause}. Check the URL, and that it is running.`);

export const tooSlow = (url: string, waitedMs: number): SluiceError =>
  unreachable(url, `no answer in ${waitedMs / 1000} s`);

async function exchange({ url, token }: Login, path: string, call: Call, signal: AbortSignal) {
  const { timeoutMs = DEFAULT_TIMEOUT_MS, root = "/v1", ...init } = call;
  const deadline = AbortSignal.timeout(timeoutMs);
  try {
    const response = await request(`${url}${root}${path}`, {
      ...init,
      headers: { ...init.headers, ...(token && { Authorization: `Bearer ${token}` }) },
      signal: AbortSignal.any([deadline, signal]),
    });
    return { response, bytes: await readWithin(response, MAX_REPLY_BYTES) };
  } catch (error) {
    if (deadline.aborted) throw tooSlow(url, timeoutMs);
    if (error instanceof ProxyError)
      throw new SluiceError("unreachable", `Cannot use the Worker at ${url}: ${error.message}.`);
    const { cause = error } = error as Error;
    // A host with several addresses fails once for each.
    throw unreachable(url, messageOf(cause instanceof AggregateError ? cause.errors[0] : cause) || messageOf(error));
  }
}

/**
 * One call to `/v1`, which gives the reply's bytes, or nothing for 304.
 * Only the Worker's own error shape counts as a refusal: a proxy's 403 is an outage.
 */
export function send(login: Login, path: string, call: Call, lifetime?: AbortSignal): Promise<Buffer | undefined> {
  const signal = AbortSignal.any([lifetime ?? [], call.signal ?? []].flat());
  async function sendOnce(): Promise<Buffer | undefined> {
    const { response, bytes } = await exchange(login, path, call, signal);
    if (response.status === 304) return undefined;
    if (response.status < 300) return bytes;
    const error = ErrorBody.safeParse(parseJson(bytes)).data?.error;
    if (error) throw new SluiceError(error.code, error.message);
    // Past its daily requests the Worker does not run, and Cloudflare answers with this error's number.
    if (response.status === 429 && /\b1027\b/.test(String(bytes))) throw overQuota("requests");
    throw unreachable(login.url, `something other than Sluice answered HTTP ${response.status}`);
  }
  const sending = pRetry(sendOnce, {
    ...WHILE_BUSY,
    signal,
    shouldRetry: ({ error }) => failureOf(error).code === "busy",
  });
  return sending.catch((error: unknown) => {
    throw signal.aborted ? unreachable(login.url, messageOf(error)) : error;
  });
}
