// Times a `$name` prompt from process start, beside pi-context-broker and bare Pi, and times completion at two sizes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { Catalog } from "../../shim/catalog/catalog.ts";
import { complete } from "../../shim/catalog/complete.ts";
import { skill, writeTree } from "../../test/support/files.ts";
import { startHost } from "../../test/support/host.ts";
import { EXTENSION } from "../../test/support/host-setup.ts";
import { textOf } from "../../test/support/model-mock.ts";
import { dataFolder, readSkills } from "./data.ts";
import { figure, median, scratchFolder, timed, verdict } from "./measure.ts";

const ROUNDS = 15;
const FRAME_MS = 1000 / 60;

const skills = readSkills(dataFolder());
const scratch = scratchFolder();
const at = (name) => path.join(scratch, name);

async function measureFirstRequest() {
  execFileSync("npm", [
    "install",
    "--prefix",
    at("peer"),
    "--ignore-scripts",
    "--silent",
    "--omit=peer",
    "pi-context-broker@0.0.11",
  ]);
  const local = skills
    .slice(0, 1000)
    .map(({ description, body }, n) => [
      `s${n}/SKILL.md`,
      skill(`s${n}`, JSON.stringify(description), `Marker ${n}.\n${body.slice(0, 2000)}`),
    ]);
  writeTree(at("skills"), Object.fromEntries(local));
  const sides = { bare: [], broker: [at("peer/node_modules/pi-context-broker/src/index.ts")], sluice: [EXTENSION] };
  const times = { bare: [], broker: [], sluice: [] };

  // The first two rounds warm the caches.
  for (let round = -2; round < ROUNDS; round++) {
    for (const [side, extensions] of Object.entries(sides)) {
      const files = { "agent/context-broker/config.yml": `skillRoots: [${at("skills")}]` };
      const session = await startHost({ host: "pi", root: at(side), extensions, files });
      const { firstRequestMs, requests } = await session.step("$s500 do the job");
      await session.close();
      assert.equal(textOf(requests[0]).includes("Marker 500."), side !== "bare");
      if (round >= 0) times[side].push(session.run.startupMs + firstRequestMs);
    }
  }
  const [broker, ours] = ["broker", "sluice"].map((side) =>
    median(times[side].map((ms, round) => ms - times.bare[round])),
  );
  verdict(
    ours <= broker / 2,
    `start to first request: Sluice adds ${figure(ours)} ms to Pi's ${figure(median(times.bare))}, ` +
      `${figure(ours / broker)} of the ${figure(broker)} ms that pi-context-broker adds; the target is 0.5`,
  );
}

/** Every keystroke of some names, of words that only descriptions have, and of a word that nothing has. */
async function slowestKeystroke(size) {
  const grown = Array.from({ length: size }, (_, n) => {
    const { name, description } = skills[n % skills.length];
    return { kind: "skill", name: `${name}-${n}`, description };
  });
  const rows = JSON.parse(JSON.stringify(grown));
  const catalog = new Catalog([{ id: "team", namespace: "team", rows: () => rows, locate: ({ name }) => name }]);
  const words = [skills[7].name, skills[1500].name, "idempotent", "pull-request", "zzqxjv"];
  const times = [];
  for (const prefix of words.flatMap((word) =>
    Array.from({ length: word.length + 1 }, (_, n) => `$${word.slice(0, n)}`),
  )) {
    const tries = [];
    for (let n = 0; n < 7; n++) tries.push((await timed(() => complete(catalog, prefix))).ms);
    times.push(median(tries));
  }
  return { most: Math.max(...times), usual: median(times) };
}

await measureFirstRequest();
const [small, large] = [await slowestKeystroke(4000), await slowestKeystroke(40_000)];
verdict(
  large.usual <= 15 * small.usual,
  `completion among 40,000: ${figure(large.usual)} ms, ${figure(large.usual / small.usual)} times that among 4,000; the target is 15`,
);
verdict(
  large.most <= 3 * FRAME_MS,
  `its slowest keystroke: ${figure(large.most)} ms; the target is ${figure(3 * FRAME_MS)}, three frames`,
);
