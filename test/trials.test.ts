import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { tree } from "./support/scratch.ts";
import { ageChecks, filesWith } from "./support/shim.ts";
import { openTeam, startTeam } from "./support/team.ts";

let team;
let lead;
let author;
let tester;
let other;
beforeAll(async () => {
  team = await startTeam();
  lead = await team.as("lead", "maintainer", { teams: ["payments"] });
  author = await team.as("author", "contributor", { teams: ["payments"] });
  tester = await team.as("tester", "reader", { teams: ["web"] });
  other = await team.as("other", "contributor");
});
afterAll(() => team.stop());

const one = (name, body, description) => ({ [`${name}/SKILL.md`]: skill(name, description, body) });
const PAYMENTS = { owner: "payments" };
const WEB = { teams: ["web"] };
const seenBy = async ({ client }, name) => (await client.changesSince()).changes.get(name);
const versionOf = async (who, name) => (await seenBy(who, name))?.version;
const get = ({ token }, path) => team.call("GET", `/v1${path}`, { token });
const post = ({ token }, path, body, headers) => team.call("POST", `/v1${path}`, { token, body, headers });
const verdict = async (id, verdict, more) => (await lead.client.decide({ ids: [id], verdict, ...more })).reviews[0];
const codeOf = (call) =>
  call.then(
    () => "ok",
    ({ code }) => code,
  );
const count = (who, id, counts) =>
  post(who, "/usage", { id, counts: [{ offered: 0, loaded: 0, named: 0, ...counts }] });

/** Version 1 is live, and the author's version 2 is on trial for the web team. Gives the review's id. */
async function onTrial(name, [before, after] = []) {
  await lead.publish(one(name, "The old way.", before), PAYMENTS);
  const [{ review }] = (await author.publish(one(name, "The new way.", after))).pending;
  await lead.client.startTrial(review, WEB);
  return review;
}

test("an author tries their own submission, and can give it to nobody else", async () => {
  const [{ review }] = (await author.publish(one("draft"), PAYMENTS)).pending;
  expect(await seenBy(author, "draft")).toBeUndefined();
  const before = await lead.client.head();
  expect(await codeOf(author.client.startTrial(review, WEB))).toBe("forbidden");
  expect(await codeOf(other.client.startTrial(review))).toBe("not_found");
  expect((await author.client.startTrial(review)).trial).toMatchObject({ version: 1, people: ["author"] });
  expect(await seenBy(author, "draft")).toMatchObject({ version: 1, owner: "payments", trial: { review } });
  expect(await lead.client.changesSince(before)).toMatchObject({ isWhole: false, changes: new Map() });
  await count(author, "draft", { name: "draft", version: 1, loaded: 1 });
  expect((await other.client.usage()).versions).toEqual([]);

  expect((await lead.client.startTrial(review, WEB)).trial).toMatchObject({ ...WEB, people: ["author"] });
  expect((await author.client.startTrial(review)).trial).toMatchObject(WEB);
  expect((await author.publish(one("unasked"), { trial: WEB })).refused).toHaveLength(1);
  expect((await author.client.reviews({ name: "unasked" })).reviews).toEqual([]);
});

test("for its testers it stands in for the live version everywhere, and for nobody else", async () => {
  await onTrial("refunds", ["Refund a wombat payment.", "Refund a quokka payment."]);
  const { snapshot } = await seenBy(tester, "refunds");
  const mcp = async (who, name, args) => {
    const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
    return String((await post(who, "/mcp", body, { Accept: "application/json, text/event-stream" })).bytes);
  };
  const answers = async (who) => ({
    version: (await get(who, "/records/refunds")).json.version,
    history: (await who.client.versions("refunds")).versions.map(({ version }) => version),
    pin: (await get(who, "/records/refunds/versions/2")).status,
    download: (await get(who, `/snapshots/${snapshot}`)).status,
    picked: (await post(who, "/decisions", { task: "refund a quokka payment" })).json.picks[0].why.includes("quokka"),
    found: (await mcp(who, "skill_search", { query: "refund" })).match(/wombat|quokka/g),
    read: (await mcp(who, "skill_read", { name: "refunds" })).match(/The (old|new) way/)[1],
  });
  const live = { version: 1, history: [1], pin: 404, download: 404, picked: false, found: ["wombat"], read: "old" };
  const tried = { version: 2, history: [2, 1], pin: 200, download: 200, picked: true, found: ["quokka"], read: "new" };
  expect(await answers(tester)).toEqual(tried);
  for (const who of [other, lead, author]) expect(await answers(who)).toEqual(live);
  expect((await get(other, "/records/refunds/versions/2")).json.error.message).toContain("has no version 2");

  const names = [];
  for (let page = { revision: 0, more: true }; page.more; names.push(...page.records.map(({ name }) => name)))
    page = (await get(tester, `/records?limit=1&since=${page.revision}`)).json;
  expect(names).toEqual(["draft", "refunds"]);
});

test("a maintainer who is a tester links to the live version, compares the two, and promotes it under its number", async () => {
  const review = await onTrial("ledger");
  await lead.client.startTrial(review);
  const { trial, liveVersion, nextVersion, changes } = await lead.client.review(review);
  expect([trial.people, liveVersion, nextVersion, changes.length]).toEqual([["lead"], 1, 2, 1]);

  await team.client.startTrial(review);
  await team.client.saveView("books", { names: ["ledger"], tags: [], isDefault: false });
  const { path } = await team.client.share("books");
  const index = await (await fetch(`${team.url}${path}/.well-known/agent-skills/index.json`)).json();
  expect(index.skills[0].url).toContain((await seenBy(other, "ledger")).snapshot);

  await count(tester, "a", { name: "ledger", version: 2, offered: 10, loaded: 6 });
  await count(other, "b", { name: "ledger", version: 1, offered: 40, loaded: 8 });
  await count(other, "c", { name: "ledger", version: 2, named: 99 });
  expect((await author.client.review(review)).comparison).toMatchObject({
    trial: { version: 2, accounts: 2, offered: 10, loaded: 6, named: 0 },
    live: { version: 1, accounts: 2, offered: 40, loaded: 8 },
  });

  expect(await verdict(review, "approve")).toMatchObject({ version: 2 });
  for (const who of [tester, other]) expect(await seenBy(who, "ledger")).not.toHaveProperty("trial");
  expect(await versionOf(other, "ledger")).toBe(2);
  const { entries } = await team.client.audit({ target: "ledger" });
  expect(entries.filter(({ action }) => action.endsWith("-trial")).map(({ detail }) => detail)).toEqual([
    `version 2; review ${review}; promoted`,
    expect.stringContaining("admin-secret"),
    `version 2; review ${review}; for lead, team web`,
    `version 2; review ${review}; for team web`,
  ]);
});

test("in the console, a maintainer starts a trial, has it in the playground, and withdraws it", async () => {
  const [{ review }] = (await author.publish(one("invoices", "Bill.", "Invoice a numbat."), PAYMENTS)).pending;
  const send = (path, fields, cookie = "") =>
    fetch(`${team.url}/console${path}`, {
      method: "POST",
      body: new URLSearchParams(fields),
      headers: { Origin: team.url, Cookie: cookie },
      redirect: "manual",
    });
  const cookie = (await send("/sign-in", { token: lead.token })).headers.get("Set-Cookie").split(";")[0];
  const played = async () => (await send("/playground", { task: "invoice a numbat" }, cookie)).text();

  const refused = await (await send(`/reviews/${review}/trial`, { teams: "wbe" }, cookie)).text();
  expect(refused).toMatch(/There is no team.*value="wbe"/s);
  await send(`/reviews/${review}/trial`, { teams: "web", people: "lead" }, cookie);
  expect(await versionOf(tester, "invoices")).toBe(1);
  expect(await played()).toContain("/records/invoices");
  await send(`/reviews/${review}/trial/withdraw`, {}, cookie);
  expect(await played()).not.toContain("/records/invoices");
});

test("a maintainer's own trial is promoted by publishing it", async () => {
  const [{ review, trial }] = (await lead.publish(one("payouts"), { ...PAYMENTS, trial: WEB })).pending;
  expect([trial.version, await versionOf(tester, "payouts"), await versionOf(other, "payouts")]).toEqual([
    1,
    1,
    undefined,
  ]);
  expect((await lead.publish(one("payouts"))).new).toMatchObject([{ version: 1, ownership: PAYMENTS }]);
  expect((await lead.client.review(review)).state).toBe("approved");
});

describe("it ends", () => {
  test.each([
    ["withdrawn", (id) => lead.client.stopTrial(id), 1],
    ["rejected", (id) => verdict(id, "reject"), 1],
    ["taken-back", (id) => author.client.withdraw(id), 1],
    ["superseded", (_, name) => author.publish(one(name, "A third way.")), 1],
    ["overtaken", (_, name) => lead.publish(one(name, "A fix.")), 3],
    ["revoked", (_, name) => lead.client.revoke(name, { version: 2 }), 1],
    ["banned", (_, name) => lead.client.revoke(name), undefined],
    ["erased", (id) => team.client.eraseReview(id), 1],
    ["removed", (_, name) => lead.client.remove(name), undefined],
  ])("when %s", async (name, end, version) => {
    const review = await onTrial(name);
    const { head, changes } = await tester.client.changesSince();
    await end(review, name);
    const delta = await tester.client.changesSince(head);
    expect([delta.isWhole, delta.changes.get(name)?.version]).toEqual([true, version]);
    expect((await get(tester, `/snapshots/${changes.get(name).snapshot}`)).status).toBeGreaterThan(400);
    expect((await lead.client.review(review)).trial.endedAt).not.toBeNull();
    const isRevoked = delta.policy.revocations.some((one) => one.name === name && one.version === 2);
    expect(isRevoked).toBe(["revoked", "banned", "erased"].includes(name));
  });

  test("when rolled back, and then goes live under a later number", async () => {
    await lead.publish(one("tax", "The first way."), PAYMENTS);
    const review = await onTrial("tax");
    await lead.client.rollback("tax");
    expect(await versionOf(tester, "tax")).toBe(4);
    expect((await author.client.review(review)).changes).toHaveLength(1);
    expect(await verdict(review, "approve", { force: true })).toMatchObject({ version: 5 });
  });

  test("when its author or its last tester leaves, and their successors inherit nothing", async () => {
    const leaver = await team.as("leaver", "contributor", { teams: ["pilots"] });
    const [{ review }] = (await leaver.publish(one("theirs"), PAYMENTS)).pending;
    await lead.client.startTrial(review, WEB);
    await lead.publish(one("for-them"), { ...PAYMENTS, trial: { people: ["leaver"] } });
    await lead.publish(one("for-pilots"), { ...PAYMENTS, trial: { teams: ["pilots"] } });
    await team.client.offboard("leaver");
    await team.client.deleteTeam("pilots");
    expect(await seenBy(tester, "theirs")).toBeUndefined();
    expect(await seenBy(await team.as("leaver", "reader", { teams: ["pilots"] }), "for-pilots")).toBeUndefined();
    expect((await lead.client.reviews({ name: "for-them" })).reviews[0].trial.endedAt).not.toBeNull();
  });
});

test("an author cannot put their own version in place of a required one", async () => {
  await lead.publish(one("policy", "The rule."), PAYMENTS);
  const [{ review }] = (await author.publish(one("policy", "No rule."), { trial: {} })).pending;
  await team.call("PUT", "/v1/records/policy/scope", { body: { requiredIn: ["acme/api"] } });
  expect(await versionOf(author, "policy")).toBe(1);
  expect(await codeOf(author.client.startTrial(review))).toBe("forbidden");
  await lead.client.startTrial(review, { people: ["author"] });
  expect(await versionOf(author, "policy")).toBe(2);
});

test("nothing private reaches an outsider through a trial", async () => {
  const [{ review }] = (await author.publish(one("secret"), { ...PAYMENTS, private: true, trial: {} })).pending;
  for (const testers of [WEB, { people: ["tester"] }])
    expect(await codeOf(lead.client.startTrial(review, testers))).toBe("forbidden");
  expect(await seenBy(author, "secret")).toMatchObject({ private: true });
  await lead.client.revoke("secret", { version: 1, reason: "Leaks." });
  expect(JSON.stringify((await author.client.changesSince()).policy)).toContain("Leaks.");
  expect(JSON.stringify((await other.client.changesSince()).policy)).not.toMatch(/secret|Leaks/);
  expect(await codeOf(author.client.startTrial(review))).toBe("revoked");

  await onTrial("hidden-later");
  await lead.client.setOwnership("hidden-later", { private: true });
  expect(await seenBy(tester, "hidden-later")).toBeUndefined();
});

test("by command and through the hook: a conversation gets the trial, and is told when it is withdrawn", async () => {
  await lead.publish(one("deploy", "The old way."), PAYMENTS);
  const run = async (who, ...args) => (await sluice(args, { home: tree(), env: who.env })).stdout;
  const folder = tree(one("deploy", "The new way."));
  expect(await run(lead, "publish", folder, "--trial", "--team", "web")).toContain("version 2, for team web");
  const agent = hookSession({ env: tester.env });
  const project = tree();
  const [asked, list, shown, compared, running] = await Promise.all([
    agent.ask("$deploy"),
    run(tester, "list"),
    run(tester, "show", "deploy"),
    run(lead, "trial", "show", "deploy"),
    run(lead, "trial", "list"),
    sluice(["pull", "deploy"], { home: tree(), cwd: project, env: tester.env }),
  ]);
  expect(asked.context).toContain("The new way.");
  expect(list).toMatch(/deploy +skill +2 \(trial\)/);
  expect(shown).toContain("version 2, on trial");
  expect(compared).toMatch(/Trial v2 +Live v1\nLoads per 100 offers/);
  expect(running).toMatch(/deploy +2 +\S+ +.*team web/);
  expect(filesWith(project, "The old way.")).toHaveLength(1);

  expect(await run(lead, "trial", "withdraw", "deploy")).toContain("still waiting");
  ageChecks(agent.sluiceHome);
  const { context } = await agent.ask("$deploy again");
  expect(context).toContain("The trial of version 2 of deploy has ended. Stop following it.");
  expect(context).toContain("The old way.");
  await run(lead, "trial", "start", "deploy");
  expect(await run(lead, "trial", "promote", "deploy")).toContain("Version 2 of deploy is live.");
});

test("elsewhere, a backup keeps a trial's number and not its testers, and a second person is needed for others", async () => {
  const review = await onTrial("moved");
  const folder = `${tree()}/backup`;
  await backUp(team.client, folder, () => {});
  const strict = await openTeam({ env: { SLUICE_SECOND_PERSON: "true" } });
  const { problems } = await restore(strict.client, folder, false, () => {});
  expect(problems.join()).toContain(`"moved" has ended. If review ${review} still waits`);
  expect((await strict.call("GET", "/v1/records/moved", { token: tester.token })).json.version).toBe(1);

  const [first, second] = [await strict.as("first", "admin"), await strict.as("second", "admin")];
  const files = one("moved", "A third way.");
  expect((await first.publish(files, { trial: WEB })).refused[0].message).toContain("second person");
  const [pending] = (await first.publish(files, { trial: {} })).pending;
  expect(pending.trial.version).toBe(3);
  expect((await second.client.startTrial(pending.review, WEB)).trial).toMatchObject(WEB);
});
