import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ErrorBody } from "../shared/api/errors.ts";
import { archiveOf } from "./support/archives.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { ADMIN, startTeam } from "./support/team.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    ...fillerSkills(40),
    "pg/SKILL.md": skill("pg", "Tune slow queries.", "Vacuum the table, and vacuum its indexes."),
  });
});
afterAll(() => team.stop());

const failure = ({ status, json }) => [status, ErrorBody.parse(json).error.code];
const decide = async (body) => (await team.call("POST", "/v1/decisions", { body })).json.picks;

test("every /v1 route in the OpenAPI document answers to its least role and to none below it", async () => {
  const { json: document } = await team.call("GET", "/openapi.json", { token: null });
  const roles = ["reader", "contributor", "maintainer", "admin"];
  const tokens = await Promise.all(
    roles.map(async (role) => (await team.as(`matrix-${role}`, role, { teams: ["matrix"] })).token),
  );
  for (const [route, methods] of Object.entries(document.paths).filter(([path]) => path.startsWith("/v1/"))) {
    for (const [method, { description }] of Object.entries(methods)) {
      const call = (token) => team.call(method.toUpperCase(), route.replace(/{\w+}/g, "absent"), { token });
      expect(failure(await call(null))).toEqual([401, "unauthorized"]);
      expect(failure(await call("sluice_unknown"))).toEqual([401, "unauthorized"]);
      const statuses = await Promise.all(tokens.map(async (token) => (await call(token)).status));
      const role = roles[statuses.findIndex((status) => status !== 403)];
      expect(description).toBe(`Least role: ${role}.`);
      expect(statuses.at(-1)).not.toBe(403);
    }
  }
  expect(document.components.schemas.DecisionRequest.properties.task.maxLength).toBe(65_536);
});

test("a token is stored only as a hash, is never listed, and stops working when revoked", async () => {
  const token = await team.token("ci bot", "contributor");
  expect((await team.call("GET", "/v1/whoami", { token })).json).toMatchObject({ name: "ci bot", role: "contributor" });
  await expect(team.token("ci bot")).rejects.toThrow(/exists/);
  expect(JSON.stringify(await team.client.listTokens())).not.toContain(token);
  const stored = Buffer.concat(fs.globSync(path.join(team.data, "**/*.sqlite*")).map((file) => fs.readFileSync(file)));
  expect([stored.includes("ci bot"), stored.includes(token), stored.includes(ADMIN)]).toEqual([true, false, false]);

  await team.client.revokeToken("ci bot");
  expect(failure(await team.call("GET", "/v1/whoami", { token }))).toEqual([401, "unauthorized"]);
  expect(await team.token("ci bot")).not.toBe(token);
});

test("with no admin secret it refuses everyone and says what to set", async () => {
  const bare = await startTeam({ adminToken: "" });
  const [health, refused] = [
    await bare.call("GET", "/healthz", { token: null }),
    await bare.call("GET", "/v1/records"),
  ];
  await bare.stop();
  expect(health.status).toBe(200);
  expect(failure(refused)).toEqual([503, "not_configured"]);
  expect(refused.json.error.message).toContain("wrangler secret put SLUICE_ADMIN_TOKEN");
});

test("bad requests all get the one error shape", async () => {
  const post = (body, headers) => team.call("POST", "/v1/decisions", { body, headers });
  const json = { "Content-Type": "application/json" };
  expect(failure(await team.call("GET", "/nowhere"))).toEqual([404, "not_found"]);
  expect(failure(await team.call("GET", "/v1/records/absent"))).toEqual([404, "not_found"]);
  expect(failure(await team.call("GET", `/v1/snapshots/${"0".repeat(64)}`))).toEqual([404, "not_found"]);
  expect(failure(await team.call("GET", "/v1/records?limit=5000"))).toEqual([400, "invalid_request"]);
  expect(failure(await team.call("POST", "/v1/snapshots", { body: {} }))).toEqual([400, "invalid_request"]);
  expect(failure(await post("{", json))).toEqual([400, "invalid_request"]);
  expect(failure(await post("task=x"))).toEqual([400, "invalid_request"]);
  expect((await post({ task: "x".repeat(65_537) })).json.error.message).toMatch(/^task: .*65536/);
  expect(failure(await post(`"${"x".repeat(9 * 2 ** 20)}"`, json))).toEqual([413, "too_large"]);
});

test("pages cover the catalog, a delta has changes and removals, and an unchanged catalog is a 304", async () => {
  const names = [];
  let page = { revision: 0, more: true };
  while (page.more) {
    page = (await team.call("GET", `/v1/records?limit=7&since=${page.revision}`)).json;
    names.push(...page.records.map(({ name }) => name));
  }
  expect([names.length, new Set(names).size]).toEqual([41, 41]);

  const delta = (headers) => team.call("GET", `/v1/records?since=${page.revision}`, { headers });
  const etag = (await delta()).headers.get("ETag");
  expect((await delta({ "If-None-Match": etag })).status).toBe(304);
  expect((await delta({ "If-None-Match": `W/${etag}` })).status).toBe(304);

  await team.publish({ "filler-1/SKILL.md": skill("filler-1", "Changed.") });
  await team.client.remove("filler-2");
  expect((await delta({ "If-None-Match": etag })).json).toMatchObject({
    revision: page.revision + 2,
    records: [{ name: "filler-1", version: 2, description: "Changed." }],
    removed: ["filler-2"],
  });
});

test("the Worker verifies each upload, and takes no name that the front matter contradicts", async () => {
  const good = await archiveOf({ "SKILL.md": skill("honest") });
  const bad = [
    { ...good, snapshot: "a".repeat(64) },
    await archiveOf({ "SKILL.md": "Text", "^^/escape": "x" }),
    await archiveOf({ "SKILL.md": "Text", zeros: Buffer.alloc(30 * 2 ** 20) }),
    await archiveOf({ "README.md": "Text" }),
  ];
  const { snapshots } = await team.client.upload([...bad, good]);
  expect(snapshots.map(({ error }) => error?.code)).toEqual([
    "digest_mismatch",
    "invalid_archive",
    "too_large",
    "invalid_record",
    undefined,
  ]);

  const changes = [
    { name: "other", snapshot: good.snapshot },
    { name: "escape", snapshot: bad[1].snapshot },
  ];
  const { records } = await team.client.publish({ base: (await team.client.head()).revision, records: changes });
  expect(records.map(({ error }) => error.code)).toEqual(["invalid_record", "not_found"]);
  expect(failure(await team.call("GET", `/v1/snapshots/${good.snapshot}`))).toEqual([404, "not_found"]);
  await team.client.publish({ base: 0, records: [{ name: "honest", snapshot: good.snapshot }] });
  expect((await team.call("GET", `/v1/snapshots/${good.snapshot}`)).bytes).toEqual(good.archive);
});

test("decisions rank the catalog by body too, or the given candidates", async () => {
  expect((await decide({ task: "slow queries" }))[0]).toEqual({
    name: "pg",
    score: expect.any(Number),
    why: expect.stringMatching(/^matches queries, slow; the prompt suggests /),
  });
  expect((await decide({ task: "vacuum", threshold: 0, limit: 3 })).map(({ name }) => name)).toEqual([
    "pg",
    expect.any(String),
    expect.any(String),
  ]);
  expect(await decide({ task: "good morning" })).toEqual([]);

  const candidates = Array.from({ length: 1000 }, (_, n) => ({ name: `Tool ${n}`, description: `Does job${n} well.` }));
  const picks = await decide({ task: `${"pad ".repeat(16_000)}tool 731`, candidates, threshold: 0, limit: 1 });
  expect(picks.map(({ name }) => name)).toEqual(["Tool 731"]);
});
