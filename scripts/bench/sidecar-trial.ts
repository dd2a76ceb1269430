// One cold capture and search, in a process of its own. It prints what it measured as JSON.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { timed } from "./measure.ts";

const [way, file, folder, peer] = process.argv.slice(2);
const NEEDLE = "quorum";
const text = way === "file" ? undefined : fs.readFileSync(file, "latin1");

async function withSluice() {
  const { sidecarAt } = await import("../../test/support/sidecar.ts");
  return async () => {
    const sidecar = sidecarAt(folder);
    await sidecar.capture(text ?? { file });
    return sidecar.search(NEEDLE);
  };
}

async function withPeer() {
  const { ContentStore } = await import(peer);
  fs.mkdirSync(folder);
  const store = new ContentStore(path.join(folder, "store.db"));
  return () => {
    store.indexPlainText(text, "log");
    return Object.assign(new String(store.search(NEEDLE, 5)[0].content), { close: () => store.close() });
  };
}

const work = await (way === "peer" ? withPeer() : withSluice());
const before = process.memoryUsage.rss();
const delays = monitorEventLoopDelay({ resolution: 1 });
let peak = before;
const sampler = setInterval(() => {
  peak = Math.max(peak, process.memoryUsage.rss());
}, 2);
delays.enable();
const { ms, value } = await timed(work);
clearInterval(sampler);
assert.match(String(value), new RegExp(NEEDLE));
value.close?.();

const disk = fs.globSync(`${folder}/**/*`).reduce((total, name) => total + fs.statSync(name).size, 0);
console.log(JSON.stringify({ ms, disk, memory: peak - before, peak, heldMs: delays.max / 1e6 }));
