// Publishes a real catalog, then gives real Pi real prompts, and measures each against the same job without Sluice.
import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { foldName } from "../../shared/records/names.ts";
import { bundleWorker, startWorker } from "../../shim/cli/serve/local-worker.ts";
import { sluice } from "../../test/support/cli.ts";
import { writeTree } from "../../test/support/files.ts";
import { startHost } from "../../test/support/host.ts";
import { textOf } from "../../test/support/model-mock.ts";
import { faults, startProxy } from "../../test/support/proxy.ts";
import { ageChecks, namedIn, namesIn } from "../../test/support/shim.ts";
import { bundle } from "../bundle.mjs";
import { dataFolder, readRows } from "./data.ts";
import { figure, mean, median, scratchFolder, timed, verdict } from "./measure.ts";

const PROMPTS = 100;

const data = dataFolder();
const scratch = scratchFolder();
const at = (name) => path.join(scratch, name);
const skills = readRows(data, "skills");
writeTree(at("skills"), Object.fromEntries(skills.map(({ id, text }) => [`${id}/SKILL.md`, text])));

const labelled = readRows(data, "queries").filter(
  ({ set, relevant }) => !set.startsWith("toole") && relevant.length > 0,
);
const queries = Array.from({ length: PROMPTS }, (_, n) => labelled[Math.floor((n * labelled.length) / PROMPTS)]);

async function measurePublish(env) {
  const tar = async () =>
    (await timed(() => execFileSync("tar", ["czf", at("skills.tgz"), "-C", scratch, "skills"]))).ms;
  const publish = () =>
    timed(async () => (await sluice(["publish", at("skills"), "--json"], { home: scratch, env })).json());
  const tarTimes = [await tar(), await tar()];
  const [first, again] = [await publish(), await publish()];
  const tarMs = median([...tarTimes, await tar()]);

  const { new: landed, refused } = first.value;
  const ratio = first.ms / tarMs;
  verdict(
    ratio <= 20,
    `publish: ${figure(landed.length)} new and ${refused.length} refused in ${figure(first.ms)} ms, ` +
      `${figure(ratio)} times tar czf (${figure(tarMs)} ms); the target is 20`,
  );
  const { unchanged, uploaded } = again.value;
  verdict(
    uploaded.snapshots === 0 && unchanged.length === landed.length,
    `republish: ${figure(unchanged.length)} unchanged and ${uploaded.snapshots} uploaded, in ${figure(again.ms)} ms`,
  );
  return new Map(landed.map(({ name, path: file }) => [path.basename(path.dirname(file)), name]));
}

const sizeOf = (request) => textOf(request).length + JSON.stringify(request.tools).length;

async function firstRequest(session, prompt) {
  await session.rpc({ type: "new_session" });
  return session.ask(prompt);
}

async function measureText(label, session, bare, nameOf) {
  const added = [];
  let [hits, inFull] = [0, 0];
  for (const { query, relevant } of queries) {
    const request = await firstRequest(session, query);
    added.push(sizeOf(request) - sizeOf(await firstRequest(bare, query)));
    const gold = relevant.map((id) => nameOf.get(id) ?? foldName(id));
    const hasGold = (names) => names.some((name) => gold.includes(name));
    inFull += hasGold(namesIn(request));
    hits += hasGold([...namesIn(request), ...namedIn(request)]);
  }
  verdict(
    Math.max(...added) <= 8000,
    `${label}: Sluice adds at most ${figure(Math.max(...added))} characters (mean ${figure(mean(added))}); ` +
      "the target is 8,000",
  );
  verdict(
    hits >= 85,
    `a labelled skill is offered for ${hits} of ${PROMPTS} prompts, ${inFull} in full; the target is 85`,
  );
}

/** With the Worker hanging and a check always due, a prompt that waited for the network would take seconds. */
async function measureWarmPrompts(session, bare, proxy, home) {
  proxy.fault = faults.hang;
  const times = { bare: [], sluice: [] };
  for (const [n, { query }] of queries.entries()) {
    if (n % 10 === 0) await Promise.all([session, bare].map((host) => firstRequest(host, "hello")));
    ageChecks(home);
    times.bare.push((await bare.step(query)).firstRequestMs);
    times.sluice.push((await session.step(query)).firstRequestMs);
    await sleep(100);
  }
  const [own, whole, worst] = [median(times.bare), median(times.sluice), Math.max(...times.sluice)];
  verdict(
    whole - own <= own,
    `warm prompt: Pi takes ${figure(own)} ms and Sluice adds ${figure(whole - own)} ms (medians)`,
  );
  verdict(worst < 500, `warm prompt with the Worker hanging: the slowest of ${PROMPTS} took ${figure(worst)} ms`);
}

// A stale bundle would have the command and the shim run from their source, as no user's do.
await bundle();
const require = createRequire(import.meta.url);
const worker = await startWorker(require, await bundleWorker(require), {
  port: 0,
  data: at("data"),
  adminToken: "bench",
});
const proxy = await startProxy(worker.url);
const sessions = [];
async function startPi(name, options) {
  sessions.push(await startHost({ host: "pi", root: at(name), ...options }));
  return sessions.at(-1);
}

try {
  const nameOf = await measurePublish({ SLUICE_URL: worker.url, SLUICE_TOKEN: "bench" });
  const args = ["--skill", at("skills")];
  const bare = await startPi("bare", { extensions: [] });
  const alone = await startPi("solo", { extensions: [], args });
  const natively = sizeOf(await alone.ask("hello")) - sizeOf(await bare.ask("hello"));
  console.log(`       Pi alone, given all ${figure(skills.length)} skills, adds ${figure(natively)} characters`);
  await alone.close();

  const team = await startPi("team", { env: { SLUICE_URL: proxy.url, SLUICE_TOKEN: "bench" } });
  await measureText("skills on the Worker", team, bare, nameOf);
  await measureWarmPrompts(team, bare, proxy, at("team/home/.sluice"));
  await team.close();

  // Pi reads all its skills again for each new session, so this takes one prompt.
  const native = await startPi("host", { args });
  const added = sizeOf(await native.ask(queries[0].query)) - sizeOf(await firstRequest(bare, queries[0].query));
  verdict(added <= 8000, `skills installed in Pi: Sluice cuts the ${figure(natively)} characters to ${figure(added)}`);
} finally {
  await Promise.all(sessions.map((session) => session.close()));
  proxy.close();
  await worker.stop();
}
