import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { fillerSkills, skill } from "./support/files.ts";
import { textOf } from "./support/model-mock.ts";
import { faults } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { openSession } from "./support/sessions.ts";
import { advertisedIn, ageChecks, namesIn } from "./support/shim.ts";
import { behindProxy, startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(200),
    "deploy/SKILL.md": skill("deploy"),
    "postgres-tuning/SKILL.md": skill("postgres-tuning", "Speed up slow Postgres queries."),
  });
});
afterAll(() => team.stop());

describe("on Pi", () => {
  test("with the Worker down, what is cached works and the user is told once", async () => {
    const { proxy, env } = await behindProxy(team);
    const online = await openSession("pi", { env });
    await online.ask("$deploy");
    await online.close();
    proxy.close();
    ageChecks(online.home);

    const script = (body, n) => (n === 1 && { tool: "read", args: { path: advertisedIn(body)[0].location } }) || "ok";
    const session = await openSession("pi", { env, root: online.root, script });
    expect(textOf(await session.ask("$deploy"))).toContain("The body of deploy.");
    ageChecks(online.home);
    const { requests } = await session.step("a slow Postgres query");
    expect(namesIn(requests[0])).toEqual(["postgres-tuning"]);
    expect(textOf(requests[1].messages.at(-1))).toMatch(/Cannot use the Worker.*ECONNREFUSED/);
    expect(session.notices()).toEqual([expect.stringMatching(/Cannot use the Worker.*Cached skills still work/)]);

    expect(await session.ask("$filler-1")).toBeUndefined();
    expect(session.notices()[1]).toMatch(/nothing was sent. \$filler-1: Cannot use the Worker/);
  });
});

test("a warm prompt calls nobody, and an offer goes ahead of a check that hangs", async () => {
  const { proxy, env } = await behindProxy(team);
  const session = await openSession("pi", { env });
  await session.ask("$deploy");
  const calls = proxy.paths.length;
  await session.ask("$deploy and $HOME");
  await session.ask("hello");
  expect(proxy.paths).toHaveLength(calls);

  let isCheckOver = false;
  proxy.fault = (_, res) => res.on("close", () => (isCheckOver = true));
  ageChecks(session.home);
  expect(namesIn(await session.ask("a slow Postgres query"))).toEqual(["postgres-tuning"]);
  await expect.poll(() => proxy.paths.some((url) => url.includes("/records?since=2"))).toBe(true);
  expect(isCheckOver).toBe(false);
});

test("the Worker's refusal of a token turns the cache off, and a proxy's 403 does not", async () => {
  const { proxy, env } = await behindProxy(team, await team.token("leaver"));
  const session = await openSession("pi", { env });
  await session.ask("$deploy");

  const loadsInNewSession = async () => {
    await session.rpc({ type: "new_session" });
    ageChecks(session.home);
    const request = await session.ask("$deploy");
    return request ? textOf(request).includes("The body of deploy.") : "blocked";
  };
  proxy.fault = faults.html(403);
  expect(await loadsInNewSession()).toBe(true);

  proxy.fault = undefined;
  await team.client.revokeToken("leaver");
  expect(await loadsInNewSession()).toBe("blocked");
  expect(session.notices().at(-2)).toMatch(/refused your token.*sluice login/);

  proxy.fault = faults.drop;
  expect(await loadsInNewSession()).toBe("blocked");
});

test("sessions that start together share one cache, and see a new version and a removal", async () => {
  await team.publish({
    "moving/SKILL.md": skill("moving", "Changes.", "Version one."),
    "gone/SKILL.md": skill("gone"),
  });
  const { proxy, env } = await behindProxy(team);
  const home = tree();
  const sessions = await Promise.all([1, 2, 3].map(() => openSession("pi", { env: { ...env, SLUICE_HOME: home } })));
  const askAll = (prompt) => Promise.all(sessions.map(async (session) => textOf(await session.ask(prompt))));
  for (const text of await askAll("$moving")) expect(text).toContain("Version one.");

  await team.publish({ "moving/SKILL.md": skill("moving", "Changes.", "Version two.") });
  await team.client.remove("gone");
  ageChecks(home);
  proxy.paths.length = 0;
  await sessions[0].ask("$moving");
  for (const text of await askAll("$moving $gone")) {
    expect(text).toContain("Version two.");
    expect(text).not.toContain("The body of gone.");
  }
  expect(proxy.paths).toEqual([expect.stringContaining("/records?since="), expect.stringContaining("/snapshots/")]);
  expect(sessions.flatMap((session) => session.notices())).toEqual([]);
  expect(fs.globSync(path.join(home, "**/.*.tmp"))).toEqual([]);
});
