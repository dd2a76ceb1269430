import fs from "node:fs";
import { afterAll, beforeAll, beforeEach, describe, expect, inject, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { fillerSkills, skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { sql } from "./support/storage.ts";
import { startTeam } from "./support/team.ts";

async function startWithFaults() {
  const { script, options } = inject("bundle");
  const faults = fs.readFileSync(new URL("support/cloudflare-faults.js", import.meta.url), "utf8");
  const worker = await startTeam({ bundle: { script: `${script}\n${faults}`, options } });
  return { ...worker, cloudflare: async (body = {}) => (await worker.call("POST", "/v1/cloudflare", { body })).json };
}

const quietly = () => {};
const WELL = { r2: {}, rowsLeft: 100_000, isOverloaded: false, objectCalls: 0 };
let team;
let spare;

beforeAll(async () => {
  [team, spare] = await Promise.all([startWithFaults(), startWithFaults()]);
});
afterAll(() => Promise.all([team.stop(), spare.stop()]));
beforeEach(() => Promise.all([team.cloudflare(WELL), spare.cloudflare(WELL)]));

describe("R2", () => {
  test("a passing fault is retried, in a publish and in a download", async () => {
    await team.cloudflare({ r2: { put: [10001, 10043], get: [10043] } });
    expect(await team.publish({ "a/SKILL.md": skill("retried") })).toMatchObject({ new: [{}], refused: [] });
    const { snapshot } = (await team.call("GET", "/v1/records/retried")).json;
    expect((await team.call("GET", `/v1/snapshots/${snapshot}`)).status).toBe(200);
    expect((await team.cloudflare()).r2).toEqual({ put: [], get: [] });
  });

  test("a fault that lasts is blamed on neither the skill nor the backup", async () => {
    const folder = tree();
    await team.publish({ "a/SKILL.md": skill("kept") });
    await backUp(team.client, folder, quietly);
    await Promise.all([team, spare].map(({ cloudflare }) => cloudflare({ r2: { put: Array(9).fill(10042) } })));
    const [report, failure] = await Promise.all([
      team.publish({ "a/SKILL.md": skill("unlucky") }),
      restore(spare.client, folder, false, quietly).catch((error) => error),
    ]);
    expect(report).toMatchObject({ refused: [], error: { code: "internal" } });
    expect(failure).toMatchObject({ code: "internal" });
  });
});

test("/openapi.json is built in the object, once", async () => {
  for (const _ of [1, 2])
    expect((await team.call("GET", "/openapi.json", { token: null })).json.paths).toHaveProperty(["/v1/records"]);
  expect((await team.cloudflare()).objectCalls).toBe(1);
});

describe("limits", () => {
  test("an overloaded object is not asked again", async () => {
    await team.cloudflare({ isOverloaded: true });
    await expect(backUp(team.client, tree(), quietly)).rejects.toThrow(/overloaded/);
    expect((await team.cloudflare()).objectCalls).toBe(1);
  });

  test("a spent quota is said to last until midnight", async () => {
    await team.cloudflare({ rowsLeft: 0 });
    const { error } = await team.publish({ "a/SKILL.md": skill("late") });
    expect(error).toMatchObject({ code: "rate_limited", message: expect.stringMatching(/written.*00:00 UTC/) });
    const { status, headers } = await team.call("POST", "/v1/tokens", { body: { name: "late", role: "reader" } });
    const secondsPastMidnight = (Date.now() / 1000 + Number(headers.get("Retry-After")) + 30) % 86_400;
    expect([status, secondsPastMidnight < 60]).toEqual([429, true]);
  });

  test("a restore that takes several days' rows goes on each day, and shows nothing half done", async () => {
    const folder = tree();
    await team.publish(fillerSkills(5));
    await backUp(team.client, folder, quietly);
    const manifest = JSON.parse(fs.readFileSync(`${folder}/backup.json`, "utf8"));
    const { versions, records, audit, usage } = manifest.parts;
    for (let n = 1; n <= 3000; n++) {
      const name = `copy-${n}`;
      versions.push({ ...versions[0], name });
      records.push({ ...records[0], name, revision: 100 + n });
      audit.push({ ...audit[0], target: name });
      usage.push({ day: "2026-01-01", name, version: 1, offered: 1, loaded: 0, named: 0 });
    }
    fs.writeFileSync(`${folder}/backup.json`, JSON.stringify(manifest));
    async function restoreWith(rowsLeft, replace = false) {
      await spare.cloudflare({ rowsLeft });
      const outcome = await restore(spare.client, folder, replace, quietly).catch((error) => error);
      return { outcome, written: rowsLeft - (await spare.cloudflare()).rowsLeft };
    }

    expect((await restoreWith(500)).outcome.message).toMatch(/00:00 UTC.*goes on where it stopped/);
    expect((await spare.client.head()).revision).toBe(0);
    expect(sql(spare.data, "SELECT min(due) AS due FROM sweeps").due).toBeGreaterThan(Date.now() + 6 * 86_400_000);
    expect((await restoreWith(15_000)).outcome.code).toBe("rate_limited");
    await expect(spare.client.head()).rejects.toThrow(/00:00 UTC/);
    expect((await restoreWith(17_000)).outcome).toMatchObject({ records: records.length, transferred: 0 });
    for (const [table, rows] of Object.entries({ versions, records, usage, audit: [...audit, "the restore"] }))
      expect(sql(spare.data, `SELECT count(*) AS found FROM ${table}`).found).toBe(rows.length);

    expect((await restoreWith(100_000)).outcome.message).toMatch(/--replace/);
    const again = await restoreWith(100_000, true);
    expect([again.outcome.records, again.written < 200]).toEqual([records.length, true]);
  });
});
