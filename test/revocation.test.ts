import fs from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fillerSkills, skill } from "./support/files.ts";
import { countIn, textOf } from "./support/model-mock.ts";
import { openAgent, openSession } from "./support/sessions.ts";
import { advertisedIn, ageChecks, namesIn } from "./support/shim.ts";
import { startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish(fillerSkills(30));
});
afterAll(() => team.stop());

const publish = (name, description, body) => team.publish({ [`${name}/SKILL.md`]: skill(name, description, body) });

test("a session hears of a rollback, a revocation and its lifting, and its use is counted", async () => {
  const [named, offered] = ["named-one", "offered-one"];
  const topic = "zebra stripes";
  await publish(named, "Plain.", "Good body.");
  await publish(named, "Plain.", "Bad body.");
  await publish(offered, `All about ${topic}.`, "Offered body.");
  const session = await openAgent("pi", { env: team.env });
  const later = (change) => change.then(() => ageChecks(session.home));

  const { location } = advertisedIn(await session.ask(`$${named}@team@2 ${topic}`))[0];
  expect(await session.use("read", { path: location })).toContain("Offered body.");
  await session.use("read", { path: `skill://${offered}` });

  await later(team.client.rollback(named));
  const afterRollback = textOf(await session.ask(`$${named}`));
  expect(afterRollback).toContain(`The team rolled back version 2 of ${named}`);
  expect(afterRollback).toContain("Good body.");

  await later(team.client.revoke(offered, { reason: "It leaks." }));
  expect(await session.use("bash", { command: `cat ${location}` })).toMatch(
    /revoked version 1 of offered-\w+: It leaks/,
  );
  expect(fs.existsSync(location)).toBe(false);
  await session.use("bash", { command: "true" });
  expect(countIn(session.run.requests.at(-1), 'standing="revoked"')).toBe(1);
  expect(session.notices()).toContainEqual(expect.stringMatching(/It leaks.*This conversation holds it/));

  await later(team.client.revoke(named, { version: 2 }));
  await session.rpc({ type: "new_session" });
  const fresh = await session.ask(`$${named}@team@2 $${offered} ${topic}`);
  expect([countIn(fresh, "Not loaded. The team revoked"), countIn(fresh, " body."), namesIn(fresh)]).toEqual([
    2,
    0,
    [],
  ]);

  await session.ask(`$${named}`);
  await later(team.client.revoke(named, { reason: "Retired." }));
  await session.ask("thanks");
  await expect.poll(() => session.notices().at(-1)).toContain("Retired.");
  await session.ask(`$${named}`);
  await later(team.client.unrevoke(named));
  expect(textOf(await session.ask(`$${named}`))).toContain("is no longer revoked");

  await session.close();
  const { versions } = await team.client.usage();
  expect(versions.filter(({ name }) => name.endsWith("-one"))).toEqual([
    { name: named, version: 3, offered: 0, loaded: 0, named: 3 },
    { name: offered, version: 1, offered: 1, loaded: 1, named: 0 },
    { name: named, version: 2, offered: 0, loaded: 0, named: 1 },
  ]);
});

test("one who opts out sends no counts", async () => {
  const session = await openSession("pi", { env: { ...team.env, SLUICE_USAGE: "off" } });
  expect(textOf(await session.ask("$filler-3"))).toContain("Filler text3.");
  await session.close();
  expect((await team.client.usage({ name: "filler-3" })).versions).toEqual([]);
});
