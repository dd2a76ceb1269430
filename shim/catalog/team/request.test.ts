import { once } from "node:events";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { send } from "./transport.ts";

// Importing it would load `fetch`.
const { createServer } = process.getBuiltinModule("node:http");

const ZIPPED = { "Content-Encoding": "gzip" };
const routes = {
  client: (req, res) => res.end("sec-fetch-mode" in req.headers ? "fetch" : "node:http"),
  zipped: (_, res) => res.writeHead(200, ZIPPED).end(gzipSync("done")),
  unchanged: (_, res) => res.writeHead(304, ZIPPED).end(),
  moved: (_, res) => res.writeHead(302, { Location: "/v1/zipped" }).end(),
  damaged: (_, res) => res.writeHead(200, ZIPPED).end("not zipped"),
  cut: (_, res) => res.writeHead(200, { "Content-Length": 9 }).write("half", () => res.destroy()),
  stalled: (_, res) => res.writeHead(200, ZIPPED).write(gzipSync("done").subarray(0, 12)),
  silent() {},
};
const server = createServer((req, res) => routes[req.url.slice("/v1/".length)](req, res));
await once(server.listen(0, "127.0.0.1"), "listening");
afterAll(() => server.close().closeAllConnections());
afterEach(() => vi.unstubAllEnvs());

const url = `http://127.0.0.1:${server.address().port}`;
const ask = (route, call = {}) => send({ url, token: "token" }, `/${route}`, call);

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
});

// In this order, since `fetch` stays loaded.
describe.each([
  ["node:http", () => {}],
  ["fetch", async () => (await fetch(`${url}/v1/client`)).text()],
])("through %s", (client, prepare) => {
  beforeAll(async () => void (await prepare()));

  test("once `fetch` is loaded, as by a host that routes it, it takes every request", async () => {
    expect(String(await ask("client"))).toBe(client);
  });

  test("a reply is unzipped, and 304 has no body", async () => {
    expect(String(await ask("zipped"))).toBe("done");
    expect(await ask("unchanged")).toBeUndefined();
  });

  test.each([
    ["moved", "HTTP 302"],
    ["damaged", "incorrect header check"],
    ["cut", /aborted|closed/],
  ])("a %s reply is an outage", async (route, cause) => {
    await expect(ask(route)).rejects.toThrow(cause);
  });

  test.each(["silent", "stalled"])("a %s Worker is given up on", async (route) => {
    await expect(ask(route, { timeoutMs: 50 })).rejects.toThrow("no answer in 0.05 s");
  });
});
