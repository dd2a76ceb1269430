// Plays labelled conversations through real Pi, beside selection by words alone.
import { createRequire } from "node:module";
import path from "node:path";
import pMap from "p-map";
import { rank } from "../../shared/ranking/rank.ts";
import { cutAt, DEFAULT_THRESHOLD } from "../../shared/selection/judge.ts";
import { offerQuestion } from "../../shared/selection/offers.ts";
import { DEFAULT_LIMIT } from "../../shared/selection/select.ts";
import { bundleWorker, startWorker } from "../../shim/cli/serve/local-worker.ts";
import { sluice } from "../../test/support/cli.ts";
import { writeTree } from "../../test/support/files.ts";
import { startHost } from "../../test/support/host.ts";
import { textOf } from "../../test/support/model-mock.ts";
import { inSmallCatalogs, ownRequests, poolOf, scoreOf } from "../selection/cases.ts";
import { replay } from "../selection/replay.ts";
import { standInFor } from "../selection/stand-in.ts";
import { dataFolder, readRows, readSkills } from "./data.ts";
import { figure, scratchFolder, verdict } from "./measure.ts";

const TARGETS = {
  conversations: { chars: 3500, wrong: 5, met: 80, inFull: 58 },
  everyday: { chars: 7500, wrong: 6, met: 75, inFull: 50 },
};
const TEAM_SIZE = 150;

const data = dataFolder();
const scratch = scratchFolder();
const skills = readSkills(data);
const whole = poolOf(skills);
const sets = {
  conversations: readRows(data, "conversations"),
  everyday: readRows(data, "everyday"),
  "held-out requests": ownRequests("held-out"),
};

const bySelector = (situation, pool, told) => offerQuestion(situation, pool, told, { hasModel: false });
const byWords = ({ prompt }, { shelves }, { inFull }) => ({
  task: prompt,
  rank: (limit) => rank(shelves, prompt, limit),
  judge: cutAt({ threshold: DEFAULT_THRESHOLD }),
  limit: DEFAULT_LIMIT,
  known: { size: inFull.size, has: ({ name }) => inFull.has(name) },
});

/** One Pi for a conversation. Its model reads the files that each turn touched. */
async function throughPi(conversation, home, env, idOf) {
  const root = path.join(scratch, `pi-${conversation.id}`);
  const files = Object.fromEntries([...standInFor(conversation)].map(([name, text]) => [`project/${name}`, text]));
  let unread = [];
  const script = () => ({
    text: "ok",
    tools: unread.splice(0).map((file) => ({ tool: "read", args: { path: file } })),
  });
  const session = await startHost({ host: "pi", root, files, script, env: { ...env, SLUICE_HOME: home } });
  const turns = [];
  let seen = 0;
  for (const { prompt, touched = [] } of conversation.turns) {
    unread = touched.slice(0, 20);
    // A slash would make it a command.
    const { requests } = await session.step(prompt.replace(/^\//, " /"));
    const messages = requests.at(-1)?.messages.slice(1) ?? [];
    const lists = messages.flatMap(
      (message) => textOf(message).match(/<sluice-skills>[\s\S]*?<\/sluice-skills>/g) ?? [],
    );
    const added = lists.slice(seen).join("");
    seen = Math.max(seen, lists.length);
    turns.push({
      full: [...added.matchAll(/<skill name="([^"]+)"/g)].map(([, name]) => idOf.get(name)),
      named: [...added.matchAll(/<also>(.*?)<\/also>/g)].flatMap(([, names]) =>
        names.split(", ").map((name) => idOf.get(name)),
      ),
      chars: added.length,
    });
  }
  await session.close();
  return turns;
}

function judge(name, score, { chars = Infinity, wrong = Infinity, met, inFull }) {
  const isMet = score.chars <= chars && score.wrong <= wrong && score.met >= met && score.inFull >= inFull;
  verdict(
    isMet,
    `${name}: ${figure(score.chars)} characters and ${score.wrong} wrong offers in 10 prompts; ${score.met}% of needs met, ${score.inFull}% in full`,
  );
}

async function measureOffers() {
  const require = createRequire(import.meta.url);
  const options = { port: 0, data: path.join(scratch, "data"), adminToken: "bench" };
  const worker = await startWorker(require, await bundleWorker(require), options);
  const rows = {};
  try {
    const env = { SLUICE_URL: worker.url, SLUICE_TOKEN: "bench" };
    const [folder, home] = [path.join(scratch, "skills"), path.join(scratch, "home", ".sluice")];
    writeTree(folder, Object.fromEntries(readRows(data, "skills").map(({ id, text }) => [`${id}/SKILL.md`, text])));
    const { new: landed } = (await sluice(["publish", folder, "--json"], { home: scratch, env })).json();
    const idOf = new Map(landed.map(({ name, path: file }) => [name, path.basename(path.dirname(file))]));
    await sluice(["refresh"], { home: scratch, env: { ...env, SLUICE_HOME: home } });
    for (const name of Object.keys(TARGETS)) {
      const offered = await pMap(sets[name], (one) => throughPi(one, home, env, idOf), { concurrency: 2 });
      rows[name] = scoreOf(sets[name], offered);
    }
  } finally {
    await worker.stop();
  }
  return rows;
}

function measureInProcess() {
  const rows = {};
  for (const [name, conversations] of Object.entries(sets)) {
    const catalogs = {
      [name]: conversations.map((conversation) => ({ conversation, pool: whole })),
      [`${name}, ${TEAM_SIZE} skills`]: inSmallCatalogs(skills, conversations, TEAM_SIZE, "bench"),
    };
    for (const [label, trials] of Object.entries(catalogs)) {
      const scoreBy = (ask, isBrief) =>
        scoreOf(
          trials.map(({ conversation }) => conversation),
          trials.map(({ conversation, pool }) => replay(conversation, pool, ask, isBrief)),
        );
      rows[`${label}: words alone`] = scoreBy(byWords, false);
      rows[label] = scoreBy(bySelector, true);
    }
  }
  return rows;
}

const inProcess = measureInProcess();
console.table(inProcess);
const { met, inFull } = TARGETS.everyday;
judge("held-out requests", inProcess["held-out requests"], TARGETS.everyday);
judge(`held-out requests, ${TEAM_SIZE} skills`, inProcess[`held-out requests, ${TEAM_SIZE} skills`], { met, inFull });
for (const [name, score] of Object.entries(await measureOffers())) judge(`${name}, through Pi`, score, TARGETS[name]);
