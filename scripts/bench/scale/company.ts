// What teams and private records cost: a company's Worker beside the first release's, which has the same records and no teams.
import { createRequire } from "node:module";
import path from "node:path";
import { formatMachineHeader } from "../../../shared/api/machine-header.ts";
import { ApiClient } from "../../../shim/manage/client.ts";
import { ROOT } from "../../../test/support/files.ts";
import { dataFolder, otherCheckout, readRows } from "../data.ts";
import { figure, median, scratchFolder, timed, verdict } from "../measure.ts";
import { corpusOf } from "./corpus.ts";
import { startProbedWorker, WORKER_MEGABYTES } from "./probed-worker.ts";
import { insertRecords } from "./rows.ts";

const [RECORDS, TEAMS, PEOPLE] = [40_000, 200, 5000];
/** One record in this many is private. */
const PRIVATE_EVERY = 4;
const ROUNDS = 600;
const TARGET = 1.5;

const folder = dataFolder();
const scratch = scratchFolder();
const prompts = readRows(folder, "queries")
  .filter(({ set }) => !set.startsWith("toole"))
  .map(({ query }) => query);

const teamOf = (n) => `team-${n % TEAMS}`;
const ownershipOf = (n) => ({
  owner: teamOf(n),
  isPrivate: Math.floor(n / TEAMS) % PRIVATE_EVERY === PRIVATE_EVERY - 1,
});

/** A checkout's Worker, filled by that checkout's own code. Everyone is in two teams, so that few people see the same records. */
async function startSide(name, checkout, publishing, termsOf) {
  const files = [
    "shim/cli/serve/local-worker.ts",
    "shared/ranking/signature.ts",
    "scripts/bench/data.ts",
    ...publishing,
  ];
  const own = Object.assign({}, ...(await Promise.all(files.map((file) => import(path.join(checkout, file))))));
  const data = path.join(scratch, name);
  const worker = await startProbedWorker(await own.bundleWorker(createRequire(import.meta.url)), data);
  const corpus = corpusOf(own.readSkills(folder));
  const recordOf = (n) => ({ ...corpus.recordOf(n), ...termsOf(n) });
  await insertRecords(worker, { data, end: RECORDS, recordOf, signatureVersion: own.SIGNATURE_VERSION });
  const tokens = [];
  for (let n = 0; n < PEOPLE; n++) {
    const teams = [teamOf(n), teamOf(n + 1 + Math.floor(n / TEAMS))];
    tokens.push((await worker.client.createToken({ name: `person-${n}`, role: "reader", teams })).token);
  }
  async function change(count) {
    const tree = corpus.write(path.join(scratch, `${name}-change`), { count, edition: 1 });
    await own.publishTree(new own.ApiClient(worker.client.login), tree, { allowSecrets: true, onProgress() {} });
    await worker.untilIdle();
  }
  return { name, worker, tokens, change };
}

const sides = await Promise.all([
  startSide("other", otherCheckout(), ["shim/publishing/publish.ts", "shim/admin/client.ts"], () => ({})),
  startSide("company", ROOT, ["shim/manage/publish/publish.ts", "shim/manage/client.ts"], ownershipOf),
]);
const [before, company] = sides;

/** Each round is another person. */
const clientOf = ({ tokens, worker }, round) => new ApiClient({ url: worker.url, token: tokens[(round * 7) % PEOPLE] });
const headsOf = async () => {
  const heads = { other: [], company: [] };
  for (let round = 0; round < ROUNDS; round++)
    for (const side of sides) heads[side.name].push(await clientOf(side, round).head());
  return heads;
};
const behind = await headsOf();
for (const side of sides) await side.change(10);
const current = await headsOf();

async function decide(side, round) {
  const { url, token } = clientOf(side, round).login;
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const body = JSON.stringify({ task: prompts[(round * 13) % prompts.length] });
  return (await (await fetch(`${url}/v1/decisions`, { method: "POST", headers, body })).json()).picks.length;
}

async function check(side, round, heads) {
  const holds = heads[side.name][round];
  const machine = formatMachineHeader({ id: "0".repeat(16), os: "linux", agent: "pi", release: "1.0.0", holds });
  for await (const { changes } of clientOf(side, round).pagesSince(holds, machine)) Array.from(changes);
}

// A machine's first check writes its row, as one in each hour does after that.
for (let round = 0; round < ROUNDS; round++) for (const side of sides) await check(side, round, current);

const JOBS = {
  "a check": (side, round) => check(side, round, current),
  "a delta of 10": (side, round) => check(side, round, behind),
  "a decision": decide,
};
for (const [label, job] of Object.entries(JOBS)) {
  const times = { other: [], company: [] };
  for (let round = 0; round < ROUNDS; round++)
    for (const side of round % 2 ? sides : sides.toReversed())
      times[side.name].push((await timed(() => job(side, round))).ms);
  const [was, is] = [median(times.other), median(times.company)];
  const rows = [];
  for (const side of sides) rows.push((await side.worker.rowsOf(() => job(side, 1))).read);
  verdict(
    is / was <= TARGET,
    `${label}: ${figure(is)} ms against ${figure(was)}, ${figure(is / was)} times; the target is ${TARGET}. Rows read: ${rows[1]} against ${rows[0]}`,
  );
}

// An admin's search opens every team's index.
await fetch(`${company.worker.url}/v1/decisions`, {
  method: "POST",
  headers: { Authorization: `Bearer ${company.worker.env.SLUICE_TOKEN}`, "Content-Type": "application/json" },
  body: JSON.stringify({ task: prompts[0] }),
});
await company.worker.client.listAccounts();
await company.worker.untilIdle();
const peak = company.worker.takePeakMegabytes();
verdict(
  peak > 0 && peak < WORKER_MEGABYTES,
  `the Worker's memory: at most ${figure(peak)} MB, against ${figure(before.worker.takePeakMegabytes())}; the limit is ${WORKER_MEGABYTES}`,
);
for (const { worker } of sides) await worker.stop();
