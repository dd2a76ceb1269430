import { afterAll, beforeAll, expect, test } from "vitest";
import { skill } from "./support/files.ts";
import { ADMIN, startTeam } from "./support/team.ts";

const ROLES = ["reader", "contributor", "admin"];

let team;
const members = {};

/** One request as a browser on the console would send it. */
async function visit(path, { cookie, form, headers } = {}) {
  const response = await fetch(`${team.url}/console${path}`, {
    method: form ? "POST" : "GET",
    body: form && new URLSearchParams(form),
    headers: { Origin: team.url, ...(cookie && { Cookie: cookie }), ...headers },
    redirect: "manual",
  });
  const { status, headers: answer } = response;
  return { status, headers: answer, location: answer.get("Location"), html: await response.text() };
}

const signIn = async (token) => (await visit("/sign-in", { form: { token } })).headers.get("Set-Cookie").split(";")[0];
const asAdmin = (path, form) => visit(path, { cookie: members.admin.cookie, form });

beforeAll(async () => {
  team = await startTeam();
  await team.publish({ "deploy/SKILL.md": skill("deploy", "Ship a release.", "First way.") });
  await team.publish({ "deploy/SKILL.md": skill("deploy", "Ship a release.", "Second way.") });
  for (const role of ROLES) {
    const member = await team.as(role, role);
    members[role] = { ...member, cookie: await signIn(member.token) };
  }
});
afterAll(() => team.stop());

test("the cookie is HttpOnly, holds no token, opens no API route, and ends with its token or a sign-out", async () => {
  const token = await team.token("leaver");
  const header = (await visit("/sign-in", { form: { token: ` ${token}\n` } })).headers.get("Set-Cookie");
  expect(header).toMatch(/HttpOnly; SameSite=Lax/);
  expect(header).not.toContain(token);
  const [cookie, other] = [header.split(";")[0], await signIn(token)];
  expect((await team.call("GET", "/v1/whoami", { token: null, headers: { Cookie: cookie } })).status).toBe(401);
  expect((await team.call("GET", "/v1/whoami", { token: cookie.split("=")[1] })).status).toBe(401);

  await visit("/sign-out", { cookie, form: {} });
  expect([(await visit("", { cookie })).status, (await visit("", { cookie: other })).status]).toEqual([303, 200]);
  await team.client.revokeToken("leaver");
  expect((await visit("", { cookie: other })).location).toBe("/console/sign-in?ended=1");

  const refused = await visit("/sign-in", { form: { token } });
  expect([refused.status, refused.headers.get("Set-Cookie"), refused.html.includes(token)]).toEqual([401, null, false]);
});

test.each([
  ["/console/usage?days=7", "/console/usage?days=7"],
  ["https://elsewhere.example/console", "/console"],
  ["//elsewhere.example", "/console"],
  ["/console\\@elsewhere.example", "/console"],
])("signing in on the way to %s leads to %s", async (next, location) => {
  expect((await visit("/sign-in", { form: { token: ADMIN, next } })).location).toBe(location);
});

test.each([
  { Origin: "https://elsewhere.example" },
  { Origin: "null" },
  { Origin: "http://127.0.0.1:1", "Sec-Fetch-Site": "same-site" },
  { Origin: "https://elsewhere.example", "Content-Type": "text/plain" },
])("a form sent with %j changes nothing", async (headers) => {
  const { cookie } = members.admin;
  const { status, html } = await visit("/records/deploy/revoke", { cookie, form: { reason: "x" }, headers });
  expect([status, html]).toEqual([403, expect.stringContaining("not sent from this console")]);
  expect((await team.call("GET", "/v1/records/deploy")).status).toBe(200);
});

test("a file of any type is served as text or as a download, in a sandbox", async () => {
  const page = "<script>alert(1)</script>";
  const bytes = Uint8Array.from([0, 255, 1]);
  await team.publish({
    "site/SKILL.md": skill("site"),
    "site/index.html": page,
    "site/a.svg": page,
    "site/ü.bin": bytes,
  });
  for (const path of ["index.html", "a.svg"]) {
    const { headers, html } = await asAdmin(`/records/site/raw?path=${path}`);
    expect([html, headers.get("Content-Type")]).toEqual([page, "text/plain; charset=utf-8"]);
    expect(headers.get("Content-Security-Policy")).toContain("sandbox");
    expect(headers.get("X-Content-Type-Options")).toBe("nosniff");
  }
  const binary = await asAdmin("/records/site/raw?path=ü.bin");
  expect(binary.headers.get("Content-Disposition")).toBe("attachment; filename*=UTF-8''%C3%BC.bin");
});

test("only an admin can still read what is revoked", async () => {
  await team.publish({ "leak/SKILL.md": skill("leak", "One.", "The withdrawn words.") });
  await team.publish({ "leak/SKILL.md": skill("leak", "Two.") });
  await asAdmin("/records/leak/revoke?version=1", { reason: "It was wrong" });
  for (const path of ["?version=1", "/files?version=1", "/raw?version=1", "/diff?from=1&to=2"]) {
    const { status, html } = await visit(`/records/leak${path}`, { cookie: members.reader.cookie });
    expect([status, html.includes("withdrawn words"), html.includes("It was wrong")]).toEqual([410, false, true]);
    expect((await asAdmin(`/records/leak${path}`)).html).toContain("The withdrawn words.");
  }
});

test("a submission is shown to its author and to admins, and forcing holds only for the diff that was read", async () => {
  await members.contributor.publish({ "deploy/SKILL.md": skill("deploy", "Ship a release.", "Third way.") });
  const [{ id }] = (await team.client.reviews()).reviews;
  const stranger = await signIn(await team.token("stranger", "contributor"));
  expect((await visit(`/reviews/${id}`, { cookie: stranger })).status).toBe(404);
  expect((await visit(`/reviews/${id}`, { cookie: members.contributor.cookie })).html).toMatch(/Third\S* way\./);

  await team.client.rollback("deploy");
  const approve = (live) => asAdmin(`/reviews/${id}?live=${live}`, { verdict: "approve", force: "on" });
  expect((await approve(2)).status).toBe(409);
  expect((await approve(3)).status).toBe(303);
  expect((await team.call("GET", "/v1/records/deploy")).json.version).toBe(4);
});

test("a refused form comes back with the reason and what was typed", async () => {
  const { status, html } = await asAdmin("/tokens", { name: "reader", role: "admin", days: "30" });
  expect(status).toBe(409);
  expect(html).toMatch(/role="alert".*value="reader".*value="admin" selected/s);
});

test("search finds a record by task and by part of its name, and bad parameters are explained", async () => {
  for (const q of ["shipping releases", "eplo"]) {
    expect((await asAdmin(`?q=${q}`)).html).toContain('href="/console/records/deploy"');
  }
  expect((await asAdmin("?q=%22%3E%3Cb%3E%25")).html).not.toContain('"><b>%');
  const { status, html } = await asAdmin("?page=none");
  expect([status, html]).toEqual([400, expect.stringContaining("page")]);
});

test("a form says first what will be live, and each Unrevoke button lifts only what it names", async () => {
  for (const body of ["One.", "Two."]) await team.publish({ "form/SKILL.md": skill("form", "Form.", body) });
  expect((await asAdmin("/records/form/rollback")).html).toContain("Version 3 of form will be live, with the content");
  await asAdmin("/records/form/rollback?to=1", { reason: "Back" });
  expect((await asAdmin("/records/form/revoke?version=1")).html).toContain(
    "Versions 1 and 3 of form will be revoked. No version of form will be live.",
  );
  expect((await team.client.audit({ target: "form" })).entries).toHaveLength(3);

  await team.client.revoke("form", { version: 2 });
  await team.client.revoke("form", { reason: "All wrong" });
  const { html } = await asAdmin("/records/form/history");
  expect(html).toContain("Every version of form is revoked: All wrong.");
  expect(html.match(/form\/unrevoke[^"]*/g)).toEqual(["form/unrevoke", "form/unrevoke?version=2"]);
  expect((await asAdmin("/records/form/unrevoke?version=2")).html).toContain("The revocation of form still holds.");
});

test("a version and a submission are erased once the box is ticked, and their pages go on opening", async () => {
  await team.publish({ "spill/SKILL.md": skill("spill", "Spilled words.") });
  const [{ review }] = (await members.contributor.publish({ "spill/SKILL.md": skill("spill", "More.") })).pending;
  for (const path of ["/records/spill/erase?version=1", `/reviews/${review}/erase`]) {
    expect((await asAdmin(path, { reason: "A key" })).status).toBe(400);
    expect((await asAdmin(path)).html).not.toContain("done already");
    expect((await asAdmin(path, { reason: "A key", isSure: "on" })).status).toBe(303);
    expect((await asAdmin(path)).html).toContain("done already");
  }
  for (const path of ["/records/spill/history", "/withdrawn", "/reviews?state=all", "/audit"]) {
    const { status, html } = await asAdmin(path);
    expect([status, html.includes("spill"), html.includes("Spilled")], path).toEqual([200, true, false]);
  }
  expect((await asAdmin("/records/spill/raw")).status).toBe(410);
});

test("a View with a live link is saved only after the form has said what the link will serve", async () => {
  await team.client.saveView("public", { tags: [], names: ["deploy"] });
  const { id } = await team.client.share("public");
  const saved = async () => (await team.client.listViews()).views.find(({ name }) => name === "public").names;
  const { html } = await asAdmin("/views/public", { names: "s*" });
  expect(html).toMatch(new RegExp(`Link ${id} will serve 1 skill to anyone.*New to it: site\\.`));
  const [, shown] = /name="shown" value="(\w+)"/.exec(html);
  await asAdmin("/views/public", { names: "*", shown });
  expect(await saved()).toEqual(["deploy"]);
  await asAdmin("/views/public", { names: "s*", shown });
  expect(await saved()).toEqual(["s*"]);
});
