import fs from "node:fs";
import { afterAll, beforeAll, beforeEach, describe, expect, inject, test } from "vitest";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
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
