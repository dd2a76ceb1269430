// Counts what a working day asks of the Worker, and prices it.

import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { formatMachineHeader } from "../../../shared/api/machine-header.ts";
import { sumSavings } from "../../../shared/api/savings.ts";
import { startHost } from "../../../test/support/host.ts";
import { startProxy } from "../../../test/support/proxy.ts";
import { advertisedIn } from "../../../test/support/shim.ts";
import { figure } from "../measure.ts";
import { publishQuietly } from "./growth.ts";

/** A heavy user: busy for all of these hours, with a check every 30 s and a batch of counts every 5 minutes. */
const DAY = { hours: 6, prompts: 72, changedSkills: 20 };
const WORKING_DAYS = 22;
/** Cloudflare's Workers Paid plan: what a month includes, and the dollars for each million more. */
const PRICES = {
  base: 5,
  requests: [
    [10e6, 0.3],
    [1e6, 0.15],
  ],
  read: [[25e9, 0.001]],
  written: [[50e6, 1]],
  downloads: [[10e6, 0.36]],
};
const FREE_A_DAY = { requests: 100_000, read: 5e6, written: 100_000 };

/** One day's prompts from real Pi, with nothing downloaded yet. */
async function workADay(worker, prompts, root) {
  const proxy = await startProxy(worker.url);
  const session = await startHost({ host: "pi", root, env: { ...worker.env, SLUICE_URL: proxy.url } });
  const offers = [];
  for (const prompt of prompts.slice(0, DAY.prompts)) {
    await session.rpc({ type: "new_session" });
    offers.push(advertisedIn(await session.ask(prompt)).map(({ name }) => name));
    await sleep(150);
  }
  await session.close();
  proxy.close();
  return { offers, downloads: proxy.paths.filter((route) => route.includes("/snapshots/")).length };
}

async function countRows({ worker, corpus, folder }, offers) {
  const { client, rowsOf } = worker;
  const each = ({ read, written }, count) => ({ read: read / count, written: written / count });
  const before = await client.head();
  const publish = await rowsOf(() =>
    publishQuietly(client, corpus.write(path.join(folder, "one"), { first: 50, count: 1, edition: 9 })),
  );
  const [head, { snapshot }] = [await client.head(), await client.recordAt(corpus.nameOf(50), 1)];
  const report = async () => {
    for (const [id, names] of offers.entries()) {
      await client.reportUsage({
        id: `${id}`,
        counts: names.map((name) => ({ name, version: 1, offered: 1, loaded: 0, named: 0 })),
        savings: sumSavings([{ skillsAdded: 1 }]),
      });
    }
  };
  const check = (holds) => {
    const machine = { id: "0".repeat(16), os: "linux", agent: "pi", release: "1.0.0", holds };
    return Array.fromAsync(client.pagesSince(holds, formatMachineHeader(machine)));
  };
  const imported = { first: 1e6, count: 500 };
  return {
    // A machine's first check writes its row, as one check in each hour does after that.
    heartbeat: await rowsOf(() => check(head)),
    check: await rowsOf(() => check(head)),
    delta: await rowsOf(() => check(before)),
    download: await rowsOf(() => client.download(snapshot)),
    batch: each(await rowsOf(report), offers.length),
    publish,
    import: each(
      await rowsOf(() => publishQuietly(client, corpus.write(path.join(folder, "many"), imported))),
      imported.count,
    ),
  };
}

export async function reportCosts(job) {
  const { offers, downloads } = await workADay(job.worker, job.prompts, path.join(job.folder, "day"));
  const rows = await countRows(job, offers);
  console.log("\nRows for each:");
  for (const [name, { read, written }] of Object.entries(rows))
    console.log(`  ${name}: ${figure(read)} read, ${figure(written)} written`);
  const calls = {
    heartbeat: DAY.hours,
    check: DAY.hours * 119 - DAY.changedSkills,
    delta: DAY.changedSkills,
    download: downloads,
    batch: DAY.hours * 12,
  };
  console.log(`A developer's day: ${JSON.stringify(calls)}`);

  for (const developers of [20, 200, 5000]) {
    const sum = (unit) =>
      developers * Object.entries(calls).reduce((total, [name, count]) => total + count * unit(name), 0);
    const rowsA = (kind) => sum((name) => rows[name][kind]) + DAY.changedSkills * rows.publish[kind];
    const day = {
      requests: sum(() => 1),
      read: rowsA("read"),
      written: rowsA("written"),
      downloads: developers * downloads,
    };
    const dollars = Object.entries(day)
      .flatMap(([kind, count]) =>
        PRICES[kind].map(([included, price]) => (Math.max(0, count * WORKING_DAYS - included) / 1e6) * price),
      )
      .reduce((total, cost) => total + cost, PRICES.base);
    const isFree = Object.entries(FREE_A_DAY).every(([kind, limit]) => day[kind] <= limit);
    console.log(
      `${figure(developers)} developers: ${figure(day.requests)} requests, ${figure(day.read)} rows read and ${figure(day.written)} written a day, ` +
        `${figure(day.requests / DAY.hours / 3600)} requests a second; ${isFree ? "fits the Free plan" : `$${figure(dollars)} a month`}`,
    );
  }
}
