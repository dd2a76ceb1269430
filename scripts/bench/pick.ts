// Times a whole pick, from the catalog to the offers, in this checkout and another, a few prompts at a time in turn.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { nameOf, parseEntry } from "../../shared/records/entry.ts";
import { ROOT } from "../../test/support/files.ts";
import { ownRequests, queriesIn, situationsOf } from "../selection/cases.ts";
import { dataFolder, otherCheckout, readRows } from "./data.ts";
import { figure, scratchFolder, verdict } from "./measure.ts";

const TRIAL = new URL("pick-trial.ts", import.meta.url);
const BATCH = 16;

const data = dataFolder();
const checkouts = [otherCheckout(), ROOT];
const scratch = scratchFolder();

const entries = readRows(data, "skills").map(({ id, text }) => {
  const entry = parseEntry(Buffer.from(text));
  const { description, body, examples, whenToUse, traits } = entry;
  return { name: nameOf(entry, id), description, body, examples, whenToUse, paths: traits.paths };
});
const situations = [...readRows(data, "conversations"), ...readRows(data, "everyday")].flatMap(situationsOf);
const phases = {
  first: situations.slice(0, 1),
  warmUp: [...queriesIn(data), ...ownRequests("held-out")].flatMap(situationsOf),
  unseen: situations.slice(1),
};

async function store(checkout, folder, input) {
  const [code] = await once(fork(TRIAL, [checkout, folder, input]), "exit");
  assert.equal(code, 0, `${checkout} could not store the catalog`);
  return [checkout, folder];
}

async function answerOf(child) {
  const [answer] = await Promise.race([once(child, "message"), child.failure]);
  return answer;
}

/** For each side, a checkout and its stored catalog: the milliseconds for a pick in each of the phases. */
async function timePicks(sides) {
  const children = [];
  for (const side of sides) {
    const child = fork(TRIAL, side, { serialization: "advanced" });
    child.failure = once(child, "exit").then(([code]) => assert.equal(code, 0, `The picks of ${side[0]} failed`));
    await answerOf(child);
    children.push(child);
  }
  const results = children.map(() => ({}));
  for (const [phase, situations] of Object.entries(phases)) {
    for (let at = 0; at < situations.length; at += BATCH) {
      for (const [side, child] of children.entries()) {
        child.send(situations.slice(at, at + BATCH));
        const { ms, offers } = await answerOf(child);
        results[side][phase] = (results[side][phase] ?? 0) + ms / situations.length;
        results[side].offers = (results[side].offers ?? 0) + offers;
      }
    }
  }
  for (const child of children) child.disconnect();
  return results;
}

for (const size of [undefined, 40_000]) {
  const input = path.join(scratch, "skills.json");
  fs.writeFileSync(input, JSON.stringify({ entries, size }));
  const sides = await Promise.all(checkouts.map((one, n) => store(one, path.join(scratch, `${size}-${n}`), input)));
  const [theirs, ours] = await timePicks(sides);
  assert.ok(theirs.offers > 0 && ours.offers > 0, "A checkout offered nothing");
  const compared = (phase) =>
    `${figure(ours[phase])} ms, ${figure(ours[phase] / theirs[phase])} times the other's ${figure(theirs[phase])}`;
  verdict(
    ours.unseen <= 3 * theirs.unseen,
    `a pick among ${figure(size ?? entries.length)} skills takes ${compared("unseen")}; the target is 3`,
  );
  console.log(`       the first of a process takes ${compared("first")}`);
}
