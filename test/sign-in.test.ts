import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { browserPath, launchBrowser } from "./support/browser.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { startProvider, visitor } from "./support/identity-provider.ts";
import { tree } from "./support/scratch.ts";
import { everyValue, sql } from "./support/storage.ts";
import { ADMIN, openTeam, startTeam } from "./support/team.ts";

const RULES = {
  SLUICE_OIDC_GROUPS: JSON.stringify({
    staff: { role: "contributor" },
    pay: { teams: ["payments"] },
    "pay-leads": { role: "maintainer", teams: ["payments"] },
    platform: { role: "admin" },
  }),
  SLUICE_OIDC_DOMAINS: '{"example.com": {}}',
};

let provider;
let team;
let pages;
beforeAll(async () => {
  provider = await startProvider();
  team = await startTeam({ env: { ...provider.env, ...RULES } });
  provider.serve(team.url);
  pages = `${team.url}/console`;
});
afterEach(() => void Object.assign(provider, { broken: undefined, givesRefreshTokens: true }));
afterAll(() => Promise.all([team.stop(), provider.stop()]));

const hire = (subject, ...groups) => provider.people.set(subject, { preferred_username: subject, groups });
const start = (body, headers) =>
  team.call("POST", "/sign-in/start", { token: null, body: { machine: "laptop", ...body }, headers });
const collect = (body) => team.call("POST", "/sign-in/collect", { token: null, body });
const approve = (subject, { code }, options) =>
  visitor(subject).visit(`${pages}/sign-in/machine`, { form: { code, answer: "approve" }, ...options });
const whoami = (token) => team.call("GET", "/v1/whoami", { token });
const statusOf = async (token) => (await whoami(token)).status;
const accountOf = async (name) => (await team.client.belongings(name)).account;

async function attempt(subject) {
  const { json: ticket } = await start();
  await approve(subject, ticket);
  return (await collect(ticket)).json;
}
async function signIn(subject, ...groups) {
  if (groups.length > 0) hire(subject, ...groups);
  const { token, error } = await attempt(subject);
  expect(error).toBeUndefined();
  return token;
}
async function inConsole(subject) {
  const browser = visitor(subject);
  await browser.visit(`${pages}/sign-in/start`);
  return { ...browser, isIn: async () => (await browser.visit(pages)).url.href === pages };
}

/** Moves every sign-in that far into the past. */
function wait(minutes) {
  const times = ["confirmed_at", "failing_since", "failed_at"].map((name) => `${name} = ${name} - ${minutes * 60_000}`);
  sql(
    team.data,
    `UPDATE sign_ins SET ${times}, expires_at = strftime('%FT%H:%M:%fZ', expires_at, '-${minutes} minutes')`,
  );
}

describe("who gets in", () => {
  test("groups give the role and the teams, and with them a private record", async () => {
    const [lead, staff] = [await signIn("lead", "staff", "pay-leads"), await signIn("staffer", "staff")];
    const teams = ["payments"];
    expect((await whoami(lead)).json).toMatchObject({ name: "lead", role: "maintainer", teams, maintains: teams });
    await team.publish({ "fraud/SKILL.md": skill("fraud", "Score a charge.") }, { owner: "payments", private: true });
    const read = async (token) => (await team.call("GET", "/v1/records/fraud", { token })).status;
    expect([await read(lead), await read(staff)]).toEqual([200, 404]);
    expect(await accountOf("staffer")).toMatchObject({ role: "contributor", signsIn: true });
  });

  test("an account at the provider is not enough, nor is an address that is not verified", async () => {
    provider.people.set("guest", { email: "guest@example.com", email_verified: false, groups: ["other"] });
    expect((await attempt("guest")).error).toEqual({
      code: "forbidden",
      message: expect.stringContaining("is in no group"),
    });
    await expect(accountOf("guest")).rejects.toThrow("Nobody is named");
    provider.people.get("guest").email_verified = true;
    expect((await whoami(await signIn("guest"))).json).toMatchObject({ name: "guest@example.com", role: "reader" });
  });

  test("an account goes by subject, and never by name", async () => {
    const holder = await team.as("taken", "maintainer", { teams: ["web"] });
    const first = (await whoami(await signIn("taken", "staff"))).json;
    expect(first).toMatchObject({ name: "taken-2", teams: [] });
    expect(await holder.client.whoami()).toMatchObject({ name: "taken", teams: ["web"] });
    provider.people.set("namesake", provider.people.get("taken"));
    provider.people.set("taken", { preferred_username: "renamed", groups: ["staff"] });
    expect((await whoami(await signIn("taken"))).json.id).toBe(first.id);
    expect((await whoami(await signIn("namesake"))).json.name).toBe("taken-3");
  });

  test("settings that do not say who may refuse sign-in, and tokens go on working", async () => {
    const open = await openTeam({ env: provider.env });
    const { status, json } = await open.call("POST", "/sign-in/start", { body: { machine: "laptop" } });
    expect([status, json.error.message]).toEqual([503, expect.stringContaining("Say who may sign in")]);
    const page = await visitor("lead").visit(`${open.url}/console/sign-in/start`);
    expect([page.status, page.text]).toEqual([503, expect.stringContaining("Say who may sign in")]);
    expect((await sluice(["login", open.url], { home: tree(), input: ADMIN })).stdout).toContain("admin role");
  });
});

describe("the console", () => {
  test.each([
    ["/console/usage?days=7", "/console/usage?days=7"],
    ["//127.0.0.1:9/console", "/console"],
  ])("after signing in, %s leads to %s", async (next, landing) => {
    const { url } = await visitor("lead").visit(`${pages}/sign-in/start?next=${encodeURIComponent(next)}`, {
      stopAt: ":9/",
    });
    expect(url.href).toBe(team.url + landing);
  });

  test("the provider's answer works only in the browser that asked, with its nonce and verifier", async () => {
    const stop = { stopAt: "/sign-in/callback?" };
    const [asker, other] = [visitor("lead"), visitor("staffer")];
    const { url } = await asker.visit(`${pages}/sign-in/start`, stop);
    expect((await other.visit(url)).status).toBe(400);
    await other.visit(`${pages}/sign-in/start`, stop);
    expect((await other.visit(url)).status).toBe(400);
    for (const part of ["nonce", "verifier"]) {
      const { url } = await asker.visit(`${pages}/sign-in/start`, stop);
      asker.cookies.set("sluice_attempt", asker.cookies.get("sluice_attempt").replace(`${part}%3D`, "$&x"));
      expect((await asker.visit(url)).text).toMatch(part === "nonce" ? /nonce/ : /invalid_grant/);
    }
    expect([asker, other].some(({ cookies }) => cookies.has("sluice_session"))).toBe(false);
  });

  test("a session is no token, a token is no session, and signing out ends it", async () => {
    const browser = await inConsole("lead");
    const cookie = browser.cookies.get("sluice_session");
    expect(await statusOf(cookie.split("=")[1])).toBe(401);
    expect((await visitor().visit(`${pages}/sign-in`, { form: { token: await signIn("lead") } })).status).toBe(401);
    expect(await browser.isIn()).toBe(true);
    await browser.visit(`${pages}/sign-out`, { form: {} });
    browser.cookies.set("sluice_session", cookie);
    expect(await browser.isIn()).toBe(false);
  });
});

describe("a machine's code", () => {
  test("is typed and never linked, says what it is for, and gives one token to the machine that asked", async () => {
    const { json: ticket } = await start({ machine: "<b>box\x1b" }, { "CF-Connecting-IP": "192.0.2.7" });
    const { visit } = visitor("lead");
    expect((await visit(`${pages}/sign-in/machine?code=${ticket.code}`)).text).not.toContain(ticket.code);
    const { text } = await visit(`${pages}/sign-in/machine`, {
      form: { code: ticket.code.toLowerCase().replace("-", " ") },
    });
    expect(text).toMatch(/another network.*&lt;b&gt;box.*192\.0\.2\.7/s);
    expect(text).not.toContain("\x1b");
    expect((await approve("lead", ticket, { headers: { Origin: "http://127.0.0.1:9" } })).status).toBe(403);
    expect((await collect(ticket)).json).toEqual({});
    await approve("lead", ticket);
    expect((await approve("staffer", ticket)).status).toBe(404);
    expect((await collect({ ...ticket, secret: "guess" })).status).toBe(401);
    expect((await whoami((await collect(ticket)).json.token)).json.name).toBe("lead");
    expect((await collect(ticket)).status).toBe(401);
  });

  test("a link that someone else approves gives its sender nothing", async () => {
    const { json: ticket } = await start({ port: 4444 });
    const { url } = await approve("lead", ticket, { stopAt: ":4444/" });
    for (const proof of [undefined, "guess"]) expect((await collect({ ...ticket, proof })).json).toEqual({});
    expect((await collect({ ...ticket, proof: url.searchParams.get("proof") })).json.token).toMatch(/^sluice_/);
  });

  test("the machine hears of a denial, here or at the provider", async () => {
    const { json: ticket } = await start();
    await visitor().visit(`${pages}/sign-in/machine`, { form: { code: ticket.code, answer: "deny" } });
    expect((await collect(ticket)).json.error.message).toContain("denied");
    expect((await attempt("")).error.message).toContain("access_denied");
  });

  test("only so many wait, from one address and in all, a few addresses keep nobody out, and they expire", async () => {
    const expire = () => sql(team.data, "UPDATE machine_requests SET asked_at = asked_at - 600000");
    const from = (host) => start({}, { "CF-Connecting-IP": `192.0.2.${host}` });
    const admitted = async (host) =>
      (await Promise.all(Array.from({ length: 31 }, () => from(host)))).filter(({ status }) => status === 201).length;
    const { json: early } = await start();
    expire();
    expect((await collect(early)).status).toBe(401);
    const counts = [];
    for (let host = 1; host <= 7; host++) counts.push(await admitted(host));
    expect(counts).toEqual([30, 30, 30, 30, 30, 30, 28]);
    const { json: newcomer } = await from(8);
    await admitted(1);
    expect((await collect(newcomer)).json).toEqual({});
    expect(sql(team.data, "SELECT count(*) AS count FROM machine_requests").count).toBe(200);
    expire();
    const fromOneHost = Array.from({ length: 31 }, (_, n) => start({}, { "CF-Connecting-IP": `2001:db8::${n + 1}` }));
    expect((await Promise.all(fromOneHost)).filter(({ status }) => status === 201)).toHaveLength(30);
    expire();
    expect((await start()).status).toBe(201);
    expect(sql(team.data, "SELECT count(*) AS count FROM machine_requests").count).toBe(1);
  });
});

describe("renewal", () => {
  test("happens once however many ask, and follows a change of groups", async () => {
    const token = await signIn("mover", "staff", "pay-leads");
    await team.client.addMember("web", "mover");
    hire("mover", "staff");
    const issued = provider.refreshTokens.length;
    expect((await whoami(token)).json.role).toBe("maintainer");
    for (const round of [1, 2]) {
      wait(16);
      for (const { json } of await Promise.all(Array.from({ length: 5 }, () => whoami(token))))
        expect(json).toMatchObject({ role: "contributor", teams: ["web"] });
      expect(provider.refreshTokens).toHaveLength(issued + round);
    }
  });

  test.each([
    ["the provider", (subject) => provider.people.delete(subject)],
    ["the last group", (subject) => hire(subject)],
  ])("leaving %s ends the machine's sign-in, the console's, and their tokens", async (what, leave) => {
    const name = `leaver of ${what}`;
    const token = await signIn(name, "staff");
    const browser = await inConsole(name);
    const own = await team.as(`${name} script`, "reader", { account: name });
    const byToken = visitor();
    await byToken.visit(`${pages}/sign-in`, { form: { token: own.token } });
    wait(16);
    expect([await statusOf(own.token), await statusOf(token), await browser.isIn()]).toEqual([200, 200, true]);
    leave(name);
    wait(16);
    expect((await whoami(own.token)).json.error.message).toContain("only while");
    expect([await statusOf(token), await browser.isIn()]).toEqual([401, false]);
    expect((await byToken.visit(pages)).url.pathname).toBe("/console/sign-in");
    expect((await accountOf(name)).role).toBeNull();
  });

  test("an outage is borne for a bounded time, and a sign-in recovers from it", async () => {
    const token = await signIn("patient", "staff");
    provider.broken = "/token";
    const after = (minutes) => {
      wait(minutes);
      return statusOf(token);
    };
    expect([await after(16), await after(200), await after(45)]).toEqual([200, 200, 401]);
    provider.broken = undefined;
    expect(await after(2)).toBe(200);
    // After a weekend there is no grace left, but nor is this a refusal. The refresh token has rotated by now.
    provider.broken = "/me";
    expect([await after(3000), await after(241)]).toEqual([503, 401]);
    provider.broken = undefined;
    expect(await after(2)).toBe(200);
  });

  test("with no refresh token, a sign-in expires", async () => {
    provider.givesRefreshTokens = false;
    const token = await signIn("brief", "staff");
    wait(11 * 60);
    expect(await statusOf(token)).toBe(200);
    wait(61);
    expect((await whoami(token)).json.error).toEqual({
      code: "unauthorized",
      message: "Your sign-in has ended. Run `sluice login`.",
    });
  });
});

describe("accounts that sign in", () => {
  test("outlast their last token", async () => {
    const token = await signIn("keeper", "staff");
    await team.as("keeper script", "reader", { account: "keeper" });
    await team.call("DELETE", "/v1/tokens/keeper script");
    expect(await statusOf(token)).toBe(200);
  });

  test("end with offboarding, and stay out through a restore, until an admin readmits them", async () => {
    const [token, browser] = [await signIn("gone", "pay"), await inConsole("gone")];
    const member = await signIn("member", "staff", "pay");
    const folder = tree();
    await backUp(team.client, folder, () => {});
    const stored = everyValue(team.data);
    for (const secret of [token, ...provider.refreshTokens]) expect(stored).not.toContain(secret);
    const manifests = fs.globSync(path.join(folder, "*.json")).map((file) => fs.readFileSync(file, "utf8"));
    expect(manifests.join()).toContain(provider.issuer);
    expect(manifests.join()).not.toContain(sql(team.data, "SELECT max(refresh_token) AS one FROM sign_ins").one);

    const { json: approved } = await start();
    await approve("gone", approved);
    const { account, sessions } = await team.client.offboard("gone");
    expect(sessions.map(({ machine }) => machine)).toEqual([undefined, "laptop"]);
    expect([await statusOf(token), await browser.isIn(), (await collect(approved)).status]).toEqual([401, false, 401]);
    hire("member", "staff");
    wait(16);
    expect((await whoami(member)).json.teams).toEqual([]);

    await restore(team.client, folder, true, () => {});
    expect((await whoami(member)).json.teams).toEqual([]);
    expect((await attempt("gone")).error.message).toContain("was offboarded");
    expect((await sluice(["readmit", "gone"], { home: tree(), env: team.env })).stdout).toContain("can sign in again");
    expect((await whoami(await signIn("gone"))).json.id).not.toBe(account.id);
    expect(await statusOf(token)).toBe(401);
  });
});

describe.skipIf(!browserPath && !process.env.CI)("in Chromium", () => {
  let browser;
  let page;
  const complaints = [];
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  async function logInAtProvider() {
    await page.getByLabel("User").fill("operator");
    await press("Log in");
  }

  /** Starts `sluice login` or `join`, with nothing on standard input. */
  function login(home, env, command = "login") {
    const options = { env: { PATH: process.env.PATH, HOME: home, ...env }, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(process.execPath, [SLUICE, command, team.url], options);
    onTestFinished(() => void child.kill());
    let said = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (said += chunk));
    return { said: () => said, ended: once(child, "close").then(([code]) => code) };
  }
  const eventually = (read) => vi.waitUntil(read, { timeout: 30_000 });
  const savedToken = (home) => JSON.parse(fs.readFileSync(path.join(home, ".sluice/login.json"), "utf8")).token;

  beforeAll(async () => {
    hire("operator", "platform");
    browser = await launchBrowser();
    page = await browser.newPage();
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  });
  afterAll(async () => {
    await browser.close();
    expect(complaints).toEqual([]);
  });

  test("the console signs in, and goes on to the page that was asked for", async () => {
    await page.goto(`${pages}/audit`);
    await page.getByRole("link", { name: "Sign in with your company account" }).click();
    await logInAtProvider();
    await page.getByText("to the console").first().waitFor();
    expect(page.url()).toBe(`${pages}/audit`);
  });

  test("an admin sees someone's machines, and readmits them after offboarding", async () => {
    await signIn("returner", "staff");
    await page.goto(`${pages}/people/returner`);
    await page.getByText("Signed in on laptop").waitFor();
    await team.client.offboard("returner");
    await page.reload();
    await press("Readmit");
    await page.getByRole("dialog").getByRole("button", { name: "Readmit" }).click();
    await page.getByText("returner can sign in again").waitFor();
    expect(await statusOf(await signIn("returner"))).toBe(200);
  });

  test("`sluice login` opens a browser, `join` shows a code, and a later login or a logout ends it", async () => {
    const home = tree({
      browser: '#!/bin/sh\necho "$1" > "$HOME/opening" && mv "$HOME/opening" "$HOME/opened"',
      ".pi/agent/settings.json": {},
    });
    fs.chmodSync(path.join(home, "browser"), 0o755);
    async function confirm({ said, ended }) {
      await press("Approve and sign in");
      await logInAtProvider();
      await page.getByText("go back to your terminal").waitFor();
      expect([await ended, said()]).toEqual([0, expect.stringContaining("as operator, with the admin role")]);
      return savedToken(home);
    }

    const byBrowser = login(home, { BROWSER: path.join(home, "browser") });
    await eventually(() => fs.existsSync(path.join(home, "opened")));
    await page.goto(fs.readFileSync(path.join(home, "opened"), "utf8"));
    const first = await confirm(byBrowser);

    const byCode = login(home, { SSH_CONNECTION: "remote", PATH: path.dirname(process.execPath) }, "join");
    const [, address, code] = await eventually(() => byCode.said().match(/open (\S+)\nand type the code (\S+)/));
    await page.goto(address);
    await page.getByLabel("Code").fill(code);
    await press("Continue");
    const second = await confirm(byCode);
    expect(byCode.said()).toContain("Set up Pi");

    expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);
    expect((await sluice(["logout"], { home })).stdout).toContain("The sign-in has ended");
    expect(await statusOf(second)).toBe(401);
  });
});
