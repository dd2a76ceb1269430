// Measures the whole product at two sizes of catalog, then under load, and works out what it costs to run.
// A second checkout, named after the data folder, has its memory measured too.
// With `--memory FOLDER` it measures only Pi's memory, and keeps the Worker's data in that folder for the next run.
import { createRequire } from "node:module";
import path from "node:path";
import { parseArgs } from "node:util";
import { bundleWorker } from "../../../shim/cli/serve/local-worker.ts";
import { writeTree } from "../../../test/support/files.ts";
import { bundle } from "../../bundle.mjs";
import { dataFolder, readRows, readSkills } from "../data.ts";
import { figure, median, scratchFolder, verdict } from "../measure.ts";
import { corpusOf } from "./corpus.ts";
import { reportCosts } from "./costs.ts";
import { firstPrompt, measureCatalog, publishCorpus } from "./growth.ts";
import { measureLoad } from "./load.ts";
import { measureMemory } from "./memory.ts";
import { startProbedWorker, WORKER_MEGABYTES } from "./probed-worker.ts";

const [SMALL, LARGE] = [4000, 40_000];
const GROWING = {
  publish: "publish",
  firstSync: "first sync",
  start: "start-up and first prompt",
  pick: "a pick",
  decision: "a decision by the Worker",
  completion: "completion",
  search: "console search",
};
const LEVEL = { delta: "a delta of 10, on average", unchanged: "an unchanged check" };
/** What counts as the same, on a shared machine. */
const NOISE = 1.5;

const { values, positionals } = parseArgs({ options: { memory: { type: "string" } }, allowPositionals: true });
const [keptData, otherCheckout] = [values.memory, positionals[1]].map(
  (folder) => folder && path.resolve(process.env.INIT_CWD ?? ".", folder),
);
const data = dataFolder();
const scratch = scratchFolder();
const corpus = corpusOf(readSkills(data));
const labelled = readRows(data, "queries").filter(
  ({ set, relevant }) => !set.startsWith("toole") && relevant.length > 0,
);
const prompts = Array.from({ length: 100 }, (_, n) => labelled[Math.floor((n * labelled.length) / 100)].query);
await bundle();
const workerBundle = await bundleWorker(createRequire(import.meta.url));

async function inCatalog(size, work, workerData) {
  const folder = path.join(scratch, String(size));
  const worker = await startProbedWorker(workerBundle, workerData ?? path.join(folder, "server"));
  return work({ worker, corpus, size, prompts, folder }).finally(worker.stop);
}

function compare(small, large) {
  for (const [jobs, target] of [
    [GROWING, 12],
    [LEVEL, NOISE],
  ]) {
    for (const [key, label] of Object.entries(jobs)) {
      const ratio = large[key] / small[key];
      verdict(
        ratio <= target,
        `${label}: ${figure(small[key])} ms, then ${figure(large[key])} ms, ${figure(ratio)} times; the target is ${target}`,
      );
    }
  }
  const { read, written } = large.rowsOnWaking;
  verdict(
    written === 0 && read < LARGE / 50,
    `waking for a decision: ${figure(large.wake)} ms, ${read} rows read and ${written} written`,
  );
  console.log(`       a first sync holds the event loop for at most ${figure(large.syncHold)} ms`);
}

async function compareWithPi(large) {
  const real = readRows(data, "skills").map(({ id, text }) => [`${id}/SKILL.md`, text]);
  const args = ["--skill", writeTree(path.join(scratch, "real"), Object.fromEntries(real))];
  const times = [];
  for (let n = 0; n < 5; n++)
    times.push((await firstPrompt(path.join(scratch, "native"), prompts[0], { extensions: [], args })).ms);
  const nativeMs = median(times);
  verdict(
    large.start < nativeMs,
    `start-up and first prompt: ${figure(large.start / nativeMs)} of the ${figure(nativeMs)} ms of Pi with ${figure(real.length)} skills`,
  );
}

async function measureAll(small, job) {
  const large = await measureCatalog(job);
  compare(small, large);
  await compareWithPi(large);
  await measureMemory(job, otherCheckout);
  await measureLoad(job);
  const peak = job.worker.takePeakMegabytes();
  verdict(
    peak > 0 && peak < WORKER_MEGABYTES,
    `the Worker's memory: at most ${figure(peak)} MB through all of that; the limit is ${WORKER_MEGABYTES}`,
  );
  console.log(`       its database holds ${figure((await job.worker.ask("size")) / 1e6)} MB`);
  await reportCosts(job);
}

async function measureMemoryAlone(job) {
  await job.worker.untilIdle();
  if ((await job.worker.client.changesSince()).changes.size !== LARGE) await publishCorpus(job);
  await measureMemory(job, otherCheckout);
}

if (keptData) await inCatalog(LARGE, measureMemoryAlone, keptData);
else {
  const small = await inCatalog(SMALL, measureCatalog);
  await inCatalog(LARGE, (job) => measureAll(small, job));
}
