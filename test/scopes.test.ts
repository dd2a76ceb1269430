// Records that are limited to repositories, or required in them. What each agent gets is in adapters/.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { complete } from "../shim/catalog/complete.ts";
import { searchSkills } from "../shim/features/selection/search.ts";
import { remotesOf } from "../shim/lib/remotes.ts";
import { backUp, restore } from "../shim/manage/backup/backup.ts";
import { diagnose } from "../shim/pipeline/diagnostics/diagnose.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { faults } from "./support/proxy.ts";
import { tree } from "./support/scratch.ts";
import { ageChecks } from "./support/shim.ts";
import { behindProxy, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const checkout = (name) => ({ ".git/config": `[remote "origin"]\r\n\turl = https://github.com/${name}.git\r\n` });
const RULE = "aliases: [books]\nautoload: {enabled: true, rules: [{match: {contains: reconcile}}]}";
let team;
let maintainer;
beforeAll(async () => {
  team = await startTeam();
  maintainer = await team.as("maintainer", "maintainer", { teams: ["pay"] });
  await team.publish(
    {
      "ledger/SKILL.md": skill("ledger", `Balance the numbat ledger.\n${RULE}`),
      "index/SKILL.md": skill("index"),
      "long/SKILL.md": skill("long", "Plain.", "A quokka. ".repeat(1500)),
      "short/SKILL.md": skill("short"),
    },
    { owner: "pay" },
  );
  await team.publish({ "fraud/SKILL.md": skill("fraud") }, { owner: "pay", private: true });
  await team.client.setScope("ledger", { onlyIn: ["acme/bank"] });
  await team.client.setScope("long", { requiredIn: ["acme/long"] });
});
afterAll(() => team.stop());

test("the remotes are found from a subfolder and a worktree, and in no other section", () => {
  const root = tree({ "main/sub/a.txt": "a" });
  const git = (line) => execFileSync("git", line.split(" "), { cwd: path.join(root, "main"), stdio: "pipe" });
  const remotes = ["git@github.com:me/api.git", "https://github.com/acme/api#x"];
  git("init");
  git(`remote add origin ${remotes[0]}`);
  git("config submodule.lib.url https://github.com/acme/lib");
  git(`remote add upstream ${remotes[1]}`);
  git("-c user.name=a -c user.email=a@example.com commit --allow-empty -m first");
  git("worktree add ../other");
  expect(["main/sub", "other", "."].map((one) => remotesOf(path.join(root, one)))).toEqual([remotes, remotes, []]);
});

test("maintainers limit their records and require their private ones, and only admins require a public one", async () => {
  const { client } = maintainer;
  const requiredIn = ["acme/*"];
  await expect(client.setScope("short", { requiredIn })).rejects.toThrow("needs an admin");
  await team.client.setScope("short", { requiredIn: ["acme/short"] });
  await expect(client.setScope("short", { requiredIn: [] })).rejects.toThrow("needs an admin");
  expect(await client.setScope("short", { onlyIn: ["https://me:secret@GitHub.com/Acme/Web.git"] })).toEqual({
    name: "short",
    onlyIn: ["github.com/acme/web"],
    requiredIn: ["acme/short"],
  });
  await expect(client.setScope("short", { onlyIn: ["api"] })).rejects.toThrow("such as acme/api");
  await expect(team.client.setScope("unknown", { requiredIn })).rejects.toMatchObject({ code: "not_found" });

  await client.setScope("fraud", { requiredIn });
  const outsider = await team.as("outsider", "reader");
  const told = [await outsider.client.listScopes(), (await outsider.client.changesSince()).policy];
  expect(told.map(({ scopes }) => scopes.map(({ name }) => name))).toEqual(Array(2).fill(["ledger", "long", "short"]));
  await client.setOwnership("fraud", { private: false });
  expect((await client.scopeOf("fraud")).requiredIn, "once it is public").toEqual([]);
  const { entries } = await team.client.audit({ target: "fraud" });
  expect(entries).toContainEqual(
    expect.objectContaining({ actor: "maintainer", detail: "for every repository, and required in acme/*" }),
  );
});

test("elsewhere a limited record is not found or loaded, and its name says why", async () => {
  const { proxy, env } = await behindProxy(team);
  for (const name of ["acme/bank", "acme/shop", undefined]) {
    const workspace = await openWorkspace({ env, files: name && checkout(name) });
    const { catalog, load } = workspace;
    const isHere = name === "acme/bank";
    const [body, why] = ["The body of ledger.", "The team keeps ledger to other repositories: acme/bank."];
    expect([await load("$ledger"), await load("$books"), await load("reconcile it")]).toEqual(
      isHere ? [body, body, body] : [why, why, undefined],
    );
    expect((await searchSkills({ query: "numbat", limit: 5 }, workspace)).includes("ledger")).toBe(isHere);
    expect(complete(catalog, "$ledger")).toHaveLength(Number(isHere));
  }
  expect(proxy.paths.join()).not.toContain("acme");
});

test("a decision leaves limited records out, unless it is told the repository", async () => {
  const decide = async (repository) =>
    (await team.call("POST", "/v1/decisions", { body: { task: "numbat ledger", threshold: 0.1, repository } })).json;
  expect(await decide()).toEqual({ picks: [] });
  expect(await decide("git@github.com:acme/bank.git")).toMatchObject({ picks: [{ name: "ledger" }], required: [] });
  expect(await decide("https://github.com/acme/long")).toEqual({ picks: [], required: ["long"] });
});

test("the Worker's MCP server gives a limited record only by name", async () => {
  async function ask(method, params) {
    const headers = { Accept: "application/json, text/event-stream" };
    return String(
      (await team.call("POST", "/v1/mcp", { headers, body: { jsonrpc: "2.0", id: 1, method, params } })).bytes,
    );
  }
  expect(await ask("tools/call", { name: "skill_search", arguments: { query: "numbat" } })).toContain(
    "No skill matches",
  );
  const listed = await ask("skills/list", {});
  expect([listed.includes("skill://index/"), listed.includes("skill://ledger/")]).toEqual([true, false]);
  expect(await ask("tools/call", { name: "skill_read", arguments: { name: "ledger" } })).toContain(
    "The body of ledger.",
  );
});

test("the user is told of a required skill that is too long or cannot be fetched, by the hook and by doctor", async () => {
  const { proxy, env } = await behindProxy(team);
  const home = tree(checkout("acme/long"));
  const workspace = await openWorkspace({ cwd: home, env: { ...env, SLUICE_HOME: ".sluice" } });
  const findings = async () =>
    (await diagnose(workspace, { olderTools: [] })).filter(({ topic }) => topic === "required");
  const agent = hookSession({ home, env });

  proxy.fault = faults.drop;
  expect(await findings()).toMatchObject([{ status: "failed", message: expect.stringContaining("is missing") }]);
  expect(await agent.ask("hello")).toEqual({
    context: expect.stringContaining('<sluice-note missing="long">'),
    systemMessage: expect.stringContaining("long is required in this repository, and is missing"),
  });

  proxy.fault = undefined;
  expect(await findings()).toMatchObject([{ status: "warning", message: expect.stringContaining("from a file") }]);
  expect(await agent.send({ hook_event_name: "SessionStart", source: "startup" })).toEqual({
    context: expect.stringContaining("<sluice-too-long"),
    systemMessage: expect.stringContaining("long is required in this repository, and does not fit"),
  });
  expect((await agent.ask("hello")).context).not.toContain("<sluice-too-long");
});

test("a required skill that changes during a prompt is not called missing", async () => {
  const others = Array.from({ length: 30 }, (_, n) => [`other${n}/SKILL.md`, skill(`other${n}`, `About topic${n}a.`)]);
  await team.publish({ ...Object.fromEntries(others), "audit/SKILL.md": skill("audit") });
  await team.client.setScope("audit", { requiredIn: ["acme/audit"] });
  const { proxy, env } = await behindProxy(team);
  const agent = hookSession({ home: tree(checkout("acme/audit")), env });
  expect((await agent.ask("hello")).context).toContain("The body of audit");
  await team.publish({ "audit/SKILL.md": skill("audit", "Plain.", "A new body.") });
  ageChecks(agent.sluiceHome);
  proxy.fault = faults.delay(500);
  // The check ends while the offer's file is fetched.
  const { context } = await agent.ask("topic7a");
  expect([context.includes('name="other7"'), context.includes("missing=")]).toEqual([true, false]);
  proxy.fault = undefined;
});

test("a long skill that is named leaves a required one in the reply", async () => {
  await team.client.setScope("short", { requiredIn: ["acme/short"] });
  const { context, systemMessage } = await hookSession({ home: tree(checkout("acme/short")), env: team.env }).ask(
    "$long",
  );
  expect([context, systemMessage]).toEqual([expect.stringMatching(/The body of short.*<sluice-too-long/s), undefined]);
});

test("the command and the console change a scope, and a restore brings the earlier one back", async () => {
  const backup = tree();
  await backUp(team.client, backup, () => {});
  const before = await team.client.listScopes();
  const args = ["repos", "index", "--only", "acme/a,acme/b", "--require", "acme/c"];
  expect((await sluice(args, { home: tree(), env: team.env })).stdout).toBe(
    "index is only for acme/a, acme/b, and required in acme/c.\n",
  );

  const post = (page, fields, headers) =>
    fetch(`${team.url}/console/${page}`, {
      method: "POST",
      redirect: "manual",
      body: new URLSearchParams(fields),
      headers: { Origin: team.url, ...headers },
    });
  const Cookie = (await post("sign-in", { token: maintainer.token })).headers.get("Set-Cookie").split(";")[0];
  await post("records/index/repositories", { onlyIn: "acme/d\r\nacme/e" }, { Cookie });
  const page = await (await fetch(`${team.url}/console/records/index`, { headers: { Cookie } })).text();
  expect(page).toMatch(/Repositories.*acme\/d, acme\/e.*Required in.*acme\/c/s);

  await restore(team.client, backup, true, () => {});
  expect(await team.client.listScopes()).toEqual(before);
});
