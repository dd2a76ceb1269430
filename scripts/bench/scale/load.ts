// Many clients at once, on loopback, while one publishes.
import { Agent, request } from "node:http";
import path from "node:path";
import { etagOf } from "../../../shared/api/records.ts";
import { ApiClient } from "../../../shim/manage/client.ts";
import { figure, median, verdict } from "../measure.ts";
import { publishQuietly } from "./growth.ts";

const CLIENTS = 200;
const RATE_ROUNDS = 5;
const RATE_MS = 2000;
const MIXED_MS = 20_000;
const PUBLISH_RECORDS = 20;

/** Lighter than `fetch`, so that the client is less of what is measured. */
const send = (url, options, body) =>
  new Promise((resolve, reject) => {
    request(url, options, (reply) => reply.resume().on("end", () => resolve(reply.statusCode)))
      .on("error", reject)
      .end(body);
  });

/** Has every client call `work` in a loop, and gives the calls a second. */
async function rateOf(clients, ms, work) {
  const start = performance.now();
  let calls = 0;
  await Promise.all(
    clients.map(async (client) => {
      for (; performance.now() - start < ms; calls++) await work(client, calls);
    }),
  );
  return (calls * 1000) / (performance.now() - start);
}

async function measureRates(worker, clients, errors) {
  const agent = new Agent({ keepAlive: true });
  const head = await clients[0].api.head();
  const notModified =
    (route) =>
    async ({ token }) => {
      const headers = { Authorization: `Bearer ${token}`, "If-None-Match": etagOf(head) };
      const status = await send(worker.url + route, { agent, headers }).catch((error) => error.code);
      if (status !== 304) errors.push(`${route}: ${status}`);
    };
  const rounds = [];
  for (let round = 0; round < RATE_ROUNDS; round++) {
    const bare = await rateOf(clients, RATE_MS, notModified("/probe/bare"));
    rounds.push({ bare, checks: await rateOf(clients, RATE_MS, notModified(`/v1/records?since=${head.revision}`)) });
  }
  agent.destroy();
  const share = median(rounds.map(({ bare, checks }) => checks / bare));
  const checks = median(rounds.map((round) => round.checks));
  verdict(
    share >= 0.5,
    `unchanged checks: ${figure(checks)} a second, ${figure(share)} of a bare round trip's rate; the target is 0.5`,
  );
  return checks;
}

export async function measureLoad({ worker, corpus, size, prompts, folder }) {
  const clients = [];
  const start = await worker.client.head();
  for (let n = 0; n < CLIENTS; n++) {
    const { token } = await worker.client.createToken({ name: `client-${n}`, role: "reader" });
    const api = new ApiClient({ url: worker.url, token });
    // A reader's catalog id is not an admin's.
    clients.push({ token, api, head: await api.head(), seen: new Map() });
  }
  const errors = [];
  const checksPerSecond = await measureRates(worker, clients, errors);

  async function poll(client) {
    const { head, changes } = await client.api.changesSince(client.head);
    for (const [name, { version }] of changes) client.seen.set(name, version);
    client.head = head;
  }
  async function decide({ token }, call) {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    const body = JSON.stringify({ task: prompts[call % prompts.length] });
    const status = await send(`${worker.url}/v1/decisions`, { method: "POST", headers }, body);
    if (status !== 200) errors.push(`a decision: ${status}`);
  }
  const acknowledged = new Map();
  async function publish(_, call) {
    const change = { first: 100 + (call % 3) * Math.floor(size / 4), count: PUBLISH_RECORDS, edition: 2 + call };
    const { changed, error } = await publishQuietly(
      worker.client,
      corpus.write(path.join(folder, `load-${call}`), change),
    );
    if (changed.length !== PUBLISH_RECORDS) errors.push(`a publish: ${error?.message}`);
    for (const { name, version } of changed) acknowledged.set(name, version);
  }
  const [rounds] = await Promise.all([
    rateOf(clients, MIXED_MS, (client, call) =>
      poll(client)
        .then(() => decide(client, call))
        .catch(({ message }) => errors.push(message)),
    ),
    rateOf([undefined], MIXED_MS, publish),
  ]);
  await Promise.all(clients.map(poll));
  const lost = clients.flatMap(({ seen }) => [...acknowledged].filter(([name, version]) => seen.get(name) !== version));
  const written = (await worker.client.head()).revision - start.revision;
  verdict(
    errors.length === 0 && lost.length === 0 && written > 0,
    `${CLIENTS} clients polled and decided ${figure(rounds)} times a second while ${written} versions were published: ` +
      `${errors.length} errors and ${lost.length} lost writes ${errors[0] ?? ""}`,
  );
  return checksPerSecond;
}
