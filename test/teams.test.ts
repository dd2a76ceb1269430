import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { mirror } from "../shim/manage/mirror/mirror.ts";
import { Filter } from "../shim/manage/publish/filter.ts";
import { surveyTree } from "../shim/manage/publish/survey.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { openTeam, startTeam } from "./support/team.ts";

let team;
let lead;
let member;
let rival;
let outsider;
beforeAll(async () => {
  team = await startTeam();
  lead = await team.as("pay-lead", "maintainer", { teams: ["payments"] });
  member = await team.as("pay-dev", "contributor", { teams: ["payments"] });
  rival = await team.as("web-lead", "maintainer", { teams: ["web"] });
  outsider = await team.as("other-dev", "contributor");
});
afterAll(() => team.stop());

const one = (name, body, description) => ({ [`${name}/SKILL.md`]: skill(name, description, body) });
const PAYMENTS = { owner: "payments" };
const PRIVATE = { owner: "payments", private: true };
const seenBy = async ({ client }, name) => (await client.changesSince()).changes.get(name);
const approve = async ({ client }, id) => (await client.decide({ ids: [id], verdict: "approve" })).reviews[0];
const queueOf = async ({ client }) => (await client.reviews()).reviews.map(({ name }) => name);
const codeOf = (call) =>
  call.then(
    () => "ok",
    ({ code }) => code,
  );

describe("a team's records", () => {
  test("its maintainers publish, roll back and revoke, and other teams' do not", async () => {
    expect((await lead.publish(one("refunds", "One."), PAYMENTS)).new).toMatchObject([{ ownership: PAYMENTS }]);
    expect((await lead.publish(one("refunds", "Two."))).changed).toMatchObject([{ version: 2 }]);
    for (const action of ["rollback", "revoke", "remove"])
      expect(await codeOf(rival.client[action]("refunds"))).toBe("forbidden");
    expect(await lead.client.rollback("refunds")).toMatchObject({ version: 3, restores: 1 });
    expect(await lead.client.revoke("refunds", { version: 2 })).toMatchObject({ versions: [2] });
    expect(await codeOf(lead.client.erase("refunds", { version: 2 }))).toBe("forbidden");
  });

  test("anyone else's change goes to their queue, even if it claims the record", async () => {
    await lead.publish(one("ledger", "One."), PAYMENTS);
    const [{ review, reviewers }] = (await rival.publish(one("ledger", "Mine."), { owner: "web" })).pending;
    expect(reviewers).toBe("payments");
    expect((await approve(rival, review)).error.code).toBe("forbidden");
    expect(await queueOf(member)).toEqual([]);
    expect((await lead.client.review(review)).warnings).toEqual([
      '"ledger" is owned by payments, and would be owned by web.',
    ]);
    expect(await codeOf(lead.client.withdraw(review))).toBe("forbidden");
    expect(await approve(lead, review)).toMatchObject({ version: 2 });
    expect(await seenBy(outsider, "ledger")).toMatchObject({ owner: "web" });
  });

  test("a record that no team owns is the admins'", async () => {
    await team.publish(one("common", "One."));
    expect((await lead.publish(one("common", "One."), PAYMENTS)).refused).toHaveLength(1);
    const [{ review }] = (await lead.publish(one("common", "Two."), PAYMENTS)).pending;
    expect((await approve(lead, review)).error.code).toBe("forbidden");
    expect((await lead.publish(one("unclaimed"))).pending).toHaveLength(1);
  });

  test("copying another team's files gives no power to revoke them", async () => {
    const nameless = (folder) => ({ [`${folder}/SKILL.md`]: "---\ndescription: Shared words.\n---\nThe same.\n" });
    await lead.publish(nameless("original"), PAYMENTS);
    await rival.publish(nameless("copy"), { owner: "web" });
    expect(await codeOf(rival.client.revoke("copy"))).toBe("forbidden");
    expect(await lead.client.revoke("original")).toMatchObject({ others: [{ name: "copy", version: null }] });
  });

  test("maintainers manage their own team's members, and only admins make teams", async () => {
    expect(await codeOf(rival.client.addMember("payments", "web-lead"))).toBe("forbidden");
    expect(await codeOf(rival.publish(one("typo"), { owner: "wbe" }))).toBe("not_found");
    expect((await outsider.client.team("payments")).members.map(({ name }) => name)).toEqual(["pay-lead"]);
    await rival.client.addMember("web", "other-dev", true);
    expect(await outsider.client.whoami()).toMatchObject({ role: "maintainer", maintains: ["web"] });
    await rival.client.removeMember("web", "other-dev");
    expect(await outsider.client.whoami()).toMatchObject({ role: "contributor", teams: [] });
    expect(await codeOf(team.client.deleteTeam("payments"))).toBe("conflict");
  });
});

describe("a private record", () => {
  const picks = async ({ token }, task) =>
    (await team.call("POST", "/v1/decisions", { token, body: { task, threshold: 0, limit: 50 } })).json.picks;

  test("reaches its team and admins, stays private when the flag is forgotten, and its digest opens nothing", async () => {
    await lead.publish(one("fraud", "One.", "Rules for chargeback scoring."), PRIVATE);
    await lead.publish(one("fraud", "Two.", "Rules for chargeback scoring."));
    const { snapshot, ...record } = await seenBy(member, "fraud");
    expect(record).toMatchObject({ ...PRIVATE, version: 2 });
    expect(await seenBy(team, "fraud")).toBeDefined();
    expect(await seenBy(rival, "fraud")).toBeUndefined();
    expect((await picks(member, "chargeback scoring"))[0].name).toBe("fraud");
    expect((await picks(rival, "chargeback scoring")).map(({ name }) => name)).not.toContain("fraud");
    expect(await codeOf(rival.client.download(snapshot))).toBe("not_found");
    const { revision: base } = await rival.client.head();
    const stolen = await rival.client.publish({ base, owner: "web", records: [{ name: "stolen", snapshot }] });
    expect(stolen.records[0].error.message).toContain("never uploaded");
    expect((await rival.publish(one("fraud"))).refused[0].message).toBe('The name "fraud" is taken. Choose another.');
  });

  test("a private submission stays so through a resubmission, and is for its team alone", async () => {
    await member.publish(one("audit-trail", "One."), PRIVATE);
    const [{ review, reviewers }] = (await member.publish(one("audit-trail", "Two."))).pending;
    expect(reviewers).toBe("payments");
    expect(await codeOf(rival.client.review(review))).toBe("not_found");
    await approve(lead, review);
    expect(await seenBy(member, "audit-trail")).toMatchObject(PRIVATE);
    expect(await codeOf(outsider.publish(one("planted"), PRIVATE))).toBe("forbidden");
  });

  test("a client starts again when it loses sight of one, and gets a delta when one is made public", async () => {
    await lead.publish(one("payouts", "One.", "Schedules for payouts."), PAYMENTS);
    const before = await outsider.client.changesSince();
    expect(
      (await lead.publish(one("payouts", "One.", "Schedules for payouts."), { private: true })).unchanged,
    ).toMatchObject([{ ownership: PRIVATE }]);
    const hidden = await outsider.client.changesSince(before.head);
    expect([hidden.isWhole, hidden.changes.has("payouts")]).toEqual([true, false]);
    await lead.client.setOwnership("payouts", { private: false });
    const shown = await outsider.client.changesSince(hidden.head);
    expect([shown.isWhole, [...shown.changes.keys()]]).toEqual([false, ["payouts"]]);

    await lead.client.addMember("payments", "other-dev");
    const joined = await outsider.client.changesSince(shown.head);
    expect(joined.changes.has("fraud")).toBe(true);
    await lead.client.removeMember("payments", "other-dev");
    const left = await outsider.client.changesSince(joined.head);
    expect([left.isWhole, left.changes.has("fraud")]).toEqual([true, false]);
  });

  test("it follows its owner in the stored index", async () => {
    const ranksFirst = async (who) => (await picks(who, "chargeback scoring"))[0].name === "fraud";
    // An erasure merges the index before it answers.
    async function merge(name) {
      await team.publish(one(name));
      await team.client.erase(name, { version: 1 });
    }
    await merge("first-merge");
    expect([await ranksFirst(member), await ranksFirst(rival)]).toEqual([true, false]);
    await lead.client.setOwnership("fraud", { owner: "web" });
    await merge("second-merge");
    expect([await ranksFirst(member), await ranksFirst(rival)]).toEqual([false, true]);
  });
});

describe("a private submission of a new name", () => {
  test("is rejected when another team takes the name, and does not go to that team unasked", async () => {
    const [{ review }] = (await member.publish(one("contested", "Ours."), PRIVATE)).pending;
    await rival.publish(one("contested", "Theirs."), { owner: "web" });
    expect(await member.client.review(review)).toMatchObject({
      state: "rejected",
      reason: expect.stringContaining("taken the name"),
    });
    for (const flags of [PRIVATE, {}]) {
      const { refused } = await member.publish(one("contested", "Ours again."), flags);
      expect(refused[0].message).toContain("cannot review what is private to payments");
    }
    expect(await queueOf(rival)).not.toContain("contested");
    const { pending } = await member.publish(one("contested", "For all."), { private: false });
    expect(pending).toMatchObject([{ reviewers: "web" }]);
  });

  test("stays private when it is sent again after a rejection", async () => {
    const [{ review }] = (await member.publish(one("second-try", "One."), PRIVATE)).pending;
    await lead.client.decide({ ids: [review], verdict: "reject" });
    await approve(lead, (await member.publish(one("second-try", "Two."))).pending[0].review);
    expect(await seenBy(member, "second-try")).toMatchObject(PRIVATE);
  });

  test("is handed over only within its team, and holds back nothing else of an author who has left that", async () => {
    const mover = await team.as("mover", "contributor", { teams: ["payments"] });
    await mover.publish(one("left-behind"), PRIVATE);
    await expect(team.client.offboard("mover", { to: "web-lead" })).rejects.toThrow("web-lead is not in");
    await lead.client.removeMember("payments", "mover");
    const { refused, pending } = await mover.publish({ ...one("left-behind", "Two."), ...one("unrelated") });
    expect([refused, pending]).toMatchObject([[{ name: "left-behind" }], [{ name: "unrelated" }]]);
  });
});

describe("a mirror", () => {
  const sync = (client, files, name, options) =>
    mirror(
      client,
      {
        subscription: { name, type: "source", location: name },
        async read() {
          const survey = await surveyTree(tree(files), { onProgress() {}, filter: new Filter() });
          const candidates = survey.candidates.map((one) => ({ ...one, origin: { ref: one.name, version: "1" } }));
          return { ...survey, candidates, current: [] };
        },
      },
      { onProgress() {}, confirm: () => true, ...options },
    );

  test("that is private hides its Router, what it adopts, and what it brings after an older backup is restored", async () => {
    const [folder, files] = [tree(), one("vault-keys")];
    await team.publish(one("vault-rota", "Public."));
    await sync(team.client, files, "vault");
    await backUp(team.client, folder, () => {});
    await sync(team.client, files, "vault", PRIVATE);
    await restore(team.client, folder, true, () => {});
    await sync(team.client, { ...files, ...one("vault-new"), ...one("vault-rota") }, "vault", { adopt: true });
    const namesFor = async ({ client }) =>
      [...(await client.changesSince()).changes.keys()].filter((name) => name.startsWith("vault")).sort();
    expect(await namesFor(member)).toEqual(["vault", "vault-keys", "vault-new", "vault-rota"]);
    expect(await namesFor(rival)).toEqual([]);
    expect((await rival.client.subscriptions()).subscriptions).toEqual([]);
  });

  test("takes no record from a team that does not own it", async () => {
    await sync(team.client, one("kit-first"), "kit", PAYMENTS);
    const submit = async ({ client }, name, flags) =>
      (await sync(client, one(name), "kit", flags)).pending.find((record) => record.name === name).review;
    const planted = await submit(rival, "kit-planted", { owner: "web" });
    expect((await approve(rival, planted)).error.message).toContain('add "kit-planted" to the mirror kit');
    expect(await approve(lead, await submit(member, "kit-second"))).toMatchObject({ version: 1 });
  });
});

describe("a maintainer", () => {
  test("who forgot the owner leaves nothing in the queue by publishing again", async () => {
    await lead.publish(one("forgot"));
    expect((await lead.publish(one("forgot"), PAYMENTS)).new).toHaveLength(1);
    expect(await queueOf(lead)).not.toContain("forgot");
  });

  test("cannot lift an admin's requirement by making the record private", async () => {
    await lead.publish(one("rulebook", "One."), PAYMENTS);
    await team.call("PUT", "/v1/records/rulebook/scope", { body: { requiredIn: ["acme/*"] } });
    expect(await codeOf(lead.client.setOwnership("rulebook", { private: true }))).toBe("forbidden");
    for (const body of ["One.", "Two."])
      expect((await lead.publish(one("rulebook", body), PRIVATE)).refused[0].message).toContain("only an admin");
    const [{ review }] = (await member.publish(one("rulebook", "Three."), PRIVATE)).pending;
    expect((await approve(lead, review)).error.code).toBe("forbidden");
    expect(await approve(team, review)).toMatchObject({ version: 2 });
  });

  test("gets no token that only seems to be a reader's", async () => {
    await expect(team.as("dashboard", "reader", { account: "pay-lead" })).rejects.toThrow("can publish there");
  });

  test("is told the name that they may have meant, if they can see it", async () => {
    await lead.publish(one("settlement"), PRIVATE);
    for (const action of ["rollback", "revoke"])
      await expect(lead.client[action]("setlement")).rejects.toThrow("Did you mean settlement?");
    await expect(rival.client.revoke("setlement")).rejects.toThrow("Find the name with");
    const { stdout, stderr } = await sluice(["pull", "setlement"], { home: tree(), cwd: tree(), env: lead.env });
    expect(stdout + stderr).toContain("Did you mean settlement?");
  });
});

describe("people", () => {
  test("an admin does not end their own token by offboarding whoever made it", async () => {
    const founder = await team.as("founder", "admin");
    const { token } = await founder.client.createToken({ name: "successor", role: "admin" });
    const offboard = (body) => team.call("POST", "/v1/accounts/founder/offboard", { token, body });
    expect((await offboard({})).json.error.message).toContain("made your token successor");
    expect((await offboard({ to: "successor" })).status).toBe(200);
  });

  test("a name that is used again is someone else", async () => {
    const first = await team.as("temp", "contributor", { teams: ["payments"] });
    const { id } = await first.client.whoami();
    await first.publish(one("left-behind"));
    await team.client.revokeToken("temp");
    const second = await team.as("temp", "contributor");
    expect(await second.client.whoami()).toMatchObject({ id: expect.not.stringMatching(id), teams: [] });
    expect(await queueOf(second)).toEqual([]);
  });

  test("offboarding shows everything, ends it, and hands over what is chosen", async () => {
    const leaver = await team.as("leaver", "admin");
    const laptop = await team.as("leaver-laptop", "contributor", { account: "leaver" });
    const job = (name) => leaver.client.createToken({ name, role: "reader", kind: "job" });
    const [kept, ended] = [await job("nightly"), await job("scratch")];
    await team.client.saveView("shared", { names: ["refunds"] });
    const link = await leaver.client.share("shared");
    const [{ review }] = (await laptop.publish(one("unfinished"))).pending;

    const args = ["offboard", "leaver", "--to", "pay-lead", "--end-token", "scratch", "--end-link", String(link.id)];
    const { code, stderr } = await sluice(args, { home: tree(), env: team.env });
    expect(code).toBe(0);
    expect(stderr).toMatch(/end +their token leaver-laptop.*hand over +the token nightly.*end +the token scratch/s);
    const statusOf = async ({ token }) => (await team.call("GET", "/v1/whoami", { token })).status;
    expect(await Promise.all([leaver, laptop, ended, kept].map(statusOf))).toEqual([401, 401, 401, 200]);
    expect((await team.call("GET", `${link.path}/.well-known/agent-skills/index.json`)).status).toBe(404);
    expect(await team.client.belongings("pay-lead")).toMatchObject({
      madeTokens: [{ name: "nightly" }],
      submissions: expect.arrayContaining([{ id: review, name: "unfinished" }]),
    });
  });

  test("an older backup neither reveals a record nor puts anyone back in a team", async () => {
    const folder = tree();
    await lead.publish(one("margins"), PAYMENTS);
    await backUp(team.client, folder, () => {});
    await lead.client.setOwnership("margins", { private: true });
    await lead.client.removeMember("payments", "pay-dev");
    await restore(team.client, folder, true, () => {});
    expect(await seenBy(member, "margins")).toBeUndefined();
    expect(await seenBy(lead, "margins")).toMatchObject(PRIVATE);
  });
});

test("with a second person required, nobody approves their own change or their own job's", async () => {
  const strict = await openTeam({ env: { SLUICE_SECOND_PERSON: "true" } });
  const [first, second] = [
    await strict.as("first", "admin"),
    await strict.as("second", "maintainer", { teams: ["web"] }),
  ];
  const job = await first.client.createToken({ name: "ci", role: "admin", kind: "job" });
  const [{ review }] = (await first.publish(one("deploy"), { owner: "web" })).pending;
  const verdict = (token, id) =>
    strict.call("POST", "/v1/verdicts", { token, body: { ids: [id], verdict: "approve" } });
  for (const { token } of [first, job])
    expect((await verdict(token, review)).json.reviews[0].error.message).toContain("second person");
  expect(await approve(second, review)).toMatchObject({ version: 1 });

  await strict.as("shared-reader", "reader");
  expect(await codeOf(second.client.addMember("web", "shared-reader", true))).toBe("forbidden");
  await second.client.addMember("web", "shared-reader", false);

  const body = { name: "made-by-ci", role: "contributor", kind: "job" };
  const inner = (await strict.call("POST", "/v1/tokens", { token: job.token, body })).json;
  const { json } = await sluice(["publish", tree(one("by-job")), "--json"], {
    home: tree(),
    env: { ...strict.env, SLUICE_TOKEN: inner.token },
  });
  expect((await approve(first, json().pending[0].review)).error.code).toBe("forbidden");
});
