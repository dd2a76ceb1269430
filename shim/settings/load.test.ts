import path from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { loadSettings } from "./load.ts";
import { findLogin, saveLogin } from "./login.ts";

function surroundingsWith(files, env = {}, trustsProject = true) {
  const cwd = tree(files);
  return { cwd, trustsProject, host: "pi", env: { SLUICE_HOME: "home", PI_CODING_AGENT_DIR: "agent", ...env } };
}

test("the environment outranks the project, then the user's file, then pi-context-broker's", async () => {
  const files = {
    "agent/context-broker/config.yml":
      "skillRoots: [old]\nsources:\n- {id: a, type: filesystem, roots: x}\n- {id: n, type: notion}",
    "home/config.yml": "\ufeffskillRoots: mine\r\nselection:\r\n  maxSkills: 5\r\n  minPool: 3\r\n",
    ".sluice.yml": "selection:\n  maxSkills: 7",
  };
  const surroundings = surroundingsWith(files);
  const at = (name) => path.join(surroundings.cwd, name);
  const { values, origins, problems } = await loadSettings(surroundings);
  expect(problems).toEqual([]);
  expect(values).toMatchObject({
    skillRoots: [at("home/mine")],
    sources: [{ id: "a", roots: [at("x")] }],
    "selection.maxSkills": 7,
    "selection.minPool": 3,
  });
  expect(origins["selection.maxSkills"]).toBe(at(".sluice.yml"));

  const untrusted = await loadSettings(surroundingsWith(files, { SLUICE_SKILL_ROOTS: "/a:/b" }, false));
  expect(untrusted.values).toMatchObject({ skillRoots: ["/a", "/b"], "selection.maxSkills": 5 });
});

test("a wrong value, item, key or file costs only itself, and is named", async () => {
  const { values, problems } = await loadSettings(
    surroundingsWith({
      "home/config.yml":
        "selection: {maxSkills: many, minPool: 2}\ncolour: red\nsources:\n- {id: team, type: filesystem, roots: x}\n- {id: b, type: filesystem, roots: y}",
      ".sluice.yml": "selection: [",
    }),
  );
  expect(values).toMatchObject({ "selection.maxSkills": 12, "selection.minPool": 2, sources: [{ id: "b" }] });
  expect(problems).toEqual([
    expect.stringMatching(/config.yml: `selection.maxSkills` is ignored.*expected number/),
    expect.stringMatching(/`colour` is not a setting/),
    expect.stringMatching(/`sources\[0\].id` is ignored.*reserved/),
    expect.stringMatching(/\.sluice.yml is ignored: .*line 1/),
  ]);
});

test("a saved token goes only to its own URL, and never over plain http", () => {
  const surroundings = surroundingsWith({});
  const withEnv = (env) => findLogin({ ...surroundings, env: { ...surroundings.env, ...env } });
  saveLogin(surroundings, { url: "https://a.example", token: "saved" });
  expect(withEnv({ SLUICE_URL: "https://A.example/" })).toEqual({ url: "https://a.example", token: "saved" });
  expect(() => withEnv({ SLUICE_URL: "https://b.example" })).toThrow(/No token for https:\/\/b.example/);
  expect(() => withEnv({ SLUICE_URL: "http://b.example", SLUICE_TOKEN: "t" })).toThrow(/unencrypted/);
  expect(() => withEnv({ SLUICE_TOKEN: "se\ncret" })).toThrow(/^The token is empty or has characters/);
});
