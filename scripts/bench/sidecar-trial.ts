// One cold capture and search, in a process of its own. It prints what it measured as JSON.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { sidecarAt } from "../../test/support/sidecar.ts";
import { timed } from "./measure.ts";

const [way, file, folder, peer, word, next] = process.argv.slice(2);
const text = way === "file" ? undefined : fs.readFileSync(file, "utf8");

async function openPeer() {
  fs.mkdirSync(folder);
  const store = new (await import(peer)).ContentStore(path.join(folder, "store.db"));
  return {
    capture: (output) => store.indexPlainText(output, "log"),
    search: (query) => store.search(query, 5)[0].content,
    close: () => store.close(),
  };
}

const store = way === "peer" ? await openPeer() : sidecarAt(folder);
const before = process.memoryUsage.rss();
let peak = before;
const sampler = setInterval(() => {
  peak = Math.max(peak, process.memoryUsage.rss());
}, 2);
const delays = monitorEventLoopDelay({ resolution: 1 });
delays.enable();

const start = performance.now();
const first = await timed(async () => {
  await store.capture(text ?? { file });
  assert.match(await store.search(word), new RegExp(word));
});
const second = await timed(async () => assert.match(await store.search(next), /replica/));
// Memory and size count the index, which no search may have waited for.
const signal = AbortSignal.timeout(300_000);
while (way !== "peer" && fs.globSync(`${folder}/*/index.sqlite`).length === 0)
  await setTimeout(10, undefined, { signal });
const indexedMs = performance.now() - start;
clearInterval(sampler);
store.close?.();

const disk = fs.globSync(`${folder}/**/*`).reduce((total, name) => total + fs.statSync(name).size, 0);
const times = { ms: first.ms, bothMs: first.ms + second.ms, indexedMs, heldMs: delays.max / 1e6 };
console.log(JSON.stringify({ ...times, disk, memory: peak - before, peak }));
