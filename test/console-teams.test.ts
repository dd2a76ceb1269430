import { afterAll, beforeAll, expect, test } from "vitest";
import { openConsole } from "./support/console.ts";
import { skill } from "./support/files.ts";
import { ADMIN, startTeam } from "./support/team.ts";

let team;
let admin;
let lead;
let outsider;

const whoami = (token) => team.call("GET", "/v1/whoami", { token });

beforeAll(async () => {
  team = await startTeam();
  await team.publish({ "ledger/SKILL.md": skill("ledger"), "other/SKILL.md": skill("other") });
  admin = await openConsole(team, ADMIN);
  outsider = await openConsole(team, await team.token("outsider", "contributor"));
});
afterAll(() => team.stop());

test("an admin makes a team and its maintainer, who then manages its members and nothing more", async () => {
  expect((await (await admin("/teams")).send("/teams", { name: " Payments " })).path).toBe("/teams/payments");
  const form = { name: "lead", role: "maintainer", days: "30" };
  expect((await admin("/tokens", form)).text).toContain("A maintainer maintains a team. Choose one");
  const [token] = /sluice_[\w-]{43}/.exec((await admin("/tokens", { ...form, team: "payments" })).text);
  lead = await openConsole(team, token);

  const member = await team.token("member");
  const page = await (await lead("/teams/payments")).send("/teams/payments", { member: "member" });
  const { id, teams } = (await whoami(member)).json;
  expect(teams).toEqual(["payments"]);
  expect([page.offers("/teams/payments/remove"), page.offers("/people")]).toEqual([false, false]);

  const seen = await outsider("/teams/payments");
  expect(seen.text).toContain("1 maintainer");
  expect([seen.html.includes(">member<"), seen.offers("/teams/payments")]).toEqual([false, false]);

  await page.send(`/teams/payments/members/${id}/remove`);
  expect((await whoami(member)).json.teams).toEqual([]);
});

test("a change of owner says first who gains or loses sight, and then shows in the catalog", async () => {
  const form = await admin("/records/ledger/owner?preview=1&owner=payments&private=on");
  expect(form.text).toContain("Everyone but the members of payments and admins loses sight of it");
  expect((await outsider("/records/ledger")).offers("/records/ledger/owner")).toBe(false);
  await form.send("/records/ledger/owner");
  expect((await outsider("/records/ledger")).status).toBe(404);
  expect((await outsider("/teams/payments")).html).not.toContain("ledger");

  const owned = await lead("?owner=payments");
  expect(owned.text).toMatch(/1 record owned by payments.*private to payments/);
  expect((await lead("/records/ledger/owner?preview=1")).text).toMatch(/Everyone gains sight.*cannot undo this/);
  expect((await lead("/records/other/owner")).status).toBe(403);
  expect((await admin("/audit?target=ledger")).text).toMatch(/set-owner.*private to payments/);
});

test("a team is deleted only while it owns nothing", async () => {
  expect((await admin("/teams/payments")).offers("/teams/payments/remove")).toBe(false);
  const page = await admin("/teams", { name: "spare" });
  expect((await page.send("/teams/spare/remove")).text).toContain("Deleted spare.");
});

test("offboarding shows all that someone leaves, hands over what is ticked and ends the rest", async () => {
  const leaver = await team.as("leaver", "admin");
  await openConsole(team, leaver.token);
  const job = async (name) => (await leaver.client.createToken({ name, role: "reader", kind: "job" })).token;
  const [kept, ended] = [await job("nightly"), await job("scratch")];
  await team.client.saveView("open", { tags: [], names: ["other"] });
  const link = await leaver.client.share("open");

  const path = `/people/${(await whoami(leaver.token)).json.id}/offboard`;
  const form = await admin(path);
  expect(form.text).toMatch(/1 session.*1 token of their own.*nightly.*scratch.*1 shared link/);
  expect((await form.send(path, { tokens: "nightly" })).html).toMatch(/Say who takes over.*value="nightly" checked/);
  expect((await form.send(path, { tokens: "nightly", to: "lead" })).text).toContain("lead took over 1 thing");
  const statuses = await Promise.all([leaver.token, kept, ended].map(async (token) => (await whoami(token)).status));
  expect(statuses).toEqual([401, 200, 401]);
  expect((await team.call("GET", `${link.path}/.well-known/agent-skills/index.json`)).status).toBe(404);
});

test("people are searched and paged", async () => {
  await Promise.all(Array.from({ length: 52 }, (_, n) => team.token(`Dev ${n + 10}`)));
  const { text } = await admin("/people?q=dev&page=9");
  expect(text).toMatch(/52 people and jobs.*Dev 60.*Dev 61.*Page 2 of 2/);
  expect(text).not.toContain("Dev 59");
});
