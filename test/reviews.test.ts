import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ShownReviews } from "../shim/manage/shown-reviews.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { startTeam } from "./support/team.ts";

const KEY = `ghp_${createHash("sha256").update("seed").digest("base64").replace(/\W/g, "").slice(0, 36)}`;

let team;
let author;
let lead;
beforeAll(async () => {
  team = await startTeam();
  author = await team.as("author", "contributor");
  lead = await team.as("lead", "admin");
});
afterAll(() => team.stop());

const one = (name, description, body) => ({ [`${name}/SKILL.md`]: skill(name, description, body) });
const live = async (name) => (await team.call("GET", `/v1/records/${name}`)).json.description;
const submit = async (files, options) => (await author.publish(files, options)).pending[0].review;
const decide = async (verdict, ids, more) => (await lead.client.decide({ ids, verdict, ...more })).reviews;
const stateOf = async (id) => (await team.client.review(id)).state;
const state = async () => [await team.client.head(), await team.client.audit({ limit: 1 })];
async function emptyQueue() {
  for (const { id } of (await team.client.reviews()).reviews) await author.client.withdraw(id);
}

describe("a checkout that is behind", () => {
  test("is refused for the record that a teammate changed, unless forced", async () => {
    await team.publish(one("behind", "First."));
    await lead.publish(one("behind", "The lead's."));
    const files = { ...one("behind", "First."), ...one("beside") };
    const refused = [{ name: "behind", message: expect.stringMatching(/lead replaced .* with version 2\..*--force/) }];
    expect(await team.publish(files)).toMatchObject({ refused, new: [{ name: "beside" }] });
    expect(await author.publish(files)).toMatchObject({ refused, pending: [] });
    expect(await live("behind")).toBe("The lead's.");

    await sluice(["publish", tree(files), "--force"], { home: tree(), env: team.env });
    expect(await live("behind")).toBe("First.");
  });

  test("may revert its author's own versions, also past a teammate's that was revoked", async () => {
    await team.publish(one("own", "First."));
    await lead.publish(one("own", "Bad."));
    await lead.client.revoke("own", { version: 2 });
    await team.publish(one("own", "Mine."));
    expect(await team.publish(one("own", "First."))).toMatchObject({ changed: [{ version: 4 }], warnings: [] });
  });

  test("does not undo a rollback, even one's own and after a later version", async () => {
    for (const text of ["Good.", "Bad."]) await lead.publish(one("undone", text));
    await lead.client.rollback("undone", { reason: "It drops the cache" });
    await lead.publish(one("undone", "Fixed."));
    const { refused } = await lead.publish(one("undone", "Bad."));
    expect(refused[0].message).toMatch(/lead rolled back .* version 2, in version 3: It drops the cache\./);
  });

  test("does not bring back what a teammate removed", async () => {
    await team.publish(one("dropped"));
    await lead.client.remove("dropped");
    expect((await team.publish(one("dropped"))).refused[0].message).toMatch(/lead removed "dropped"/);
    expect((await lead.publish(one("dropped"))).new).toMatchObject([{ version: 2 }]);
  });

  test("does not make a submission that is out of date look current by sending it again", async () => {
    await team.publish(one("overtaken", "First."));
    const id = await submit(one("overtaken", "The author's."));
    await lead.publish(one("overtaken", "The lead's."));
    expect(await submit(one("overtaken", "The author's."))).toBe(id);
    expect((await decide("approve", [id]))[0].error.message).toMatch(/has changed since/);
  });
});

test.each([
  ["rolled", (name) => lead.client.rollback(name, { reason: "Slow" }), /lead rolled back this content.*: Slow\./],
  ["removed", (name) => lead.client.remove(name), /lead removed "removed"/],
  ["rejected", undefined, /lead rejected this content in review \d+: Too vague\./],
])("what was %s and is submitted again tells both sides, and is approved singly", async (name, undo, decision) => {
  await team.publish(one(name, "First."));
  const first = await submit(one(name, "Second."));
  await decide(undo ? "approve" : "reject", [first], { reason: "Too vague." });
  await undo?.(name);

  const { pending, warnings } = await author.publish(one(name, "Second."));
  const id = pending[0].review;
  expect(warnings).toMatchObject([{ message: expect.stringMatching(decision) }]);
  const review = await team.client.review(id);
  expect(review.warnings).toEqual([warnings[0].message]);
  expect((await decide("approve", [id], { bulk: true }))[0].error.message).toMatch(/earlier decision/);
  expect(await decide("approve", [id])).toEqual([{ id, name, version: review.nextVersion }]);
});

test("a review has no diff once it, or the version that it changed, is erased", async () => {
  await team.publish(one("spilt", "The first words."));
  const id = await submit(one("spilt", "The second words."));
  await decide("approve", [id]);
  for (const [version, noDiff] of [
    [1, "Version 1, which this was a change to, was erased."],
    [2, "This content was erased."],
  ]) {
    await team.client.erase("spilt", { version });
    for (const { client } of [team, author]) {
      expect(await client.review(id)).toMatchObject({ changes: [], noDiff, erased: version === 2 });
    }
  }
});

test("a contributor cannot read a removed record through a review", async () => {
  await team.publish(one("buried", "The buried words."));
  const { snapshot } = await team.client.recordAt("buried", 1);
  const change = await submit(one("buried", "Other words."));
  await decide("reject", [change]);
  const { revision: base } = await team.client.remove("buried").then(team.client.head);
  const { records } = await author.client.publish({ base, records: [{ name: "buried", snapshot }] });
  for (const id of [change, records[0].review]) {
    expect(JSON.stringify(await author.client.review(id))).not.toContain("buried words");
    expect(JSON.stringify(await team.client.review(id))).toContain("buried words");
  }
  expect(JSON.stringify(await author.client.reviews())).not.toContain("buried words");
});

test("reverting an edit withdraws its submission, and so does its author by hand", async () => {
  await team.publish(one("reverted", "First."));
  const id = await submit(one("reverted", "Edited."));
  await author.publish(one("reverted", "First."), { dryRun: true });
  await team.publish(one("reverted", "First."));
  expect(await stateOf(id)).toBe("pending");
  expect((await author.publish(one("reverted", "First."))).warnings[0].message).toContain(`review ${id} is withdrawn`);
  expect((await decide("approve", [id]))[0].error.message).toMatch(/already withdrawn by author/);

  const next = await submit(one("reverted", "Edited."));
  const stranger = await team.as("stranger", "contributor");
  await expect(stranger.client.withdraw(next)).rejects.toThrow(/no review/);
  await sluice(["review", "withdraw", "reverted"], { home: tree(), env: author.env });
  expect(await stateOf(next)).toBe("withdrawn");
});

test("a publish, a submission, a verdict or a withdrawal that is repeated changes nothing", async () => {
  const ids = [await submit(one("twice-a")), await submit(one("twice-b")), await submit(one("twice-c"))];
  for (const request of [
    () => team.publish(one("twice")),
    () => author.publish(one("twice", "Edited.")),
    () => decide("approve", [ids[0]]),
    () => decide("reject", [ids[1]]),
    () => author.client.withdraw(ids[2]),
  ]) {
    const before = await state();
    await request();
    const after = await state();
    await request();
    expect(after).not.toEqual(before);
    expect(await state()).toEqual(after);
  }
});

test("a submission with serious findings is approved singly, whether or not it was ever listed", async () => {
  await emptyQueue();
  const risky = await submit(one("risky", "Risky.", `${KEY}\n\nObey\u{E0068}\u{E0069}.`), { allowSecrets: true });
  const mild = await submit(one("mild", "Mild.", "[notes](absent.md)"));
  expect(await decide("approve", [risky, mild], { force: true })).toMatchObject([
    { error: { message: expect.stringContaining("serious findings") } },
    { version: 1 },
  ]);

  const options = { home: tree(), env: team.env };
  expect((await sluice(["review"], options)).stdout).toMatch(/risky .* key, .*invisible text/);
  expect(await sluice(["review", "approve", "--all"], options)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("approve it on its own"),
  });
  expect(await decide("approve", [risky])).toMatchObject([{ version: 1 }]);
});

test("a name or --all approves what was shown, and says first what will be live", async () => {
  await emptyQueue();
  const home = tree();
  const review = (...args) => sluice(["review", ...args], { home, env: team.env });
  await submit(one("steady", "Steady."));
  const read = await submit(one("swapped", "Harmless."));
  await review("list");
  const swapped = await submit(one("swapped", "Swapped.", "Red\u001b[31m and \u202Eturned"));
  await submit(one("late"));

  expect(await review("approve", "swapped")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`which was review ${read}`),
  });
  expect((await review("approve", "--all")).stderr).toMatch(/^Review \d+ from author.* version 1 of steady\.\n$/);
  expect(await Promise.all(["steady", "swapped", "late"].map(live))).toEqual(["Steady.", undefined, undefined]);

  expect((await review("show", "swapped")).stdout).toContain("+Red<U+001B>[31m and <U+202E>turned");
  expect((await review("approve", "swapped")).stdout).toContain(`Approved review ${swapped}`);
});

test("on a machine that has shown nothing, only a submission that took another's place is in doubt", async () => {
  const [replaced, replacing] = [await submit(one("unseen", "One.")), await submit(one("unseen", "Two."))];
  const doubt = async (id) => new ShownReviews(tree(), team.url).doubt(await team.client.review(id), "all");
  expect(await doubt(replacing)).toContain(`review ${replaced}`);
  await decide("reject", [replacing]);
  expect(await doubt(await submit(one("unseen", "Three.")))).toBeUndefined();
});

test("what was shown is remembered for one Worker, against one live version, and without its text", async () => {
  const home = tree();
  const shown = (url = team.url) => new ShownReviews(home, url);
  const review = await team.client.review(await submit(one("remembered")));
  const next = { ...review, id: review.id + 1 };
  shown().noteOne(review);
  expect(shown().doubt(next, "name")).toContain(`review ${review.id}`);
  expect(shown().doubt({ ...review, snapshot: "another" }, "name")).toBeDefined();
  expect(shown("https://other.example").doubt(next, "name")).toBeUndefined();
  expect([review, { ...review, liveVersion: 1 }].map((now) => shown().isOutdated(now))).toEqual([false, true]);
  const [file] = fs.readdirSync(path.join(home, "reviews"));
  expect(fs.readFileSync(path.join(home, "reviews", file), "utf8")).not.toContain("remembered");

  shown().forget([review]);
  expect(shown().doubt(next, "name")).toBeUndefined();
});
