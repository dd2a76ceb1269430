import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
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

describe("people", () => {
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

  const { json } = await sluice(["publish", tree(one("by-job")), "--json"], {
    home: tree(),
    env: { ...strict.env, SLUICE_TOKEN: job.token },
  });
  expect((await approve(first, json().pending[0].review)).error.code).toBe("forbidden");
});
