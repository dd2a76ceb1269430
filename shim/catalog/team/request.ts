// Loading `fetch` takes as long as starting Node, and a hook would pay that on every prompt that asks the Worker anything.
import { fetchByProxy, hasProxyAgent, sendRequest } from "../../lib/http.ts";
import { hasProxy } from "../../lib/proxy.ts";

export interface Outgoing {
  method?: string;
  headers?: Record<string, string>;
  body?: string | FormData;
  signal?: AbortSignal;
}

interface Reply {
  status: number;
  body: AsyncIterable<Uint8Array> | null;
}

/** It is there once `fetch` has been loaded, or a host has told it which way to go. */
const DISPATCHER = Symbol.for("undici.globalDispatcher.1");

/** Whether `node:http` takes the right way, and is the quicker to start. */
const suitsNodeHttp = ({ method }: Outgoing): boolean =>
  hasProxy(process.env) ? hasProxyAgent() : !method && !process.versions.bun && !(DISPATCHER in globalThis);

/** One HTTP request. It follows no redirect: the Worker gives none, and a sign-in page in front of it does. */
export const request = (url: string, init: Outgoing): Promise<Reply> =>
  suitsNodeHttp(init) ? sendRequest(new URL(url), init) : fetchByProxy(url, { ...init, redirect: "manual" });
