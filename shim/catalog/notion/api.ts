import { setTimeout as sleep } from "node:timers/promises";
import { Client, isHTTPResponseError } from "@notionhq/client";
import pRetry, { AbortError } from "p-retry";
import * as z from "zod";
import { SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { readWithin } from "../../../shared/streams.ts";
import { fetchByProxy } from "../../lib/http.ts";
import { isLoopback } from "../../lib/proxy.ts";
import { serviceUrl } from "../../settings/fields.ts";
import { hasCode, type SourceCode, SourceError } from "../remote/errors.ts";
import { askNtn } from "./ntn.ts";

/** The first API version that has the Agent Skills routes. */
const NOTION_VERSION = "2026-03-11";
const ATTEMPTS = 4;
const BACKOFF_MS = 500;
const LONGEST_WAIT_MS = 60_000;

const CODES: Record<number, SourceCode> = {
  400: "REQUEST_REFUSED",
  401: "AUTH_REQUIRED",
  403: "ACCESS_DENIED",
  404: "NOT_FOUND",
  429: "RATE_LIMITED",
  529: "RATE_LIMITED",
};

export interface Call {
  path: string;
  method?: "get" | "post" | "patch" | "delete";
  query?: Record<string, string | number>;
  body?: Record<string, unknown>;
  formDataParams?: Record<string, { filename: string; data: Blob }>;
  /** A write may have been saved although it failed, so it is sent again only after a refusal for rate. */
  isWrite?: boolean;
}

export const post = (path: string, body?: Call["body"]): Call => ({ method: "post", path, body });
export const patch = (path: string, body: Call["body"]): Call => ({ method: "patch", path, body });

export const Id = z.object({ id: z.string() });
const Status = z.object({ type: z.string() }).nullish();
export const listOf = <T extends z.ZodType>(item: T) =>
  z.object({
    results: z.array(item),
    has_more: z.boolean(),
    next_cursor: z.string().nullish(),
    request_status: Status,
  });

/** Notion's API, with every reply validated and every failure turned into a safe code. */
export class NotionApi {
  readonly token?: string;
  readonly baseUrl?: string;
  readonly #client: Client;
  readonly #launch: { env: NodeJS.ProcessEnv; timeoutMs: number; signal: AbortSignal };
  #pausedUntil = 0;

  constructor(env: NodeJS.ProcessEnv, timeoutMs: number, signal: AbortSignal) {
    this.token = (env.NOTION_API_TOKEN || env.NOTION_TOKEN)?.trim() || undefined;
    this.baseUrl = env.NOTION_API_BASE_URL?.replace(/(?:\/v1)?\/*$/, "") || undefined;
    this.#launch = { env, timeoutMs, signal };
    // The SDK's own retries cannot be aborted, and cut a long Retry-After short.
    const options = { notionVersion: NOTION_VERSION, timeoutMs, retry: false, logger() {} } as const;
    this.#client = new Client({ ...options, auth: this.token, baseUrl: this.baseUrl, fetch: this.#fetch });
  }

  #signal = (): AbortSignal => AbortSignal.any([this.#launch.signal, AbortSignal.timeout(this.#launch.timeoutMs)]);

  #fetch = async (url: string, { method = "GET", headers, body }: RequestInit = {}) => {
    if (this.token) return fetchByProxy(url, { method, headers, body, redirect: "manual", signal: this.#signal() });
    const { pathname, searchParams } = new URL(url);
    const query = [...searchParams].map(([name, value]) => `${name}==${value}`);
    const path = pathname.slice(pathname.indexOf("v1/"));
    const args = ["api", path, "-X", method, "--notion-version", NOTION_VERSION, ...query];
    return askNtn(args, body?.toString(), this.#launch);
  };

  /** Whether a failed attempt is worth another. A refusal for rate also pauses every other call. */
  #mayRetry(error: unknown, attempt: number, isWrite = false): boolean {
    if (!isHTTPResponseError(error)) return !isWrite && !(error instanceof SluiceError) && attempt < 2;
    if (CODES[error.status] !== "RATE_LIMITED") return !isWrite && error.status >= 500 && attempt < 3;
    if (error.body.includes("public_api_request_blocked")) return false;
    const seconds = Number.parseInt(new Headers(error.headers as Headers).get("Retry-After") ?? "", 10);
    this.#pausedUntil = Date.now() + (seconds >= 0 ? seconds * 1000 : BACKOFF_MS * 2 ** (attempt - 1));
    return attempt < ATTEMPTS;
  }

  async call<T>(schema: z.ZodType<T>, { method = "get", isWrite, ...request }: Call): Promise<T> {
    if (this.baseUrl && !serviceUrl.safeParse(this.baseUrl).success) {
      throw new SluiceError("source_failed", "NOTION_API_BASE_URL must be https, or http on loopback.");
    }
    const { signal } = this.#launch;
    const callOnce = async (attempt: number) => {
      const pause = this.#pausedUntil - Date.now();
      if (pause > LONGEST_WAIT_MS) throw new AbortError(new SourceError("RATE_LIMITED"));
      if (pause > 0) await sleep(pause, null, { signal });
      return this.#client.request({ method, ...request }).catch((error: unknown) => {
        throw this.#mayRetry(error, attempt, isWrite) ? asSourceError(error) : new AbortError(asSourceError(error));
      });
    };
    const reply = await pRetry(callOnce, {
      minTimeout: BACKOFF_MS,
      signal,
      // The pause takes the place of the backoff.
      shouldConsumeRetry: ({ error }) => !hasCode(error, "RATE_LIMITED"),
    }).catch((error: unknown) => Promise.reject(asSourceError(error)));
    const { data, error } = schema.safeParse(reply);
    if (error) throw new SourceError("SOURCE_RESPONSE_INVALID");
    return data;
  }

  /** Every page of a list. It yields as it goes, so that what came before a failure is kept. */
  async *pages<T>(item: z.ZodType<T>, call: Call) {
    for (let cursor: string | undefined; ; ) {
      const paging = { page_size: 100, ...(cursor && { start_cursor: cursor }) };
      const part =
        call.method === "post" ? { body: { ...call.body, ...paging } } : { query: { ...call.query, ...paging } };
      const page = await this.call(listOf(item), { ...call, ...part });
      yield page;
      if (!page.has_more) return;
      if (!page.next_cursor || page.next_cursor === cursor) throw new SourceError("SOURCE_RESPONSE_INVALID");
      cursor = page.next_cursor;
    }
  }

  async all<T>(item: z.ZodType<T>, call: Call): Promise<T[]> {
    const items: T[] = [];
    for await (const { results } of this.pages(item, call)) items.push(...results);
    return items;
  }

  /** A signed URL carries its own permission, and is on another host. It never gets the token. */
  async download(address: string): Promise<Uint8Array> {
    const url = URL.parse(address);
    const isTest = url && this.baseUrl && isLoopback(url) && isLoopback(new URL(this.baseUrl));
    if (url?.protocol !== "https:" && !isTest) throw new SourceError("SOURCE_RESPONSE_INVALID");
    try {
      const response = await fetchByProxy(address, { signal: this.#signal() });
      if (response.ok) return await readWithin(response, LIMITS.archiveBytes);
    } catch (error) {
      throw asSourceError(error);
    }
    throw new SourceError("SOURCE_UNAVAILABLE");
  }

  /** Gives the id of the upload, for a `files` column. */
  async upload(filename: string, bytes: Uint8Array, type: string): Promise<string> {
    if (!this.token) {
      const args = ["files", "create", "--json", `--filename=${filename}`, `--content-type=${type}`];
      const reply = await askNtn(args, bytes, this.#launch);
      if (reply.ok) return Id.parse(await reply.json()).id;
      throw new SourceError(CODES[reply.status] ?? "SOURCE_UNAVAILABLE");
    }
    const { id } = await this.call(Id, post("file_uploads", { filename, content_type: type }));
    const file = { filename, data: new Blob([bytes], { type }) };
    await this.call(Id, { ...post(`file_uploads/${id}/send`), formDataParams: { file }, isWrite: true });
    return id;
  }
}

function asSourceError(error: unknown): SluiceError {
  if (error instanceof SluiceError) return error;
  if (isHTTPResponseError(error)) return new SourceError(CODES[error.status] ?? "SOURCE_UNAVAILABLE");
  if (error instanceof SyntaxError) return new SourceError("SOURCE_RESPONSE_INVALID");
  return new SourceError(/timeout/i.test((error as Error).name) ? "TIMEOUT" : "SOURCE_UNAVAILABLE");
}
