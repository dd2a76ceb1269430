// Loading `fetch` takes as long as starting Node, and a hook would pay that on every prompt that asks the Worker anything.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";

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

const PROXY_VARIABLES = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
/** It is there once `fetch` has been loaded, or a host has told it which way to go. */
const DISPATCHER = Symbol.for("undici.globalDispatcher.1");

/** Whether `node:http` takes the way that `fetch` would, and is the quicker to start. */
const isDirect = (): boolean =>
  !process.versions.bun && !(DISPATCHER in globalThis) && !PROXY_VARIABLES.some((name) => process.env[name]);

async function get(url: URL, { headers, signal }: Outgoing): Promise<Reply> {
  const options = { headers: { "User-Agent": "node", Accept: "*/*", "Accept-Encoding": "gzip", ...headers }, signal };
  // Importing `node:http` would load `fetch` with it.
  const client =
    url.protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  const sent = client.get(url, options);
  // A later error reaches the reader of the body too.
  sent.on("error", () => {});
  const [reply] = (await once(sent, "response")) as [IncomingMessage];
  // A 304 names the encoding of the body that it leaves out.
  const isZipped = reply.statusCode !== 304 && reply.headers["content-encoding"]?.toLowerCase() === "gzip";
  return { status: reply.statusCode!, body: isZipped ? pipeline(reply, createGunzip(), () => {}) : reply };
}

/** One HTTP request. It follows no redirect: the Worker gives none, and a sign-in page in front of it does. */
export const request = (url: string, init: Outgoing): Promise<Reply> =>
  !init.method && isDirect() ? get(new URL(url), init) : fetch(url, { ...init, redirect: "manual" });
