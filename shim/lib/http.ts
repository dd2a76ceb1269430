// Requests through `node:http`, which can take a proxy of its own and so leaves the host's `fetch` as it is.
import { once } from "node:events";
import type { AgentOptions, IncomingMessage } from "node:http";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { messageOf } from "../../shared/errors.ts";
import { hasProxy, ProxyError, type ProxyServer, proxyFor } from "./proxy.ts";

const TUNNEL_TIMEOUT_MS = 10_000;
const MAX_REDIRECTS = 5;
const NO_BODY = [204, 205, 304];

/** Node has had a proxy agent since 22.21 and 24.5. */
export const hasProxyAgent = (): boolean =>
  Boolean(process.versions.bun) || process.allowedNodeEnvironmentFlags.has("--use-env-proxy");

function failureThrough({ url, variable }: ProxyServer, error: unknown): ProxyError {
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\/\/\S*@/g, "//");
  const advice = /certificate/i.test(cause)
    ? "If the proxy has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS"
    : `Check ${variable}, or add the host to NO_PROXY`;
  return new ProxyError(`through the proxy at ${url.host}, ${cause}. ${advice}`);
}

/** One request, by the way that the proxy variables give. It follows no redirect. */
export async function sendRequest(url: URL, init: RequestInit) {
  const proxy = proxyFor(url, process.env);
  const signal = init.signal ?? undefined;
  // A `Response` turns a form into bytes, and gives its boundary.
  const content = init.body ? new Response(init.body) : undefined;
  const bytes = content && Buffer.from(await content.arrayBuffer());
  const headers = {
    "user-agent": "node",
    accept: "*/*",
    "accept-encoding": "gzip",
    ...(content && { ...Object.fromEntries(content.headers), "content-length": String(bytes!.length) }),
    ...(init.headers as Record<string, string>),
  };
  // Importing `node:http` would load `fetch` with it.
  const client =
    url.protocol === "https:" ? process.getBuiltinModule("node:https") : process.getBuiltinModule("node:http");
  const proxyEnv = proxy && { HTTP_PROXY: proxy.url.href, HTTPS_PROXY: proxy.url.href };
  // The global agent may have been told to take a proxy where we must not.
  const agent = hasProxy(process.env) ? new client.Agent({ proxyEnv } as AgentOptions) : undefined;
  const sent = client.request(url, {
    method: init.method,
    headers,
    signal,
    agent,
    timeout: proxy && TUNNEL_TIMEOUT_MS,
  });
  // A later error reaches the reader of the body too.
  sent.on("error", () => {}).end(bytes);
  const [reply] = (await once(sent, "response", { signal }).catch((error: unknown) => {
    throw proxy && !signal?.aborted ? failureThrough(proxy, error) : error;
  })) as [IncomingMessage];
  const status = reply.statusCode!;
  // A 304 names the encoding of the body that it leaves out.
  const isZipped = !NO_BODY.includes(status) && reply.headers["content-encoding"]?.toLowerCase() === "gzip";
  const body: Readable = isZipped ? pipeline(reply, createGunzip(), () => {}) : reply;
  return { status, headers: reply.headers, body };
}

/** `fetch`, but through the proxy that the variables name. `init.headers` is a plain object. */
export async function fetchByProxy(address: string, init: RequestInit = {}, redirects = 0): Promise<Response> {
  if (!hasProxy(process.env)) return fetch(address, init);
  const url = new URL(address);
  const proxy = proxyFor(url, process.env);
  if (proxy && !hasProxyAgent()) {
    // Pi sends its own `fetch` through the proxy.
    return fetch(address, init).catch(() => {
      throw new ProxyError(`${proxy.variable} is set, and a proxy needs Node 22.21, 24.5 or later. Upgrade Node`);
    });
  }
  const { status, headers, body } = await sendRequest(url, init);
  if (status >= 300 && status < 400 && headers.location && init.redirect !== "manual" && redirects < MAX_REDIRECTS) {
    body.destroy();
    // Whatever else was sent was for the first host alone.
    return fetchByProxy(new URL(headers.location, url).href, { signal: init.signal }, redirects + 1);
  }
  if (NO_BODY.includes(status)) body.resume();
  return new Response(NO_BODY.includes(status) ? null : ReadableStream.from(body), {
    status,
    headers: Object.entries(headers).map(([name, value]) => [name, String(value)]),
  });
}
