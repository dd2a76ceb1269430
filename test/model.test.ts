// Random sequences of changes on the real Worker, beside a model. MODEL_RUNS and MODEL_SEED search further.
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { SluiceError } from "../shared/errors.ts";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { archiveOf } from "./support/archives.ts";
import { CatalogModel } from "./support/catalog-model.ts";
import { tree } from "./support/scratch.ts";
import { openTeam } from "./support/team.ts";

const CONTENTS = 6;
const RUNS = Number(process.env.MODEL_RUNS ?? 4);
const SEED = Number(process.env.MODEL_SEED ?? 1);
const MIRROR = { name: "upstream", type: "git", location: "https://git.example/upstream.git" };
const WEIGHTS = {
  publish: 7,
  submit: 2,
  approve: 2,
  mirror: 2,
  rollback: 4,
  revoke: 3,
  unrevoke: 3,
  remove: 1,
  erase: 1,
  sync: 2,
  backup: 1,
  restore: 1,
};

const step = fc.record({
  kind: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array(weight).fill(kind))),
  name: fc.constantFrom("a", "a", "b"),
  pick: fc.nat(59),
  isWhole: fc.constantFrom(false, false, true),
});

const quietly = () => {};

/** Nothing if the Worker refuses. */
const unlessRefused = (request) =>
  request.catch((error) => {
    if (!(error instanceof SluiceError) || !["conflict", "not_found", "revoked"].includes(error.code)) throw error;
  });

/** One sequence, with names and content of its own, so that what earlier ones revoked is not in its way. */
async function play({ client, call }, author, seen, steps, run) {
  const model = new CatalogModel();
  const names = ["a", "b"].map((name) => `${name}${run}`);
  const archives = await Promise.all(
    Array.from({ length: CONTENTS }, (_, at) => archiveOf({ "SKILL.md": `Text ${at} of run ${run}.` })),
  );
  const contents = archives.map(({ snapshot }) => snapshot);
  const machine = { changes: new Map() };
  const backups = [];

  function expectOneMeaning(id, meaning) {
    if (!seen.has(id)) seen.set(id, meaning);
    expect(meaning, id).toEqual(seen.get(id));
  }

  async function twice(request, again = request) {
    const result = await unlessRefused(request());
    const { mark } = await client.backupPage("views");
    await unlessRefused(again(result));
    expect((await client.backupPage("views")).mark, "a repeated request").toBe(mark);
    return result;
  }

  async function send(sender, name, archive, terms) {
    await sender.upload([archive]);
    const records = [{ name, snapshot: archive.snapshot }];
    const publish = async () => sender.publish({ base: (await client.head()).revision, records, ...terms });
    return (await twice(publish)).records[0];
  }

  async function govern(action, name, version) {
    const preview = await unlessRefused(client.preview({ action, name, version }));
    const request = (to) => client[action](name, { version, to });
    // Without a version, a rollback is meant to go further back each time.
    const outcome = await twice(
      () => request(version),
      (first) => request(version ?? first?.restores),
    );
    model[action](name, version);
    expect(outcome).toEqual(preview);
    for (const one of outcome ? [outcome, ...outcome.others] : [])
      expect(one.version).toBe(model.live(one.name)?.version ?? null);
  }

  function expectModel({ changes, policy }) {
    for (const name of names) {
      const [found, live] = [changes.get(name), model.live(name)];
      expect([found?.version, found?.snapshot], name).toEqual([live?.version, live?.content]);
    }
    const told = policy.revocations.filter(({ name }) => names.includes(name));
    expect(new Map(told.map(({ name, version, snapshot }) => [`${name}@${version}`, snapshot]))).toEqual(
      new Map([...model.issued].filter(([, content]) => model.isWithdrawn(content))),
    );
    expect(policy.unrevoked.filter((content) => model.isWithdrawn(content))).toEqual([]);
  }

  const moves = {
    async publish({ name, archive }) {
      await send(client, name, archive, { force: true });
      model.publish(name, archive.snapshot);
    },
    async submit({ name, archive }) {
      const { review } = await send(author.client, name, archive, { force: true });
      if (review) expectOneMeaning(`review ${review}`, [name, archive.snapshot]);
    },
    async approve({ pick }) {
      const { reviews } = await client.reviews();
      const review = reviews[pick % reviews.length];
      if (!review) return;
      expectOneMeaning(`review ${review.id}`, [review.name, review.snapshot]);
      await twice(() => client.decide({ ids: [review.id], verdict: "approve", force: true }));
      model.publish(review.name, review.snapshot);
    },
    // A mirror may be refused for more reasons than the model knows, and may never undo a removal.
    async mirror({ name, archive }) {
      const { status } = await send(client, name, archive, { subscription: MIRROR, adopt: !model.removed.has(name) });
      if (status !== "refused" && !model.removed.has(name)) model.publish(name, archive.snapshot);
    },
    rollback: ({ name, version, isWhole }) => govern("rollback", name, isWhole ? undefined : version),
    revoke: ({ name, version, isWhole, pick }) => govern("revoke", name, isWhole && pick % 2 ? undefined : version),
    unrevoke({ name, version, isWhole, pick }) {
      const [held, number] = [...model.revoked][pick % model.revoked.size]?.split("@") ?? [name, version];
      return govern("unrevoke", held, isWhole ? undefined : number && Number(number));
    },
    remove: ({ name }) => govern("remove", name),
    erase: ({ name, version }) => govern("erase", name, version),
    async sync() {
      const { head, changes, policy = machine.policy, isWhole } = await client.changesSince(machine.head);
      Object.assign(machine, { head, policy, changes: new Map([...(isWhole ? [] : machine.changes), ...changes]) });
      expectModel(machine);
    },
    async backup() {
      backups.push({ folder: tree(), state: model.backUp() });
      await backUp(client, backups.at(-1).folder, quietly);
    },
    async restore({ pick }) {
      if (backups.length === 0) return moves.backup();
      const { folder, state } = backups[pick % backups.length];
      await restore(client, folder, true, quietly);
      model.restore(state);
    },
  };

  for (const { kind, pick, isWhole, ...chosen } of steps) {
    const name = chosen.name + run;
    const version = 1 + (pick % (model.contentsOf(name).length || 1));
    await moves[kind]({ name, version, pick, isWhole, archive: archives[pick % CONTENTS] });
    expectModel(await client.changesSince());
    const downloads = await Promise.all(contents.map((id) => call("GET", `/v1/snapshots/${id}`)));
    expect(downloads.map(({ status }) => status === 200)).toEqual(contents.map((id) => model.serves(id)));
  }
  for (const entry of (await client.audit({ limit: 1000 })).entries) expectOneMeaning(`audit ${entry.id}`, entry);
}

test("withdrawn content is never served, a repeated request changes nothing, and no id is used twice", {
  timeout: Math.max(RUNS, 6) * 30_000,
}, async () => {
  const team = await openTeam();
  const author = await team.as("author", "contributor");
  const [empty, seen] = [tree(), new Map()];
  await backUp(team.client, empty, quietly);
  let run = 0;
  const sequences = fc.noBias(fc.array(step, { minLength: 30, maxLength: 40 }));
  const holds = async (steps) => {
    await restore(team.client, empty, true, quietly);
    await play(team, author, seen, steps, run++);
  };
  await fc.assert(fc.asyncProperty(sequences, holds), { numRuns: RUNS, seed: SEED, endOnFailure: true });
});
