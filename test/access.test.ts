import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { app } from "../worker/app.ts";
import { skill } from "./support/files.ts";
import { ALLOWED, mcpCallsFor, PRINCIPALS, requestFor } from "./support/routes.ts";
import { startTeam } from "./support/team.ts";

// The app is imported only for its list of routes, and Vite would run the page's script.
vi.mock("../worker/console/assets/index.ts", () => ({}));

const ROUTES = [
  ...new Set(app.routes.filter(({ method }) => method !== "ALL").map(({ method, path }) => `${method} ${path}`)),
];
const TASK = "score this chargeback before the refund";

const files = (name, description, body) => ({
  [`${name}/SKILL.md`]: skill(
    name,
    `${description}\nexamples: ["${TASK}"]\ntags: [money]\naliases: [${name}-alias]`,
    body,
  ),
});

/** A company with one of each kind of principal, and a public record of `payments` with a change that waits. */
async function startCompany() {
  const team = await startTeam();
  const people = {
    nobody: {},
    stranger: { token: "sluice_unknown", cookie: `sluice_session=${"0".repeat(64)}` },
    reader: await team.as("reader", "reader"),
    member: await team.as("member", "reader", { teams: ["payments"] }),
    contributor: await team.as("contributor", "contributor"),
    rival: await team.as("rival", "maintainer", { teams: ["web"] }),
    maintainer: await team.as("maintainer", "maintainer", { teams: ["payments"] }),
    admin: await team.as("admin", "admin"),
  };
  await team.as("spare", "reader", { teams: ["payments"] });

  async function send({ token, cookie }, { method, path, fields }) {
    const isPage = path.startsWith("/console");
    const body = isPage ? new URLSearchParams(fields) : JSON.stringify(fields);
    const headers = isPage
      ? { Origin: team.url, ...(cookie && { Cookie: cookie }) }
      : {
          "Content-Type": "application/json",
          Accept: "application/json, text/event-stream",
          ...(token && { Authorization: `Bearer ${token}` }),
        };
    const response = await fetch(team.url + path, {
      method,
      headers,
      redirect: "manual",
      body: method === "GET" ? undefined : body,
    });
    return { status: response.status, headers: response.headers, text: await response.text() };
  }
  for (const person of Object.values(people).filter(({ client }) => client)) {
    const { headers } = await send({}, { method: "POST", path: "/console/sign-in", fields: { token: person.token } });
    person.cookie = headers.get("Set-Cookie").split(";")[0];
  }

  for (const body of ["One.", "Two."])
    await people.maintainer.publish(files("refunds", "Issue a refund.", body), { owner: "payments" });
  const [{ review }] = (await people.contributor.publish(files("refunds", "Issue a refund.", "Three."))).pending;
  await team.client.saveView("everything", { names: ["*"], tags: ["money"] });
  const key = (await team.client.share("everything")).path.split("/")[2];
  const { snapshot } = await team.client.recordAt("refunds", 2);
  const { id: feedback } = await team.client.sendFeedback({ kind: "helpful", name: "refunds" });
  const target = { feedback, name: "refunds", snapshot, review, key, mirror: "upstream", task: TASK, base: 0 };
  const mcp = (who, [method, params]) =>
    send(people[who], { method: "POST", path: "/v1/mcp", fields: { jsonrpc: "2.0", id: 1, method, params } });
  return { ...team, people, target, mcp, send: (who, request) => send(people[who], request) };
}

/** Gives `payments` a private record, with all that one can have. Each of its texts has the word "quokka". */
async function addSecret({ people: { maintainer, contributor }, client, target }) {
  const name = "quokka-fraud";
  const terms = { owner: "payments", private: true };
  const publish = (body) =>
    maintainer.publish(files(name, "Score a chargeback or a refund, quokka.", `${body} quokka`), terms);
  for (const body of ["One", "Two", "Three", "Four"]) await publish(body);
  const { snapshot } = await client.recordAt(name, 1);
  await maintainer.client.revoke(name, { version: 2, reason: "quokka" });
  await maintainer.client.revoke(name, { version: 3 });
  await maintainer.client.unrevoke(name, { version: 3 });
  await maintainer.client.rollback(name, { to: 1 });
  await client.erase(name, { version: 4, reason: "quokka" });
  await client.reportUsage({ id: "one", counts: [{ name, version: 1, offered: 5, loaded: 4, named: 3 }] });
  await client.saveView("everything", { names: ["*", "Quokka Fraud"], tags: ["money"] });
  const subscription = { name: "quokka-upstream", type: "git", location: "https://git.example/quokka.git" };
  await client.publish({ base: 0, subscription, records: [], ...terms });

  await client.addMember("payments", "contributor");
  const change = files(name, "Quokka.", "quokka");
  const [{ review }] = (await contributor.publish({ ...change, ...files("quokka-new", "Quokka.", "quokka") }, terms))
    .pending;
  const { id: feedback } = await contributor.client.sendFeedback({ kind: "unhelpful", name, note: "quokka" });
  await client.removeMember("payments", "contributor");
  return { ...target, feedback, name, snapshot, review, mirror: subscription.name };
}

/** Both have the same public records and people. Only `knowing` has the private record. */
let knowing;
let innocent;
beforeAll(async () => {
  [knowing, innocent] = await Promise.all([startCompany(), startCompany()]);
});
afterAll(() => Promise.all([knowing.stop(), innocent.stop()]));

test("the table of routes and MCP tools is whole", async () => {
  expect([...ALLOWED.keys()].sort()).toEqual(ROUTES.toSorted());
  const { text } = await innocent.mcp("reader", ["tools/list", {}]);
  const tools = [...text.matchAll(/"name":"(\w+)"/g)].map(([, name]) => name);
  expect(tools).toContain("skill_read");
  expect(Object.keys(mcpCallsFor({}))).toEqual(expect.arrayContaining(tools));
});

describe("a private record", () => {
  let secret;
  beforeAll(async () => {
    secret = await addSecret(knowing);
  });

  /** Without what differs between any two Workers: times, random ids, and the count of changes. */
  const plain = ({ status, text }, { url }) => ({
    status,
    text: text
      .replaceAll(url, "URL")
      .replace(/\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.Z]*/g, "TIME")
      .replace(/just now|\d+ \w+ ago/g, "TIME")
      .replace(/\b(?:[0-9a-f]{10}|[0-9a-f]{16}|[0-9a-f]{32}|[0-9a-f]{48}|[0-9a-f-]{36})\b/g, "ID")
      .replace(/"revision":\d+|name="seen" value="\d+"/g, "REVISION"),
  });

  /** Every route and MCP call about a target, and the pages' searches for it. */
  function callsAbout(target) {
    const requests = ROUTES.filter((route) => !route.includes("/sign-")).map((route) => [
      route,
      (key) => requestFor(route, { ...target, key }),
    ]);
    const queries = [
      "/console?q=chargeback",
      "/console?q=fraud",
      "/console?tag=money",
      "/console?view=everything",
      "/console?owner=payments",
      `/v1/usage?name=${target.name}`,
      `/v1/machines?name=${target.name}`,
      "/v1/reviews?state=all",
      "/console/reviews?state=all",
      "/v1/records?since=1",
    ];
    return [
      ...[...requests, ...queries.map((path) => [path, () => ({ method: "GET", path })])].map(([label, request]) => [
        label,
        (company, who) => company.send(who, request(company.target.key)),
      ]),
      ...Object.entries(mcpCallsFor(target)).map(([label, call]) => [label, (company, who) => company.mcp(who, call)]),
    ];
  }

  test.each(["reader", "contributor", "rival"])("is to an outsider as if it had never been: %s", async (who) => {
    for (const [label, call] of callsAbout(secret)) {
      const [told, untold] = await Promise.all(
        [knowing, innocent].map(async (company) => plain(await call(company, who), company)),
      );
      expect.soft(told, label).toEqual(untold);
    }
  });

  test("but for its name being taken", async () => {
    const { refused } = await knowing.people.rival.publish(files(secret.name, "Mine."), { owner: "web" });
    expect(refused.map(({ message }) => message)).toEqual([`The name "${secret.name}" is taken. Choose another.`]);
  });

  test("reaches its team by those same ways", async () => {
    const reads = callsAbout(secret).filter(
      ([label]) => !/^(?:POST|PUT|DELETE) /.test(label) || /decisions|thefts|checks/.test(label),
    );
    const silent = [];
    for (const [label, call] of reads)
      if (!/quokka/i.test((await call(knowing, "maintainer")).text)) silent.push(label);
    const ways = [
      "GET /v1/records",
      "POST /v1/decisions",
      "POST /v1/thefts",
      "POST /v1/checks",
      "GET /v1/health",
      "GET /console/health",
      "GET /v1/usage",
      "GET /v1/feedback",
      "GET /v1/views",
      "GET /v1/subscriptions",
      "GET /v1/reviews",
      "GET /console",
      "GET /console/withdrawn",
      "GET /console/usage",
      "skill_search",
      "skill_read",
      "skills/list",
    ];
    expect(ways.filter((label) => silent.includes(label) || !reads.some(([read]) => read === label))).toEqual([]);
    expect(silent).toContain("GET /shared/:key/.well-known/agent-skills/index.json");
  });
});

describe("every route", () => {
  const isRefusal = ({ status, headers, text }) =>
    [401, 403].includes(status) ||
    headers.get("Location")?.startsWith("/console/sign-in") ||
    text.includes('"code":"forbidden"') ||
    // A submission or feedback is not even found by those who may not see it.
    /There is no (?:review \d|feedback )/.test(text);

  test("refuses those who may not use it, and changes nothing for them", async () => {
    const before = await innocent.client.audit({ limit: 1 });
    for (const route of ROUTES) {
      const others = PRINCIPALS.filter((who) => !ALLOWED.get(route).includes(who));
      const replies = await Promise.all(others.map((who) => innocent.send(who, requestFor(route, innocent.target))));
      expect
        .soft(
          others.filter((_, at) => !isRefusal(replies[at])),
          route,
        )
        .toEqual([]);
    }
    for (const call of Object.values(mcpCallsFor(innocent.target)))
      for (const who of ["nobody", "stranger"]) expect((await innocent.mcp(who, call)).status).toBe(401);
    expect(await innocent.client.audit({ limit: 1 })).toEqual(before);
  });

  test("answers those who may", async () => {
    for (const [label, call] of Object.entries(mcpCallsFor(innocent.target)))
      for (const who of ALLOWED.get("POST /v1/mcp"))
        expect
          .soft((await innocent.mcp(who, call)).text, `${label} as ${who}`)
          .toMatch(/^(?!.*"isError":true).*"result"/s);
    // What only reads goes first, while all that it reads is still there.
    const isRead = (route) => route.startsWith("GET ");
    const routes = ROUTES.filter((route) => !route.includes("/sign-"));
    for (const route of [...routes.filter(isRead), ...routes.filter((route) => !isRead(route))]) {
      for (const who of ALLOWED.get(route)) {
        const reply = await innocent.send(who, requestFor(route, innocent.target));
        const isFault = isRefusal(reply) || reply.status === 500 || (isRead(route) && reply.status === 404);
        expect.soft(isFault, `${route} as ${who}: ${reply.status}`).toBeFalsy();
      }
    }
  });
});
