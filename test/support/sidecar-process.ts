// One of several processes that share a sidecar. It exits with 1 if a call fails or gives a wrong answer.
import assert from "node:assert/strict";
import { logOf, sidecarAt } from "./sidecar.ts";

const [folder, name, file] = process.argv.slice(2);
const sidecar = sidecarAt(folder, { scope: { session: name } });
const common = sidecarAt(folder, { thread: sidecar.thread, scope: { session: "common" } });

if (file) await sidecar.capture({ file });
for (let round = 0; round < 6; round++) {
  const { sourceId } = await sidecar.capture(logOf(800, { 400: `${name}x${round}` }));
  assert.match(await sidecar.search(`${name}x${round}`, { global: true }), new RegExp(`^${sourceId}_\\d+ .* line 400`));
  if (round % 2 === 1) assert.match(await sidecar.call("purge", { source_id: sourceId }), /^Purged 1 source/);
  // Every process stores, reads and purges this one source.
  await common.capture(logOf(800));
  await sidecar.search("planned nowhere", { global: true });
  await sidecar.call("stats", { global: true });
  await common.call("purge", { older_than_days: 0 });
}
