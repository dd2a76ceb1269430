// What Health costs at two sizes of catalog, and how long it holds up other requests. `--size N` sets the larger.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { SIGNATURE_VERSION, signatureOf } from "../../../shared/ranking/signature.ts";
import { bundleWorker } from "../../../shim/cli/serve/local-worker.ts";
import { dataFolder, readSkills } from "../data.ts";
import { figure, median, scratchFolder, timed, verdict } from "../measure.ts";
import { corpusOf } from "./corpus.ts";
import { publishQuietly } from "./growth.ts";
import { startProbedWorker, WORKER_MEGABYTES } from "./probed-worker.ts";
import { insertRecords } from "./rows.ts";

const { values } = parseArgs({ options: { size: { type: "string", default: "40000" } }, allowPositionals: true });
const LARGE = Number(values.size);
/** No request may wait for more than this share of the time that Health takes. */
const LONGEST_WAIT = 0.05;
const CPU_MS_A_REQUEST = 30_000;
const THIEVES = 10;
const FREE_ROWS_A_DAY = 5_000_000;

const scratch = scratchFolder();
const data = path.join(scratch, "server");
const corpus = corpusOf(readSkills(dataFolder()));
const worker = await startProbedWorker(await bundleWorker(createRequire(import.meta.url)), data);
const { client } = worker;

/** Each skill has one example. */
function recordOf(n) {
  const record = corpus.recordOf(n);
  const examples = [record.description.split(/\s+/, 10).join(" ")];
  return { ...record, examples, signature: record.signature + signatureOf({ body: "", examples }) };
}

async function addRecords(first, size) {
  await insertRecords(worker, { data, first, end: size, recordOf, signatureVersion: SIGNATURE_VERSION });
  await client.reportUsage({
    id: String(size),
    counts: [{ name: corpus.nameOf(0), version: 1, offered: 1, loaded: 1, named: 0 }],
  });
}

/** The CPU time that workerd has used, as Linux reports it. Other work on the machine changes it less than it does a clock. */
function cpuMs() {
  const children = fs.readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").trim().split(" ");
  const stats = children.map((pid) => fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(" "));
  const workerd = stats.find(([, name]) => name === "(workerd)");
  return 10 * (Number(workerd[13]) + Number(workerd[14]));
}

/** Times Health on a Worker that has not run it, while another client keeps asking for the catalog's head. */
async function coldRun() {
  const waits = [];
  let isDone = false;
  const others = (async () => {
    for (; !isDone; await sleep(20)) waits.push((await timed(client.head)).ms);
  })();
  const { ms, value } = await timed(() => client.health()).finally(() => {
    isDone = true;
  });
  await others;
  return { ms, report: value, waits };
}

async function onWaking() {
  await worker.ask("evict");
  const before = cpuMs();
  const rows = await worker.rowsOf(() => client.health());
  return { rows, cpu: cpuMs() - before };
}

/** Checks a newcomer that is all about the example of a live skill. */
async function checkThief(n) {
  const { name, examples } = recordOf(n);
  const records = [{ name: "thief", description: examples[0], examples }];
  let thefts;
  const { read } = await worker.rowsOf(async () => ({ thefts } = await client.check({ records })));
  return { read, isCaught: thefts.some(({ from }) => from === name) };
}

async function measure(first, size) {
  await addRecords(first, size);
  await worker.untilIdle();
  worker.takePeakMegabytes();
  const { ms, report, waits } = await coldRun();
  // After a change, Health runs with the whole index in memory too.
  await publishQuietly(client, corpus.write(path.join(scratch, `change-${size}`), { first, count: 1, edition: 1 }));
  await client.health();
  const megabytes = worker.takePeakMegabytes();
  const kept = await timed(() => client.health());
  const keptRows = await worker.rowsOf(() => client.health());
  const idle = await onWaking();
  await publishQuietly(client, corpus.write(path.join(scratch, `again-${size}`), { first, count: 1, edition: 2 }));
  await worker.untilIdle();
  const { rows, cpu } = await onWaking();
  const { copies, rivals, prompts } = report;
  const wait = Math.max(...waits);
  console.log(
    `${figure(size)} records: ${figure(ms)} ms, ${figure(cpu)} ms of CPU and ${figure(rows.read)} rows, then ${figure(kept.ms)} ms and ${keptRows.read} rows. ` +
      `After an idle spell, ${figure(idle.cpu)} ms of CPU and ${figure(idle.rows.read)} rows. ` +
      `${figure(copies.count)} groups, ${figure(rivals.count)} pairs, ${figure(prompts.tried)} prompts. ` +
      `The Worker holds at most ${figure(megabytes)} MB. ` +
      `Another request takes ${figure(median(waits))} ms, and at most ${figure(wait)}.`,
  );
  const checks = [];
  for (let n = 0; n < THIEVES; n++) checks.push(await checkThief(Math.floor((n * size) / THIEVES)));
  const check = { read: median(checks.map(({ read }) => read)), caught: checks.filter((one) => one.isCaught).length };
  return { ms, cpu, wait, rows, megabytes, check };
}

try {
  const small = await measure(0, LARGE / 10);
  const { ms, cpu, wait, rows, megabytes, check } = await measure(LARGE / 10, LARGE);
  verdict(
    cpu <= 12 * small.cpu,
    `ten times the records take ${figure(cpu / small.cpu)} times the CPU; the target is 12`,
  );
  verdict(cpu < CPU_MS_A_REQUEST, `that is ${figure((100 * cpu) / CPU_MS_A_REQUEST)}% of what one request may use`);
  verdict(
    rows.read <= 12 * small.rows.read && rows.written === small.rows.written,
    `they read ${figure(rows.read / small.rows.read)} times the rows, ${figure((100 * rows.read) / FREE_ROWS_A_DAY)}% of a Free day's, and write ${rows.written}`,
  );
  verdict(wait <= LONGEST_WAIT * ms, `another request waits for at most ${figure((100 * wait) / ms)}% of it`);
  verdict(
    check.read <= 1.5 * small.check.read && check.caught >= 0.8 * small.check.caught,
    `checking one record reads ${figure(check.read)} rows, against ${figure(small.check.read)}; ` +
      `of ${THIEVES} that copy an example, it names ${check.caught}, against ${small.check.caught}`,
  );
  verdict(megabytes > 0 && megabytes < WORKER_MEGABYTES, `the Worker's memory: at most ${figure(megabytes)} MB`);
} finally {
  await worker.stop();
}
