import path from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { loadSettings } from "./load.ts";
import { findLogin, saveLogin } from "./login.ts";

function invocationWith(files, env = {}, trustsProject = true) {
  const cwd = tree(files);
  return { cwd, trustsProject, host: "pi", env: { SLUICE_HOME: "home", PI_CODING_AGENT_DIR: "agent", ...env } };
}

test("the environment outranks the project, then the user's file, then pi-context-broker's", async () => {
  const files = {
    "agent/context-broker/config.yml": "skillRoots: [old]\nsources:\n- {id: a, type: filesystem, roots: x}",
    "home/config.yml": "\ufeffskillRoots: mine\r\nselection:\r\n  maxSkills: 5\r\n  minPool: 3\r\n",
    ".sluice.yml": "selection:\n  maxSkills: 7",
  };
  const invocation = invocationWith(files);
  const at = (name) => path.join(invocation.cwd, name);
  const { values, origins, problems } = await loadSettings(invocation);
  expect(problems).toEqual([]);
  expect(values).toMatchObject({
    skillRoots: [at("home/mine")],
    sources: [{ id: "a", roots: [at("x")] }],
    "selection.maxSkills": 7,
    "selection.minPool": 3,
  });
  expect(origins["selection.maxSkills"]).toBe(at(".sluice.yml"));

  const untrusted = await loadSettings(invocationWith(files, { SLUICE_SKILL_ROOTS: "/a:/b" }, false));
  expect(untrusted.values).toMatchObject({ skillRoots: ["/a", "/b"], "selection.maxSkills": 5 });
});

test("a wrong value, item, key or file costs only itself, and is named", async () => {
  const { values, problems } = await loadSettings(
    invocationWith({
      "home/config.yml":
        "selection: {maxSkills: many, minPool: 2}\ncolour: red\nsources:\n- {id: team, type: filesystem, roots: x}\n- {id: b, type: filesystem, roots: y}",
      ".sluice.yml": "selection: [",
    }),
  );
  expect(values).toMatchObject({ "selection.maxSkills": 12, "selection.minPool": 2, sources: [{ id: "b" }] });
  expect(problems).toEqual([
    expect.stringMatching(/config.yml: `selection.maxSkills` is ignored.*whole number/),
    expect.stringMatching(/`sources\[0\].id` is ignored.*reserved/),
    expect.stringMatching(/`colour` is not a setting/),
    expect.stringMatching(/\.sluice.yml is ignored: .*line 1/),
  ]);
});

const withDecisions = (settings, more) =>
  loadSettings(invocationWith({ "agent/pi-context-decisions/settings.json": settings, ...more }));

test("pi-context-decisions' flat keys and its earliest ones are read, and the stricter value wins", async () => {
  const flat = await withDecisions(
    {
      backend: { backend: "pi", provider: "p", id: "a/b" },
      decisionThreshold: 0.5,
      skillMaxAdded: 3,
      toolMode: "MCP",
      pinnedSkills: ["a"],
      globalAllowlist: ["b"],
    },
    {
      "home/config.yml": "selection.maxSkills: 4",
      "agent/pi-context-decisions/allowlists.json": { alwaysAllowed: ["c"] },
    },
  );
  expect(flat.problems).toEqual([]);
  expect(flat.values).toMatchObject({
    "decision.model": "pi:p/a/b",
    "decision.threshold": 0.5,
    "selection.maxSkills": 4,
    "selection.alwaysAllowed": ["a", "b", "c"],
    "tools.mode": "mcp",
  });

  const early = await withDecisions({
    backend: null,
    relevance: { threshold: 0.7, failMode: "closed" },
    tools: { enabled: true, threshold: 0.6, failMode: "open" },
  });
  expect(early.problems).toEqual([]);
  expect(early.values).toMatchObject({
    "decision.model": "none",
    "decision.threshold": 0.7,
    "decision.failMode": "closed",
    "tools.threshold": 0.2,
  });
});

test("a key in a file is refused without being shown, and a project cannot choose where prompts go", async () => {
  const { values, problems } = await withDecisions(
    { backend: { backend: "openai", apiKey: "s3cret" }, relevance: { maxSkills: 0 } },
    {
      ".sluice.yml": "decision: {baseUrl: 'https://a.example'}",
      ".pi/pi-context-decisions.json": { backend: { backend: "typesafe" } },
    },
  );
  expect([values["decision.model"], values["decision.baseUrl"]]).toEqual(["openai", undefined]);
  expect(problems).toEqual([
    expect.stringMatching(/`backend.apiKey` is refused/),
    expect.stringMatching(/`relevance.maxSkills` is ignored/),
    expect.stringMatching(/decisions.json: `backend` is not a setting/),
    expect.stringMatching(/`decision.baseUrl` affects every project/),
  ]);
  expect(problems.join()).not.toContain("s3cret");
});

test("a saved token goes only to its own URL, and never over plain http", () => {
  const invocation = invocationWith({});
  const withEnv = (env) => findLogin({ ...invocation, env: { ...invocation.env, ...env } });
  saveLogin(invocation, { url: "https://a.example", token: "saved" });
  expect(withEnv({ SLUICE_URL: "https://A.example/" })).toEqual({ url: "https://a.example", token: "saved" });
  expect(() => withEnv({ SLUICE_URL: "https://b.example" })).toThrow(/No token for https:\/\/b.example/);
  expect(() => withEnv({ SLUICE_URL: "http://b.example", SLUICE_TOKEN: "t" })).toThrow(/unencrypted/);
  expect(() => withEnv({ SLUICE_TOKEN: "se\ncret" })).toThrow(/^The token is empty or has characters/);
});
