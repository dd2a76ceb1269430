import { createRequire } from "node:module";
import { inject } from "vitest";
import { TeamClient } from "../../shim/catalog/team/client.ts";
import { startWorker } from "../../shim/cli/serve/local-worker.ts";
import { publishTree } from "../../shim/publishing/publish.ts";
import { tree } from "./scratch.ts";

export const ADMIN = "test-admin-secret";

/** The real Worker on workerd, with ways to call it. */
export async function startTeam({ data = tree(), adminToken = ADMIN, port = 0, env } = {}) {
  const worker = await startWorker(createRequire(import.meta.url), inject("bundle"), { port, data, adminToken, env });
  const client = new TeamClient({ url: worker.url, token: ADMIN });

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
    const json = response.headers.get("Content-Type")?.includes("json") ? JSON.parse(bytes) : undefined;
    return { status: response.status, headers: response.headers, bytes, json };
  }

  return {
    ...worker,
    data,
    client,
    call,
    env: { SLUICE_URL: worker.url, SLUICE_TOKEN: ADMIN },
    publish: (files, options) => publishTree(client, tree(files), { dryRun: false, onProgress() {}, ...options }),
    token: async (name, role = "reader") => (await client.createToken({ name, role })).token,
  };
}
