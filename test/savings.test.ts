import { afterAll, beforeAll, expect, test } from "vitest";
import { SKILL_LIST_BYTES } from "../shared/api/savings.ts";
import { historyOf } from "../shim/conversation/marker.ts";
import { Notices } from "../shim/conversation/notices.ts";
import { Memory } from "../shim/pipeline/memory.ts";
import { commit, plan } from "../shim/pipeline/plan.ts";
import { PLAIN_AGENT } from "../shim/pipeline/types.ts";
import { sluice } from "./support/cli.ts";
import { openConsole } from "./support/console.ts";
import { skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const DESCRIPTION = "Deploy the web shop.";

let team;
beforeAll(async () => {
  team = await startTeam();
  await team.publish({
    "deploy/SKILL.md": skill("deploy", DESCRIPTION, "A long body. ".repeat(500)),
    "by-hand/SKILL.md": skill("by-hand", "Never listed.\ndisable-model-invocation: true"),
  });
});
afterAll(() => team.stop());

/** What the Worker's totals rise by, once a conversation has done this. */
async function countedFor(act, config) {
  const before = (await team.client.savings()).total;
  const workspace = await openWorkspace({ env: team.env, config });
  const prompts = [];
  const conversation = {
    id: "one",
    workspace,
    memory: new Memory(AbortSignal.abort()),
    history: historyOf([]),
    views: new Map(),
    notices: new Notices(),
    visible: () => [],
    sees: () => false,
    recent: () => ({ prompts, files: [] }),
    resultDetails: () => [],
  };
  async function ask(text, agent) {
    const planned = await plan({ type: "prompt", text }, conversation, { ...PLAIN_AGENT, ...agent });
    commit(planned, conversation);
    prompts.push(text);
    return planned.texts;
  }
  const result = await act({ ask, run: (...args) => conversation.memory.sidecar.run(args[0], conversation, args[1]) });
  await conversation.memory.sidecar.stop();
  await workspace.team.usage?.send();
  const { total } = await team.client.savings();
  return { result, ...Object.fromEntries(Object.entries(total).map(([part, sum]) => [part, sum - before[part]])) };
}

test("a small catalog costs more than it saves, and the report says so", async () => {
  const { result, ...counted } = await countedFor(async ({ ask }) => [
    ...(await ask("deploy the shop", { tools: ["skill_search"] })),
    ...(await ask("$deploy")),
  ]);
  const added = result.filter((text) => !text.includes("A long body."));
  expect(added).toHaveLength(result.length - 1);
  expect(counted).toMatchObject({
    skillsBaseline: `deploy${DESCRIPTION}`.length,
    skillsAdded: Buffer.byteLength(added.join("")),
  });
  expect(counted.toolsAdded).toBeGreaterThan(100);

  const lost = (counted.skillsAdded + counted.toolsAdded - counted.skillsBaseline).toLocaleString("en-US");
  const { stdout } = await sluice(["savings"], { home: tree(), env: team.env });
  expect(stdout).toContain(`Sluice added ${lost} bytes more than it kept out.`);
  expect((await (await openConsole(team, ADMIN))("/savings")).text).toContain(`Saved in all-${lost}`);
});

test("the baseline is what the agent would have listed, and never the whole of a large catalog", async () => {
  const baselineOf = async (agent, config) => (await countedFor(({ ask }) => ask("hi", agent), config)).skillsBaseline;
  expect(await baselineOf({ listsNamesOnly: true })).toBe("deploy".length);
  expect(await baselineOf({ native: { offered: new Set(["deploy"]), loaded: new Set() } })).toBe(0);
  expect(await baselineOf({}, { "selection.enabled": false })).toBe(0);
  const names = Array.from({ length: 12 }, (_, at) => `long-${at}`);
  await team.publish(Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skill(name, "word ".repeat(180))])));
  expect(await baselineOf()).toBe(SKILL_LIST_BYTES);
});

async function captureAndFetch({ run }) {
  const request = { tool: "bash", input: "make", reason: "the limit", hostBytes: 50_000 };
  const receipt = await run({ name: "capture", request }, { texts: ["a line of the log\n".repeat(9000)] });
  const chunk = await run({ name: "get", request: { source_id: receipt.sourceId, chunk_id: 1 } });
  return Buffer.byteLength(receipt.text + chunk.text);
}

test("output counts as the agent would have cut it, less the receipt and what was fetched back", async () => {
  const { result, ...counted } = await countedFor(captureAndFetch);
  expect(counted).toMatchObject({ outputBaseline: 50_000, outputAdded: result });
});

test("nothing is counted for someone who has opted out", async () => {
  const act = async (conversation) => [await conversation.ask("deploy"), await captureAndFetch(conversation)];
  const { result: _, ...counted } = await countedFor(act, { "usage.enabled": false });
  expect(Object.values(counted)).toEqual([0, 0, 0, 0, 0]);
});

test("a batch that is sent twice counts once, and an impossible one is refused", async () => {
  const { saved } = await team.client.savings();
  const savings = { outputBaseline: 100, outputAdded: 10, skillsBaseline: 0, skillsAdded: 0, toolsAdded: 0 };
  for (const _ of [1, 2]) await team.client.reportUsage({ id: "twice", counts: [], savings });
  for (const outputAdded of [-1, 1e15]) {
    const batch = { id: "bad", counts: [], savings: { ...savings, outputAdded } };
    await expect(team.client.reportUsage(batch)).rejects.toMatchObject({ code: "invalid_request" });
  }
  expect((await team.client.savings()).saved).toBe(saved + 90);
});
