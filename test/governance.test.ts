import { createHash } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { archiveOf } from "./support/archives.ts";
import { sluice } from "./support/cli.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

let team;
let author;
beforeAll(async () => {
  team = await startTeam();
  author = await team.as("author", "contributor");
  await team.publish(fillerSkills(30));
});
afterAll(() => team.stop());

const one = (name, description) => ({ [`${name}/SKILL.md`]: skill(name, description) });
const live = async (name) => (await team.call("GET", `/v1/records/${name}`)).json;
const approve = async (id, more) => (await team.client.decide({ ids: [id], verdict: "approve", ...more })).reviews[0];
const run = (env, ...args) => sluice(args, { home: tree(), env });
async function publishInTurn(name, ...descriptions) {
  for (const description of descriptions) await team.publish(one(name, description));
}

test("a contributor's publish reaches nobody until an admin approves it", async () => {
  const before = await team.client.head();
  const { pending } = await author.publish(one("zebra", "Zebra\u200B stripes."));
  const id = pending[0].review;
  const { snapshot, findings } = await author.client.review(id);
  expect(findings).toMatchObject([{ check: "invisible", file: "SKILL.md", line: 3 }]);
  expect(await team.client.head()).toEqual(before);
  expect((await team.call("GET", `/v1/snapshots/${snapshot}`)).status).toBe(404);
  expect((await team.call("POST", "/v1/decisions", { body: { task: "zebra stripes" } })).json.picks).toEqual([]);

  const other = await team.as("other", "contributor");
  expect((await other.client.reviews()).reviews).toEqual([]);
  await expect(other.client.review(id)).rejects.toThrow(/no review/);
  expect((await author.publish(one("zebra", "Zebra\u200B stripes."))).pending[0].review).toBe(id);

  expect((await run(team.env, "review", "show", "zebra")).stdout).toContain("+description: Zebra<U+200B> stripes.");
  expect((await run(team.env, "review", "approve", "zebra")).stdout).toContain("Version 1 of zebra is live");
  expect((await team.client.versions("zebra")).versions).toMatchObject([
    { publishedBy: "author", approvedBy: "(admin secret)" },
  ]);
});

test("what is approved is what was read, and it overwrites nobody unasked", async () => {
  await publishInTurn("racy", "First.");
  const submit = async (text) => (await author.publish(one("racy", text))).pending[0].review;
  const [read, swapped] = [await submit("Harmless."), await submit("Swapped.")];
  expect((await approve(read)).error.message).toMatch(/already superseded/);
  await publishInTurn("racy", "An admin's fix.");
  expect((await approve(swapped)).error.message).toMatch(/has changed since/);
  expect(await approve(swapped, { force: true })).toMatchObject({ version: 3 });

  await team.client.decide({ ids: [await submit("Unwanted.")], verdict: "reject", reason: "Too vague." });
  expect((await author.client.reviews({ state: "rejected" })).reviews).toMatchObject([{ reason: "Too vague." }]);
  expect((await live("racy")).description).toBe("Swapped.");
});

test("a contributor cannot point a mirror elsewhere", async () => {
  const subscription = { name: "repo", type: "git", location: "https://example.com/repo" };
  await team.client.publish({ base: 0, subscription, records: [] });
  await author.client.publish({
    base: 0,
    subscription: { ...subscription, location: `${subscription.location}#mine` },
    records: [],
  });
  expect((await team.client.subscriptions()).subscriptions).toMatchObject([subscription]);
});

test("a rollback is remembered past the next version, holds against a mirror, and warns a publisher", async () => {
  await publishInTurn("undo", "Good.", "Bad.");
  await team.client.rollback("undo");
  const { snapshot } = await team.client.recordAt("undo", 2);
  const subscription = { name: "up", type: "git", location: "https://git.example/up.git" };
  const request = { base: (await team.client.head()).revision, subscription, adopt: true, dryRun: true };
  expect((await team.client.publish({ ...request, records: [{ name: "undo", snapshot }] })).records).toMatchObject([
    { status: "refused", error: { message: expect.stringContaining("sluice rollback undo --to 2") } },
  ]);
  const { warnings } = await team.publish(one("undo", "Bad."), { dryRun: true, force: true });
  expect(warnings).toMatchObject([{ message: expect.stringContaining("rolled back this content") }]);

  await publishInTurn("undo", "Fixed.");
  const { withdrawals } = (await openWorkspace({ env: team.env })).team;
  expect([1, 2, 3, 4].map((version) => withdrawals.isRolledBack("undo", version))).toEqual([false, true, false, false]);
});

test("revoking a version does not bring back what was removed before it", async () => {
  await publishInTurn("reborn", "Removed.");
  await team.client.remove("reborn");
  await publishInTurn("reborn", "Another.");
  expect(await team.client.revoke("reborn", { version: 2 })).toMatchObject({ version: null });
});

test("a submission that was approved and then revoked is shown to an admin, and not to its author", async () => {
  const author = await team.as("leaker", "contributor");
  const [{ review }] = (await author.publish({ "recalled/SKILL.md": skill("recalled") })).pending;
  await team.client.decide({ ids: [review], verdict: "approve" });
  await team.client.revoke("recalled");
  await expect(author.client.review(review)).rejects.toThrow(/revoked/);
  expect((await team.client.review(review)).changes).toHaveLength(1);
});

test("each rollback goes further back, and history only grows", async () => {
  await publishInTurn("roll", "One.", "Two.", "Three.");
  expect((await run(team.env, "rollback", "roll")).stdout).toBe(
    "Brought back the content of version 2. Version 4 of roll is live.\n",
  );
  await team.client.rollback("roll");
  expect(await live("roll")).toMatchObject({ description: "One.", version: 5, restores: 1 });
  await expect(team.client.rollback("roll")).rejects.toThrow(/no earlier version/);
  expect(await team.client.rollback("roll", { to: 3 })).toMatchObject({ version: 6, restores: 3 });
  expect((await team.client.recordAt("roll", 2)).description).toBe("Two.");
});

test("a revoked version gives way to the last good one, and its content cannot come back by any route", async () => {
  await publishInTurn("risky", "Good.", "Bad.");
  const { snapshot } = await live("risky");
  expect((await run(team.env, "revoke", "risky", "--version", "2", "--reason", "It leaks.")).stdout).toContain(
    "Version 1 of risky is live",
  );
  for (const path of [`/v1/snapshots/${snapshot}`, "/v1/records/risky/versions/2"]) {
    const { status, json } = await team.call("GET", path);
    expect([status, json.error.message]).toEqual([410, "The team revoked version 2 of risky: It leaks."]);
  }
  expect((await team.publish(one("risky", "Bad."))).refused[0].message).toMatch(/same content/);
  await expect(team.client.rollback("risky", { to: 2 })).rejects.toThrow(/revoked/);
  expect(await team.client.unrevoke("risky", { version: 2 })).toMatchObject({ version: 2 });
  await team.client.revoke("risky", { version: 2 });
  expect((await team.publish(one("risky", "Fixed."))).changed).toMatchObject([{ version: 3 }]);
});

test("a revoked name stays out until that is lifted, and lifting does not undo a removal", async () => {
  await publishInTurn("banned", "Walrus tusks.");
  const waiting = (await author.publish(one("banned", "Other."))).pending[0].review;
  const before = await team.client.head();
  await team.client.revoke("banned");
  const { changes, policy } = await team.client.changesSince(before);
  expect([changes.get("banned"), policy.revocations.some(({ name }) => name === "banned")]).toEqual([null, true]);
  expect((await team.call("POST", "/v1/decisions", { body: { task: "walrus tusks" } })).json.picks).toEqual([]);
  expect((await team.publish(one("banned", "New."))).refused[0].message).toMatch(/sluice unrevoke banned/);
  expect((await approve(waiting, { force: true })).error.code).toBe("revoked");
  expect(await team.client.unrevoke("banned")).toMatchObject({ version: 1 });

  await team.client.remove("banned");
  await team.client.revoke("banned");
  expect(await team.client.unrevoke("banned")).toMatchObject({ version: null });
  expect((await team.client.audit({ target: "banned" })).entries.map(({ action }) => action).reverse()).toEqual([
    "publish",
    "submit",
    "revoke",
    "unrevoke",
    "remove",
    "revoke",
    "unrevoke",
  ]);
});

test("a repeated request changes nothing, and a first reason stays", async () => {
  await publishInTurn("twice", "One.", "Two.", "Three.");
  const state = async () => [await team.client.head(), await team.client.audit({ limit: 1 })];
  for (const request of [
    (reason) => team.client.rollback("twice", { to: 2, reason }),
    (reason) => team.client.revoke("twice", { version: 2, reason }),
    (reason) => team.client.revoke("twice", { reason }),
    (reason) => team.client.unrevoke("twice", { reason }),
    (reason) => team.client.remove("twice", { reason }),
  ]) {
    await request("First.");
    const before = await state();
    await request("Second.").catch(({ code }) => expect(["conflict", "not_found"]).toContain(code));
    expect(await state()).toEqual(before);
  }
  const { versions } = await team.client.versions("twice");
  expect(versions.map(({ revoked }) => revoked)).toEqual(["First.", undefined, "First.", undefined]);
  await expect(team.client.unrevoke("twice")).rejects.toThrow("run `sluice unrevoke twice@2`");
});

test("a removed record's files are not served, though its history names them", async () => {
  await publishInTurn("hidden", "One.");
  const { snapshot } = await live("hidden");
  expect((await run(team.env, "remove", "hidden")).stderr).toBe("No version of hidden will be live.\n");
  expect((await team.call("GET", `/v1/snapshots/${snapshot}`)).status).toBe(404);
  await expect(team.client.rollback("hidden")).rejects.toThrow("sluice rollback hidden --to 1");
  await team.client.rollback("hidden", { to: 1 });
  expect((await team.call("GET", `/v1/snapshots/${snapshot}`)).status).toBe(200);
});

test("a record that shares revoked files is named first, in the log, and to machines", async () => {
  await team.publish({ "twin-a/SKILL.md": "Shared words.", "twin-b/SKILL.md": "Shared words." });
  const { snapshot } = await live("twin-b");
  const { stderr } = await run(team.env, "revoke", "twin-a", "--reason", "Wrong.");
  expect(stderr).toContain("Version 1 of twin-b, with the same files, will be revoked too. No version of twin-b");
  expect((await team.client.audit({ target: "twin-b" })).entries[0]).toMatchObject({
    action: "revoke",
    detail: "version 1, with the same files as twin-a; Wrong.",
  });
  const told = async () => {
    const { revocations, unrevoked } = (await team.client.changesSince()).policy;
    return [revocations.flatMap((one) => (one.snapshot === snapshot ? one.name : [])), unrevoked.includes(snapshot)];
  };
  expect(await told()).toEqual([["twin-a", "twin-b"], false]);
  expect((await team.client.unrevoke("twin-a")).others).toMatchObject([{ name: "twin-b", version: 1 }]);
  expect(await told()).toEqual([[], true]);
});

test("a key is refused by the command before it is sent, and by the Worker, unless that is overridden", async () => {
  const key = `ghp_${createHash("sha256").update("seed").digest("base64").replace(/\W/g, "").slice(0, 36)}`;
  const files = { ...one("leaky"), "leaky/run.sh": `#!/bin/sh\nTOKEN=${key}\n`, ...one("clean") };
  const report = await team.publish(files);
  expect(report).toMatchObject({ new: [{ name: "clean" }], uploaded: { snapshots: 1 } });
  expect(report.refused[0].message).toMatch(/^run.sh:2: This looks like a GitHub token.*--allow-secrets/);
  expect(JSON.stringify(report)).not.toContain(key);

  const archive = await archiveOf({ "SKILL.md": skill("direct", "Direct.", key) });
  await team.client.upload([archive]);
  const { records } = await team.client.publish({ base: 0, records: [{ name: "direct", snapshot: archive.snapshot }] });
  expect(records[0].error.code).toBe("secret_found");

  expect((await team.publish(files, { allowSecrets: true })).new).toMatchObject([{ name: "leaky" }]);
  expect((await team.publish(files)).refused).toEqual([]);
  expect((await team.client.audit({ target: "leaky" })).entries[0].detail).toContain("key check overridden");
});

test("a description that would take another skill's example prompt is warned of, and a neighbour is not", async () => {
  const prompt = "the nightly invoice export is stuck";
  await team.publish({
    "billing/SKILL.md": `---\nname: billing\ndescription: Run the billing jobs.\nexamples:\n  - ${prompt}\n---\nBody`,
  });
  const rivals = {
    ...one("invoice-export", "Use when a nightly invoice export is stuck, or any export is stuck."),
    ...one("csv", "Export a table as CSV."),
  };
  const { warnings } = await author.publish(rivals, { dryRun: true });
  expect(warnings).toMatchObject([
    {
      check: "theft",
      path: expect.stringMatching(/invoice-export.SKILL.md$/),
      line: 3,
      message: expect.stringContaining(`billing for its own example "${prompt}"`),
    },
  ]);
});

test("a token expires, says so, and frees its name", async () => {
  const expiresAt = new Date(Date.now() + 1500).toISOString();
  const { token } = await team.client.createToken({ name: "contractor", role: "reader", expiresAt });
  const whoami = async () => (await team.call("GET", "/v1/whoami", { token })).json;
  expect(await whoami()).toMatchObject({ name: "contractor", role: "reader" });
  await expect
    .poll(whoami)
    .toMatchObject({ error: { code: "unauthorized", message: expect.stringContaining("expired") } });
  const renewed = (await run(team.env, "token", "create", "contractor", "--expires", "90d", "--json")).json();
  expect(Math.round((Date.parse(renewed.expiresAt) - Date.now()) / 86_400_000)).toBe(90);
  expect(JSON.stringify(await team.client.audit())).not.toContain(renewed.token);
});

test("usage is summed by version, a batch sent twice counts once, and the unused are listed", async () => {
  await publishInTurn("counted", "One.", "Two.");
  const count = (name, version, offered, loaded) => ({ name, version, offered, loaded, named: 0 });
  const counts = [
    count("counted", 1, 3, 1),
    count("counted", 2, 1, 2),
    count("counted", 9, 1, 1),
    count("filler-7", 1, 5, 0),
  ];
  for (const id of ["a", "a", "b"]) await team.client.reportUsage({ id, counts });
  const { days, versions, unused } = await team.client.usage({ days: 7 });
  expect(versions).toEqual([count("counted", 2, 2, 4), count("counted", 1, 6, 2), count("filler-7", 1, 10, 0)]);
  expect(days.reduce((sum, { offered }) => sum + offered, 0)).toBe(18);
  expect(unused.records[0]).toEqual({ name: "filler-7", offered: 10 });
  expect(unused.records.map(({ name }) => name)).not.toContain("counted");
  expect((await team.client.usage({ name: "counted" })).versions).toHaveLength(2);
});

test("a command that names a version in doubt changes nothing, and takes no other record for it", async () => {
  for (const body of ["One.", "Two."])
    await team.publish({
      "portal/SKILL.md": skill("portal", "Web.", body),
      "portal-2/SKILL.md": skill("portal-2", "Other."),
    });
  const head = await team.client.head();
  const run = (line) => sluice(line.split(" "), { home: tree(), env: team.env });
  expect(
    await Promise.all(["remove portal@2", "revoke portal@1 --version 2", "rollback portal@2 --to 1"].map(run)),
  ).toMatchObject([
    { code: 2, stderr: expect.stringContaining("`sluice revoke portal@2`") },
    { code: 2, stderr: expect.stringContaining("not 1 and 2") },
    { code: 2, stderr: expect.stringContaining("not 2 and 1") },
  ]);
  expect(await team.client.head()).toEqual(head);
});
