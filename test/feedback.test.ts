import { afterAll, beforeAll, expect, test } from "vitest";
import { FEEDBACK_PER_DAY, NOTE_CHARS } from "../shared/api/feedback.ts";
import { giveFeedback } from "../shim/agents/pi/commands/feedback.ts";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { sendFeedback } from "../shim/manage/feedback.ts";
import { sluice } from "./support/cli.ts";
import { openConsole } from "./support/console.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { openTeam, startTeam } from "./support/team.ts";

const KEY = `ghp_${"aB3dE6gH9jK2".repeat(3)}`;

let team;
let dev;
let web;
let pay;
beforeAll(async () => {
  team = await startTeam();
  dev = await team.as("dev", "reader");
  web = await team.as("web-lead", "maintainer", { teams: ["web"] });
  pay = await team.as("pay-lead", "maintainer", { teams: ["pay"] });
  await web.publish({ "deploy/SKILL.md": skill("deploy", "Deploy.") }, { owner: "web" });
  await team.publish({ "ownerless/SKILL.md": skill("ownerless", "Nobody's.") });
});
afterAll(() => team.stop());

const notesOf = async ({ client }, query) => (await client.feedback(query)).feedback.map(({ note }) => note).sort();
const run = ({ env }, ...args) => sluice(["feedback", ...args], { home: tree(), env });

test("feedback reaches a record's owners, or the team that a request names, or else admins", async () => {
  const slash = (line) => giveFeedback({ team: dev }, line.split(" "), "/sluice");
  expect(await slash("helpful $Deploy a")).toBe("Sent to the maintainers of web, as dev.");
  expect(await slash("unhelpful ownerless b")).toBe("Sent to the admins, as dev.");
  await slash("request --team pay c");
  await slash("request d");
  await slash("request d");
  await expect(slash("request --team nobody e")).rejects.toThrow('no team "nobody"');
  await expect(slash("helpful missing")).rejects.toThrow('no "missing"');
  expect(await slash("helpful")).toMatch(/^Usage/);

  const all = ["a", "b", "c", "d"];
  const other = await team.as("other", "reader", { teams: ["web"] });
  expect(await Promise.all([web, pay, team, dev, other].map((one) => notesOf(one)))).toEqual([
    ["a"],
    ["c"],
    all,
    all,
    [],
  ]);
});

test("only its owners mark it done, and the console counts what waits for them", async () => {
  const [{ id }] = (await web.client.feedback()).feedback;
  await expect(dev.client.markFeedbackDone(id)).rejects.toMatchObject({ code: "forbidden" });
  await expect(pay.client.markFeedbackDone(id)).rejects.toMatchObject({ code: "not_found" });
  const own = await web.client.sendFeedback({ kind: "request", note: "for admins" });
  await expect(web.client.markFeedbackDone(own.id)).rejects.toMatchObject({ code: "forbidden" });

  const open = await openConsole(team, web.token);
  const page = await open("/feedback");
  expect(page.html).toContain('Feedback<span class="count">1</span>');
  expect((await page.send(`/feedback/${id}/done`)).html).not.toContain('Feedback<span class="count">');
  expect(await notesOf(dev, { name: "deploy" })).toEqual([]);
  expect((await dev.client.feedback({ name: "deploy", state: "all" })).feedback).toMatchObject([
    { doneBy: "web-lead" },
  ]);
});

test("a note stays text, and loses its secrets on the machine and in the Worker", async () => {
  const sent = [];
  await sendFeedback({ sendFeedback: async (request) => sent.push(request) }, { kind: "request", words: ["use", KEY] });
  expect(sent).toEqual([{ kind: "request", note: "use [REDACTED:github-token]" }]);

  const form = await (await openConsole(team, dev.token))("/records/deploy/feedback");
  const note = `<script>x</script> \x1b[2J ${KEY}\nsecond line`;
  const { html, text } = await form.send("/records/deploy/feedback", { kind: "unhelpful", note });
  expect(text).toContain("What looked like a secret was redacted.");
  expect(html).toContain("&lt;script&gt;x");
  const { stdout } = await run(web);
  expect(stdout).toMatch(
    /unhelpful deploy v1 .*\n {2}> <script>x<\/script> <U\+001B>\[2J \[REDACTED.*\n {2}> second line/,
  );
  expect(html + stdout).not.toContain(KEY);
});

test("notes are bounded in size and in number", async () => {
  const { client } = await team.as("chatty", "reader");
  const send = (note) => client.sendFeedback({ kind: "helpful", name: "ownerless", note });
  await expect(send("x".repeat(NOTE_CHARS + 1))).rejects.toThrow(`at most ${NOTE_CHARS}`);
  for (let at = 0; at < FEEDBACK_PER_DAY; at++) await send(`note ${at}`);
  await expect(send("one more")).rejects.toMatchObject({ code: "rate_limited" });
});

test("it follows its record to another team, and out of its sender's sight", async () => {
  await web.client.setOwnership("deploy", { owner: "pay", private: true });
  expect(await notesOf(pay, { name: "deploy", state: "all" })).toHaveLength(2);
  for (const { client } of [web, dev])
    expect(JSON.stringify(await client.feedback({ state: "all" }))).not.toContain("deploy");
});

test("a backup has it, and a restore neither loses nor reopens any", async () => {
  const folder = tree();
  const everything = ({ client }) => client.feedback({ state: "all" });
  await backUp(team.client, folder, () => {});
  const fresh = await openTeam();
  await restore(fresh.client, folder, false, () => {});
  expect(await everything(fresh)).toEqual(await everything(team));

  await team.client.markFeedbackDone((await team.client.feedback()).feedback[0].id);
  await dev.client.sendFeedback({ kind: "request", note: "after the backup" });
  const before = await everything(team);
  await restore(team.client, folder, true, () => {});
  expect(await everything(team)).toEqual(before);
});
