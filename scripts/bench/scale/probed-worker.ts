import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { ApiClient } from "../../../shim/manage/client.ts";

export const WORKER_MEGABYTES = 128;
const ADMIN = "bench";

/** Samples the isolate's heap and buffers, garbage included, through its inspector. */
async function watchMemory(miniflare) {
  const socket = new WebSocket(new URL("/core:user:sluice", await miniflare.getInspectorURL()));
  await once(socket, "open");
  let [peak, id] = [0, 0];
  socket.addEventListener("message", ({ data }) => {
    const { usedSize = 0, backingStorageSize = 0 } = JSON.parse(data).result ?? {};
    peak = Math.max(peak, usedSize + backingStorageSize);
  });
  const timer = setInterval(() => socket.send(JSON.stringify({ id: ++id, method: "Runtime.getHeapUsage" })), 100);
  return {
    /** The most, in megabytes, since it was last asked. */
    take() {
      const megabytes = peak / 1e6;
      peak = 0;
      return megabytes;
    },
    stop() {
      clearInterval(timer);
      socket.close();
    },
  };
}

/** The Worker on workerd, inside probe.js. */
export async function startProbedWorker({ script, options }, data) {
  // Left to itself, a local V8 has room to spare and is in no hurry to collect.
  process.env.MINIFLARE_WORKERD_V8_FLAGS = "--max-old-space-size=96 --max-semi-space-size=2";
  const probe = fs.readFileSync(path.join(import.meta.dirname, "probe.js"), "utf8");
  const modules = Object.entries({ "probe.js": probe, "sluice.js": script }).map(([name, contents]) => ({
    type: "ESModule",
    path: path.resolve(options.rootPath ?? ".", name),
    contents,
  }));
  const worker = { ...options, name: "sluice", modules, bindings: { SLUICE_ADMIN_TOKEN: ADMIN } };
  const shared = { host: "127.0.0.1", port: 0, inspectorPort: 0, cf: false, resourcePersistencePath: data };
  const miniflare = new Miniflare(convertV4MiniflareOptions({ ...shared, workers: [worker] }));
  const url = (await miniflare.ready).origin;
  const memory = await watchMemory(miniflare);
  const ask = async (action) => JSON.parse((await (await fetch(`${url}/probe/${action}`)).text()) || "null");

  async function untilIdle() {
    while (await ask("upkeep")) await sleep(200);
  }
  return {
    url,
    env: { SLUICE_URL: url, SLUICE_TOKEN: ADMIN },
    client: new ApiClient({ url, token: ADMIN }),
    ask,
    untilIdle,
    takePeakMegabytes: memory.take,
    /** The rows that Cloudflare would bill for `work`, and for the upkeep that it causes. */
    async rowsOf(work) {
      await untilIdle();
      await ask("count");
      await work();
      await untilIdle();
      return ask("counted");
    },
    async stop() {
      memory.stop();
      await miniflare.dispose();
    },
  };
}
