// What teams and private records cost: a company's Worker beside that of a checkout of the first release, which has the same records and no teams.
// With `--keep FOLDER`, both catalogs stay there for the next run.
import { createRequire } from "node:module";
import path from "node:path";
import { parseArgs } from "node:util";
import { bundleWorker } from "../../../shim/cli/serve/local-worker.ts";
import { readJson, writeAtomic } from "../../../shim/lib/files.ts";
import { ApiClient } from "../../../shim/manage/client.ts";
import { publishTree } from "../../../shim/manage/publish/publish.ts";
import { dataFolder, otherCheckout, readRows, readSkills } from "../data.ts";
import { figure, median, scratchFolder, timed, verdict } from "../measure.ts";
import { corpusOf } from "./corpus.ts";
import { startProbedWorker, WORKER_MEGABYTES } from "./probed-worker.ts";

const [RECORDS, TEAMS, PEOPLE] = [40_000, 200, 5000];
const PRIVATE_SHARE = 0.25;
const ROUNDS = 600;
const TARGET = 1.5;

const { keep } = parseArgs({ options: { keep: { type: "string" } }, allowPositionals: true }).values;
const kept = keep && path.resolve(process.env.INIT_CWD ?? ".", keep);
const data = dataFolder();
const scratch = scratchFolder();
const corpus = corpusOf(readSkills(data));
const prompts = readRows(data, "queries")
  .filter(({ set }) => !set.startsWith("toole"))
  .map(({ query }) => query);

const require = createRequire(import.meta.url);
const modules = ["shim/cli/serve/local-worker.ts", "shim/publishing/publish.ts", "shim/admin/client.ts"];
const other = Object.assign(
  {},
  ...(await Promise.all(modules.map((file) => import(path.join(otherCheckout(), file))))),
);
const start = async (name, bundle) => ({
  name,
  worker: await startProbedWorker(bundle, path.join(kept ?? scratch, name)),
});
const sides = [
  await start("other", await other.bundleWorker(require)),
  await start("company", await bundleWorker(require)),
];
const [before, company] = sides;

const teamOf = (n) => `team-${n % TEAMS}`;

async function publish(first, count, terms, edition = 0) {
  const folder = corpus.write(path.join(scratch, `${first}-${edition}`), { first, count, edition });
  const options = { allowSecrets: true, onProgress() {} };
  await other.publishTree(new other.ApiClient(before.worker.client.login), folder, options);
  await publishTree(company.worker.client, folder, { ...options, ...terms });
}

/** Everyone is in two teams, so that few people see the same records. */
async function populate() {
  const owned = RECORDS / TEAMS;
  const hidden = owned * PRIVATE_SHARE;
  for (let team = 0; team < TEAMS; team++) {
    await publish(team * owned, owned - hidden, { owner: teamOf(team) });
    await publish((team + 1) * owned - hidden, hidden, { owner: teamOf(team), private: true });
  }
  const tokens = { other: [], company: [] };
  for (let n = 0; n < PEOPLE; n++) {
    const request = { name: `person-${n}`, role: "reader", teams: [teamOf(n), teamOf(n + 1 + Math.floor(n / TEAMS))] };
    for (const { name, worker } of sides) tokens[name].push((await worker.client.createToken(request)).token);
  }
  return tokens;
}

const tokensPath = path.join(kept ?? scratch, "tokens.json");
const tokens = readJson(tokensPath) ?? (await populate());
writeAtomic(tokensPath, JSON.stringify(tokens));

/** Each round is another person. */
const clientOf = ({ name, worker }, round) =>
  new ApiClient({ url: worker.url, token: tokens[name][(round * 7) % PEOPLE] });
const headsOf = async () => {
  const heads = { other: [], company: [] };
  for (let round = 0; round < ROUNDS; round++)
    for (const side of sides) heads[side.name].push(await clientOf(side, round).head());
  return heads;
};
const behind = await headsOf();
await publish(0, 10, {}, Date.now());
for (const { worker } of sides) await worker.settle();
const current = await headsOf();

async function decide(side, round) {
  const { url, token } = clientOf(side, round).login;
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const body = JSON.stringify({ task: prompts[(round * 13) % prompts.length] });
  return (await (await fetch(`${url}/v1/decisions`, { method: "POST", headers, body })).json()).picks.length;
}

const JOBS = {
  "a check": (side, round) => clientOf(side, round).changesSince(current[side.name][round]),
  "a delta of 10": (side, round) => clientOf(side, round).changesSince(behind[side.name][round]),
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
await company.worker.settle();
const peak = company.worker.takePeakMegabytes();
verdict(
  peak > 0 && peak < WORKER_MEGABYTES,
  `the Worker's memory: at most ${figure(peak)} MB, against ${figure(before.worker.takePeakMegabytes())}; the limit is ${WORKER_MEGABYTES}`,
);
for (const { worker } of sides) await worker.stop();
