// What sessions of several shapes cost with ageing, against Pi without Sluice, from the requests that real Pi sends.
import assert from "node:assert/strict";
import path from "node:path";
import { startHost } from "../../test/support/host.ts";
import { textOf } from "../../test/support/model-mock.ts";
import { scratchFolder, verdict } from "./measure.ts";

const PRICE = { cached: 0.1, written: 1.25 };
/** No shape may cost more than this, wherever it ends once a batch has been paid for. */
const WORST = 1.15;

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const rounds = (count, bytes) => times(count, () => [bytes]);
/** From 200 bytes to 20 KB, evenly on a log scale, in no regular order. */
const mixed = (n) => Math.round(200 * 100 ** ((n * 0.618034) % 1));

/** Each prompt is a list of rounds, and each round the sizes of its results. */
const SHAPES = [
  { name: "120 results of 6 KB over 20 prompts", target: 0.7, prompts: times(20, () => rounds(6, 6000)) },
  { name: "The same, each prompt's 6 in one round", target: 0.7, prompts: times(20, () => [times(6, () => 6000)]) },
  { name: "The same, in one prompt", prompts: [rounds(120, 6000)] },
  { name: "The same, fetching one back at each prompt", fetches: 1, prompts: times(20, () => rounds(6, 6000)) },
  { name: "The same, fetching six back at each prompt", fetches: 6, prompts: times(20, () => rounds(6, 6000)) },
  { name: "150 of 0.2 to 20 KB", prompts: times(25, (p) => times(6, (n) => [mixed(p * 6 + n)])) },
  { name: "40 of 20 KB over 10 prompts", prompts: times(10, () => rounds(4, 20_000)) },
  { name: "200 of 400 bytes", prompts: times(20, () => rounds(10, 400)) },
  { name: "24 of 6 KB over 4 prompts", prompts: times(4, () => rounds(6, 6000)) },
  { name: "60 of 6 KB among 30 prompts and answers of 8 KB", talk: 8000, prompts: times(30, () => rounds(2, 6000)) },
  { name: "60 of 6 KB after a paste of 300 KB", paste: 300_000, prompts: times(10, () => rounds(6, 6000)) },
];

const scratch = scratchFolder();
const filler = (id, bytes) =>
  times(Math.ceil(bytes / 90), (n) => `${id} line ${n}: ${"the job went on as it should, ".repeat(3)}\n`)
    .join("")
    .slice(0, bytes);

async function requestsOf({ prompts, talk = 10, paste = 0, fetches = 0 }, root, isAged) {
  const files = isAged ? { "home/.sluice/config.yml": "sidecar:\n  ageOut: true\n" } : {};
  let count = 0;
  const callOf = (bytes) => {
    const name = `out-${++count}.txt`;
    files[`project/${name}`] = filler(name, bytes);
    return { tool: "bash", args: { command: `cat ${name}` } };
  };
  const plans = prompts.map((prompt) => prompt.map((round) => ({ tools: round.map(callOf) })));
  let replies, toFetch;
  const fetched = new Set();
  function script(body) {
    const pointed = [...textOf(body).matchAll(/Stored as (ctx_\w+)/g)].map(([, id]) => id);
    const source_id = toFetch-- > 0 && pointed.find((id) => !fetched.has(id));
    if (!source_id) return replies.shift() ?? filler("answer", talk);
    fetched.add(source_id);
    return { tool: "context_get", args: { source_id, chunk_id: 1, after: 3 } };
  }
  const session = await startHost({ host: "pi", root, files, script, ...(!isAged && { extensions: [] }) });
  try {
    for (const [at, plan] of plans.entries()) {
      [replies, toFetch] = [[...plan], fetches];
      await session.step(filler(`prompt ${at}`, talk + (at === 0 ? paste : 0)));
    }
  } finally {
    await session.close();
  }
  const { requests } = session.run;
  assert.equal(requests.at(-1).messages.filter(({ role }) => role === "tool").length, count + fetched.size);
  return requests;
}

/**
 * The cost so far after each request, for a provider that caches any prefix of messages, and for one that caches only
 * the system prompt and whole requests.
 */
function costsOf(requests) {
  const sum = (parts) => parts.reduce((total, { length }) => total + length, 0);
  const totals = { prefix: 0, whole: 0, batches: 0 };
  let last = [];
  return requests.map(({ tools, messages }) => {
    const parts = [tools, ...messages].map((part) => JSON.stringify(part));
    const differs = last.findIndex((part, at) => part !== parts[at]);
    const cost = (shared) => PRICE.cached * sum(parts.slice(0, shared)) + PRICE.written * sum(parts.slice(shared));
    totals.prefix += cost(differs < 0 ? last.length : differs);
    totals.whole += cost(differs < 0 ? last.length : Math.min(differs, 2));
    totals.batches += Number(differs >= 0);
    last = parts;
    return { ...totals };
  });
}

for (const [at, shape] of SHAPES.entries()) {
  const run = async (isAged) => costsOf(await requestsOf(shape, path.join(scratch, `${at}-${isAged}`), isAged));
  const [plain, aged] = [await run(false), await run(true)];
  assert.equal(plain.at(-1).batches, 0);
  const [prefix, whole] = ["prefix", "whole"].map((cache) => aged.at(-1)[cache] / plain.at(-1)[cache]);
  // Fetching adds requests, and the two sessions are then no longer in step.
  const endings = shape.fetches ? [] : aged.flatMap((costs, n) => (costs.batches ? costs.whole / plain[n].whole : []));
  const worst = Math.max(whole, ...endings);
  verdict(
    prefix <= (shape.target ?? WORST) && worst <= WORST,
    `${shape.name}: ${prefix.toFixed(2)} (target ${shape.target ?? WORST}); caching whole requests ${whole.toFixed(2)}` +
      `${endings.length > 0 ? `, or ${worst.toFixed(2)} had it ended at the worst time` : ""}; ${aged.at(-1).batches} of ${aged.length} requests broke the cache`,
  );
}
