// What each job costs in one catalog.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { offerQuestion } from "../../../shared/selection/offers.ts";
import { selectWithoutModel } from "../../../shared/selection/select.ts";
import { complete } from "../../../shim/catalog/complete.ts";
import { workspaceOpener } from "../../../shim/catalog/workspace.ts";
import { publishTree } from "../../../shim/manage/publish/publish.ts";
import { sluice } from "../../../test/support/cli.ts";
import { startHost } from "../../../test/support/host.ts";
import { advertisedIn, namedIn } from "../../../test/support/shim.ts";
import { mean, median, timed } from "../measure.ts";

/** Enough for two of the merges that a machine makes now and then. */
const DELTAS = 26;
const DELTA_RECORDS = 10;

async function timesOf(items, work) {
  const times = [];
  for (const item of items) times.push((await timed(() => work(item))).ms);
  return times;
}

const repeat = (count) => Array.from({ length: count }, (_, n) => n);

export const publishQuietly = (client, folder) =>
  publishTree(client, folder, { dryRun: false, allowSecrets: true, onProgress() {} });

async function openCatalog(folder, env) {
  const invocation = { cwd: folder, env: { ...env, SLUICE_HOME: folder, PI_CODING_AGENT_DIR: folder } };
  return (await workspaceOpener(new AbortController().signal)(invocation)).catalog;
}

/** The most memory that a host's process has held, as Linux reports it. */
const peakMegabytesOf = ({ pid }) =>
  (/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1024) / 1e6;

/** Starts real Pi and sends one prompt. */
export async function firstPrompt(root, prompt, options) {
  const session = await startHost({ host: "pi", root, ...options });
  const { firstRequestMs, requests } = await session.step(prompt);
  const megabytes = peakMegabytesOf(session);
  await session.close();
  return { ms: session.run.startupMs + firstRequestMs, megabytes, request: requests[0] };
}

/** On a busy machine the first prompt stops waiting for the sync, so this waits for it. It gives the peak memory. */
export async function firstSync(root, prompt, options) {
  const session = await startHost({ host: "pi", root, ...options });
  try {
    await session.ask(prompt);
    await session.command("/sluice refresh");
    return peakMegabytesOf(session);
  } finally {
    await session.close();
  }
}

export const hasOffers = ({ request }) => advertisedIn(request).length + namedIn(request).length > 0;

async function measureSync({ worker, corpus, size, at }) {
  let catalog;
  const stalls = monitorEventLoopDelay();
  stalls.enable();
  const syncs = await timesOf(repeat(3), async (n) => {
    catalog = await openCatalog(at(`machine-${n}`), worker.env);
    await catalog.hosted[0].refresh();
  });
  await sleep(50);
  stalls.disable();
  assert.equal(catalog.hosted[0].status().records, size);

  const deltas = [];
  for (const n of repeat(DELTAS)) {
    const change = { first: Math.floor((n * size) / DELTAS), count: DELTA_RECORDS, edition: 1 };
    await publishQuietly(worker.client, corpus.write(at(`delta-${n}`), change));
    await worker.untilIdle();
    deltas.push((await timed(() => catalog.hosted[0].refresh())).ms);
    assert.equal(catalog.hosted[0].get(corpus.nameOf(change.first)).version, 2);
  }
  const unchanged = await timesOf(repeat(300), () => catalog.hosted[0].refresh());
  return {
    catalog,
    firstSync: median(syncs),
    syncHold: stalls.max / 1e6,
    delta: mean(deltas),
    unchanged: median(unchanged),
  };
}

async function measureWorker({ worker, prompts }) {
  const { SLUICE_TOKEN: token } = worker.env;
  const form = {
    method: "POST",
    body: new URLSearchParams({ token }),
    headers: { Origin: worker.url },
    redirect: "manual",
  };
  const Cookie = (await fetch(`${worker.url}/console/sign-in`, form)).headers.get("Set-Cookie").split(";")[0];
  async function ask(route, init) {
    const response = await fetch(worker.url + route, { ...init, redirect: "manual" });
    assert.equal(response.status, 200, await response.text());
  }
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const decide = (task) => ask("/v1/decisions", { method: "POST", headers, body: JSON.stringify({ task }) });
  const search = (text) => ask(`/console?${new URLSearchParams({ q: text.slice(0, 60) })}`, { headers: { Cookie } });

  await worker.ask("evict");
  let wake;
  const rowsOnWaking = await worker.rowsOf(async () => {
    wake = (await timed(() => decide(prompts[0]))).ms;
  });
  return {
    wake,
    rowsOnWaking,
    decision: median(await timesOf(prompts, decide)),
    search: median(await timesOf(prompts, search)),
  };
}

async function measureStart({ worker: { env }, prompts, at }) {
  await firstSync(at("pi"), prompts[0], { env });
  const warm = [];
  for (const _ of repeat(5)) warm.push(await firstPrompt(at("pi"), prompts[0], { env }));
  assert.ok(warm.every(hasOffers));
  return { start: median(warm.map(({ ms }) => ms)) };
}

/** Publishes the corpus with the real command, and gives how long that took. */
export async function publishCorpus({ worker, corpus, size, folder }) {
  const skills = corpus.write(path.join(folder, "skills"), { count: size });
  // The command then syncs its own cache, which is counted here too.
  const { ms, value } = await timed(() =>
    sluice(["publish", skills, "--json", "--allow-secrets"], { home: folder, env: worker.env }),
  );
  assert.equal((await worker.client.changesSince()).changes.size, size, value.stderr);
  fs.rmSync(skills, { recursive: true });
  await worker.untilIdle();
  return ms;
}

export async function measureCatalog({ worker, corpus, size, prompts, folder }) {
  const at = (name) => path.join(folder, name);
  const job = { worker, corpus, size, prompts, at };
  const publish = await publishCorpus({ ...job, folder });
  const { catalog, ...sync } = await measureSync(job);
  const keystrokes = ["$", "$p", "$pos", "$postgres", "$idempotent", "$pull-request", "$zzqxjv"].flatMap((text) =>
    Array(5).fill(text),
  );
  return {
    publish,
    ...sync,
    pick: median(
      await timesOf(prompts, (task) =>
        selectWithoutModel(
          offerQuestion(
            { prompt: task },
            catalog.pool(() => true),
            { inFull: new Set() },
            {},
          ),
        ),
      ),
    ),
    completion: mean(await timesOf(keystrokes, (text) => complete(catalog, text))),
    ...(await measureWorker(job)),
    ...(await measureStart(job)),
  };
}
