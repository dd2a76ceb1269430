import { afterAll, beforeAll, expect, test } from "vitest";
import { sluice } from "./support/cli.ts";
import { openConsole } from "./support/console.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { sql } from "./support/storage.ts";
import { startTeam } from "./support/team.ts";

const STUCK = "the nightly invoice export is <stuck>";
const PLANTS = "Water the office plants every Monday.";

const one = (name, description, more = "") => ({ [`${name}/SKILL.md`]: skill(name, description + more) });
const namesIn = ({ items }) => items.map(({ name }) => name);
const groupsIn = ({ copies }) => copies.items.map(({ records }) => records.map(({ name }) => name));
const use = (name, offered, loaded, version = 1) => ({ name, version, offered, loaded, named: 0 });

let team;
let web;
let reader;
beforeAll(async () => {
  team = await startTeam();
  web = await team.as("lead", "maintainer", { teams: ["web"] });
  reader = await team.as("reader", "reader");
  await team.publish({
    ...one("billing", "Run the billing jobs.", `\nexamples: ["${STUCK}"]`),
    ...one("ferns", PLANTS),
    ...one("noisy", "Help with anything."),
    ...one("vague", "Sort the imports.", "\nexamples: [what is it, sort my imports]"),
  });
  const thief = one("invoice-export", "Use when a nightly invoice export is stuck, or any export is stuck.");
  await web.publish({ ...thief, ...one("ivy", PLANTS), ...one("forgotten", "Fax a form.") }, { owner: "web" });
  sql(team.data, "UPDATE versions SET published_at = '2020-01-01T00:00:00.000Z'");
  await team.publish(one("fresh", "Brew the coffee."));
});
afterAll(() => team.stop());

test("copies, taken prompts and failed ones are found, and without usage nothing is dead", async () => {
  const report = await reader.client.health();
  expect(groupsIn(report)).toEqual([["ferns", "ivy"]]);
  expect(report).toMatchObject({
    records: 8,
    prompts: { listed: 3, tried: 3 },
    rivals: {
      items: [{ taken: [{ name: "invoice-export", from: "billing", why: expect.stringContaining("invoice") }] }],
    },
    failing: {
      items: [
        { name: "billing", prompts: [{ offer: "name" }] },
        { name: "vague", prompts: [{ prompt: "what is it", offer: "none" }] },
      ],
    },
    hasUsage: false,
    dead: { count: 0 },
  });
});

test("use is counted afresh, and leaves out what is new", async () => {
  const used = ["billing", "vague", "ivy", "invoice-export"].map((name) => use(name, 40, 10));
  await team.client.reportUsage({
    id: "one",
    counts: [...used, use("noisy", 90, 1), use("fresh", 90, 0), use("ferns", 3, 0)],
  });
  const report = await reader.client.health();
  expect(report.seldomRead.items).toEqual([{ name: "noisy", offered: 90, loaded: 1 }]);
  expect(namesIn(report.dead)).toEqual(["ferns", "forgotten"]);
  expect(groupsIn(report)).toEqual([["ivy", "ferns"]]);
  expect((await reader.client.health({ limit: 1, offset: 1 })).dead).toMatchObject({
    count: 2,
    items: [{ name: "forgotten" }],
  });
});

test("a team's report has what concerns its records", async () => {
  const { stdout } = await sluice(["health", "--owner", "web"], { home: tree(), env: web.env });
  expect(stdout).toContain("Near copies: 1\n  ivy (used 10), ferns (used 0)");
  expect(stdout).toContain(`invoice-export takes "${STUCK}" from billing`);
  expect(stdout).toMatch(/own prompts: 0\n.*seldom read: 0\nDead: 1\n {2}forgotten, of web/);
  await expect(web.client.health({ owner: "wbe" })).rejects.toThrow('no team "wbe"');
});

test("the page leads to what the viewer can do", async () => {
  const page = await (await openConsole(team, web.token))("/health");
  expect(page.html).not.toContain("<stuck>");
  expect(["forgotten", "ferns"].map((name) => page.offers(`/records/${name}/remove`))).toEqual([true, false]);
  expect((await page.send("/playground")).text).toMatch(/invoice-export.*billing/s);
  const dead = await (await openConsole(team, reader.token))("/health?list=dead&page=9");
  expect(dead.text).toMatch(/ferns.*forgotten.*Ask web/s);
});

test("a private record changes nothing for an outsider, and a change shows at once", async () => {
  const before = await reader.client.health();
  const secrets = { ...one("moss", PLANTS), ...one("my-imports", "Sort my imports.", "\nexamples: [what is it]") };
  await web.publish(secrets, { owner: "web", private: true });
  expect(groupsIn(await web.client.health())).toEqual([["ivy", "ferns", "moss"]]);
  expect(await reader.client.health()).toEqual(before);

  await web.client.setOwnership("ivy", { private: true });
  await team.publish(one("noisy", "Help with the printer."));
  expect(await reader.client.health()).toMatchObject({ records: 7, copies: { count: 0 }, seldomRead: { count: 0 } });
});

test("findings outlast a restart, as ids alone, until the catalog changes", async () => {
  await team.publish(one("cacti", PLANTS));
  const before = await team.client.health();
  const findings = () => sql(team.data, "SELECT value FROM state WHERE key = 'healthFindings'").value;
  expect(findings()).not.toMatch(/cacti|stuck/);
  await team.stop();
  // Only a report that works it all out again could see this.
  sql(team.data, `UPDATE snapshots SET description = 'Other.' WHERE description = '${PLANTS}'`);
  team = await startTeam({ data: team.data });
  expect(await team.client.health()).toEqual(before);
  expect([before.copies.count, before.rivals.count, before.failing.count]).not.toContain(0);
  await team.publish(one("later", "Sweep the yard."));
  expect((await team.client.health()).copies.count).toBe(0);
});
