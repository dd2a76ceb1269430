import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { sha256 } from "../shared/digest.ts";
import { BIN, fillerSkills, skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { startTeam } from "./support/team.ts";

const LONG_PATH = `references/${"deep/".repeat(22)}guide.md`;
const LOGO = Buffer.from([0, 255, 1]);

let team;
let reader;
beforeAll(async () => {
  team = await startTeam();
  reader = await team.token("reader");
  await team.publish({
    ...fillerSkills(55),
    "ops-deploy/SKILL.md": `\uFEFF${skill("ops-deploy", "Ship a release.")}`,
    [`ops-deploy/${LONG_PATH}`]: "The guide.",
    "ops-deploy/long.md": `${"A long line of the guide.\n".repeat(500)}The end.`,
    "ops-deploy/logo.png": LOGO,
    "ops-risky/SKILL.md": skill("ops-risky"),
    "ops-checklist/PROMPT.md": skill("ops-checklist"),
    "ops-部署/SKILL.md": skill("ops-部署"),
  });
  await team.client.revoke("ops-risky", { reason: "It leaks." });
});
afterAll(() => team.stop());

async function connect(token, options) {
  const client = new Client({ name: "test", version: "1" }, options);
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${team.url}/v1/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  return client;
}

test.each(["legacy", "auto"])("the official MCP client searches and reads, with %s negotiation", async (mode) => {
  const client = await connect(reader, { versionNegotiation: { mode } });
  const call = async (name, args) =>
    (await client.callTool({ name, arguments: args })).content.map(({ text }) => text).join("\n");
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["skill_search", "skill_read"]);
  expect(await call("skill_search", { query: "ship the release" })).toBe("ops-deploy: Ship a release.");
  expect(await call("skill_read", { name: "ops-deploy" })).toMatch(/The body of ops-deploy.*logo.png/s);
  expect(await call("skill_read", { name: "ops-deploy", path: LONG_PATH })).toBe("The guide.");
  const long = { name: "ops-deploy", path: "long.md" };
  expect(await call("skill_read", long)).toMatch(/guide\.\s+\[Page 1 of 2.*page: 2/);
  expect(await call("skill_read", { ...long, page: 2 })).toMatch(/^A long.*The end\.$/s);
  const unchanging = { listChanged: false };
  expect(client.getServerCapabilities()).toMatchObject({ tools: unchanging, resources: unchanging });
  expect(await call("skill_read", { name: "ops-risky", version: 1 })).toContain(
    "The team revoked version 1 of ops-risky: It leaks.",
  );
  expect((await team.client.usage({ name: "ops-deploy" })).versions[0].loaded).toBeGreaterThan(0);
  await expect(connect("unknown")).rejects.toThrow();
});

test("MCP refuses a request from another site's page", async () => {
  const statusFrom = async (Origin, method = "POST") => {
    const headers = { Origin, Accept: "application/json, text/event-stream" };
    const body = method === "POST" ? { jsonrpc: "2.0", id: 1, method: "ping" } : undefined;
    return (await team.call(method, "/v1/mcp", { headers, body })).status;
  };
  const statuses = [statusFrom(team.url), statusFrom("https://example.com"), statusFrom("null", "GET")];
  expect(await Promise.all(statuses)).toEqual([200, 403, 403]);
});

test("the skills extension pages through the live skills, and each file matches its digest", async () => {
  const client = await connect(reader);
  const ask = (method, params) => client.request({ method, params }, z.any());
  expect(client.getServerCapabilities().extensions).toHaveProperty(["io.modelcontextprotocol/skills"]);
  const first = await ask("skills/list", {});
  const second = await ask("skills/list", { cursor: first.nextCursor });
  expect([first.skills.length + second.skills.length, second.nextCursor]).toEqual([56, undefined]);

  const { resources } = (await ask("skills/get", { uri: "skill://ops-deploy/SKILL.md" })).skill;
  expect(resources).toHaveLength(4);
  for (const { uri, digest } of resources) {
    const [{ text, blob }] = (await client.readResource({ uri })).contents;
    expect(`sha256:${sha256(text ?? Buffer.from(blob, "base64"))}`).toBe(digest);
  }
  await expect(ask("skills/get", { uri: "skill://ops-risky/SKILL.md" })).rejects.toMatchObject({ code: -32602 });
});

test("the skills command installs from a shared View, and from nothing else", async () => {
  const get = (route) => team.call("GET", route, { token: null });
  const INDEX = "/.well-known/agent-skills/index.json";
  await team.client.saveView("ops", { tags: [], names: ["ops-*"], isDefault: false });
  expect((await get(INDEX)).status).toBe(404);
  const link = await team.client.share("ops");

  const cwd = tree();
  const env = { PATH: process.env.PATH, HOME: tree(), DO_NOT_TRACK: "1", DISABLE_TELEMETRY: "1" };
  await promisify(execFile)(path.join(BIN, "skills"), ["add", team.url + link.path, "--yes", "--agent", "codex"], {
    cwd,
    env,
  });
  expect(fs.readdirSync(path.join(cwd, ".agents/skills"))).toEqual(["ops-deploy"]);
  const installed = (file) => fs.readFileSync(path.join(cwd, ".agents/skills/ops-deploy", file));
  expect([installed("logo.png"), installed(LONG_PATH).toString()]).toEqual([LOGO, "The guide."]);

  const { snapshot } = await team.client.recordAt("filler-1", 1);
  expect((await get(link.path + INDEX.replace("index.json", `filler-1/${snapshot}.tar.gz`))).status).toBe(404);
  expect((await team.call("GET", "/v1/records", { token: link.path.split("/").at(-1) })).status).toBe(401);
  expect((await team.call("HEAD", link.path + INDEX, { token: null })).status).toBe(200);

  const other = await team.client.share("ops");
  await team.client.revokeShare(link.id);
  expect([(await get(link.path + INDEX)).status, (await get(other.path + INDEX)).status]).toEqual([404, 200]);
  await team.client.removeView("ops");
  await team.client.saveView("ops", { tags: [], names: ["*"], isDefault: false });
  expect((await get(other.path + INDEX)).status).toBe(404);
});
