import { createRequire } from "node:module";
import { inject, onTestFinished } from "vitest";
import { startWorker } from "../../shim/cli/serve/local-worker.ts";
import { ApiClient } from "../../shim/manage/client.ts";
import { publishTree } from "../../shim/manage/publish/publish.ts";
import { startProxy } from "./proxy.ts";
import { tree } from "./scratch.ts";

export const ADMIN = "test-admin-secret";

const publisher = (client) => (files, options) =>
  publishTree(client, tree(files), { dryRun: false, onProgress() {}, ...options });

/** The real Worker on workerd, with ways to call it. */
export async function startTeam({ data = tree(), adminToken = ADMIN, port = 0, env, bundle = inject("bundle") } = {}) {
  const worker = await startWorker(createRequire(import.meta.url), bundle, { port, data, adminToken, env });
  const client = new ApiClient({ url: worker.url, token: ADMIN });

  async function call(method, path, { token = ADMIN, body, headers } = {}) {
    const isJson = body?.constructor === Object;
    const response = await fetch(worker.url + path, {
      method,
      body: isJson ? JSON.stringify(body) : body,
      headers: {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(isJson && { "Content-Type": "application/json" }),
        ...headers,
      },
    });
    const bytes = Buffer.from(await response.arrayBuffer());
    const json =
      bytes.length > 0 && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(bytes) : undefined;
    return { status: response.status, headers: response.headers, bytes, json };
  }

  return {
    ...worker,
    data,
    client,
    call,
    env: { SLUICE_URL: worker.url, SLUICE_TOKEN: ADMIN },
    publish: publisher(client),
    /** The client, the variables and a way to publish, for a new token. */
    async as(name, role, request) {
      const { token } = await client.createToken({ name, role, ...request });
      const own = new ApiClient({ url: worker.url, token });
      return { token, client: own, env: { SLUICE_URL: worker.url, SLUICE_TOKEN: token }, publish: publisher(own) };
    },
    token: async (name, role = "reader") => (await client.createToken({ name, role })).token,
  };
}

/** A Worker that ends with the test, if the test has not stopped it. */
export async function openTeam(options) {
  const team = await startTeam(options);
  let stopping;
  function stop() {
    stopping ??= team.stop();
    return stopping;
  }
  onTestFinished(stop);
  return { ...team, stop };
}

/** A proxy in front of a Worker until the test ends, and the variables that log in through it. */
export async function behindProxy(team, token = ADMIN) {
  const proxy = await startProxy(team.url);
  onTestFinished(proxy.close);
  return { proxy, env: { SLUICE_URL: proxy.url, SLUICE_TOKEN: token } };
}
