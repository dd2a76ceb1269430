import { expect, test } from "vitest";
import { fillerSkills, skill } from "./support/files.ts";
import { sql } from "./support/storage.ts";
import { openTeam } from "./support/team.ts";

const picksFor = async (team, task) =>
  (await team.call("POST", "/v1/decisions", { body: { task } })).json.picks.map(({ name }) => name);
const indexedRevision = ({ data }) => sql(data, "SELECT value FROM state WHERE key = 'indexedRevision'").value;

test("changes rank at once, are merged in the background, and the stored index serves after a restart", async () => {
  const team = await openTeam();
  await team.publish({
    ...fillerSkills(30),
    "a/SKILL.md": skill("first", "Zebra stripes."),
    "b/SKILL.md": skill("second", "Walrus tusks."),
  });
  await expect.poll(() => indexedRevision(team)).toBe(32);

  await team.publish({ "a/SKILL.md": skill("first", "Giraffe necks.") });
  await team.client.remove("second");
  const answers = (worker) =>
    Promise.all(["zebra stripes", "walrus tusks", "giraffe necks"].map((task) => picksFor(worker, task)));
  expect(await answers(team)).toEqual([[], [], ["first"]]);
  await expect.poll(() => indexedRevision(team)).toBe(34);
  await team.stop();

  // An index rebuilt from the rows would now find nothing.
  sql(team.data, "UPDATE snapshots SET description = ''");
  expect(await answers(await openTeam({ data: team.data }))).toEqual([[], [], ["first"]]);
});

test("signatures of another version are recomputed and reach clients, and a newer database is refused", async () => {
  const team = await openTeam();
  await team.publish({
    "a/SKILL.md": skill("a", "Plain.", "Zebra zebra."),
    "a/agents/openai.yaml": "policy:\n  allow_implicit_invocation: false",
  });
  const before = await team.client.head();
  await team.stop();
  sql(team.data, "UPDATE snapshots SET signature = 'old:1', manual_only = 0, description = '', signature_version = 0");
  sql(team.data, "INSERT OR REPLACE INTO state VALUES ('signatureVersion', 0)");

  const upgraded = await openTeam({ data: team.data });
  const changed = async () => (await upgraded.client.changesSince(before)).changes.get("a");
  await expect
    .poll(changed)
    .toMatchObject({ version: 1, signature: "zebra:4", manualOnly: true, description: "Plain." });
  await upgraded.stop();

  sql(team.data, "UPDATE state SET value = 99 WHERE key = 'format'");
  await expect((await openTeam({ data: team.data })).client.head()).rejects.toThrow(/has format 99.*Upgrade Sluice/);
});

test("a client that knew a replaced catalog is given the whole new one", async () => {
  const team = await openTeam();
  await team.publish(fillerSkills(2));
  const head = await team.client.head();
  for (const difference of [{ catalog: "another", revision: 1 }, { revision: 9 }, { era: "another" }]) {
    const { isWhole, changes } = await team.client.changesSince({ ...head, ...difference });
    expect([isWhole, changes.size]).toEqual([true, 2]);
  }
});
