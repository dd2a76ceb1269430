import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { checkAgents } from "../shim/agents/setup/check.ts";
import { launcherText } from "../shim/agents/setup/launcher.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { machine } from "./support/machine.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";

test("join logs in, sets up each agent that it finds despite a broken one, syncs and checks", async () => {
  const team = await startTeam();
  onTestFinished(() => team.stop());
  await team.publish({ "helm/SKILL.md": skill("helm", "Write Helm charts.") });
  const files = { ".claude/settings.json": "{", ".codex/config.toml": "", ".pi/agent/auth.json": {}, "bin/gemini": "" };
  const { home, userFiles } = machine("claude", undefined, { files });
  const env = { PATH: path.join(home, "bin") };

  const joined = await sluice(["join", team.url, "--token", ADMIN, "--json"], { home, env });
  const { agents, checks } = joined.json();
  expect(agents.map(({ agent }) => agent)).toEqual(["pi", "codex", "gemini"]);
  expect(checks.filter(({ status }) => status !== "ok")).toMatchObject([
    { topic: "claude", status: "failed", message: expect.stringContaining("settings.json is not valid JSON") },
  ]);
  expect(checks).toContainEqual({ topic: "source", status: "ok", message: expect.stringMatching(/^team: 1 record/) });
  expect(joined.code).toBe(1);
  expect(JSON.stringify(userFiles()) + joined.stdout).not.toContain(ADMIN);
});

describe("doctor", () => {
  const edit = (name, from, to) => (it) => it.write(it.text(name).replace(from, to), name);
  const erase = (name) => (it) => fs.rmSync(path.join(it.home, name));

  test.each([
    ["codex", "nothing", () => {}, /^ok/],
    ["codex", "a changed hook", edit(".codex/hooks.json", ": 20", ": 30"), /^failed .* not trust .*setup codex/],
    [
      "codex",
      "a hook turned off",
      edit(".codex/config.toml", "trusted_", "enabled = false\ntrusted_"),
      /^failed .*\/hooks/,
    ],
    ["claude", "no server", erase(".claude.json"), /^failed .*\.claude\.json is missing.*setup claude/],
    ["claude", "no launcher", erase(".sluice/bin/sluice"), /^failed .* does not run .*setup claude/],
    ["gemini", "no link to the snapshots", erase(".sluice/snapshots"), /^failed .*sluice-read-only .*setup gemini/],
    ["opencode", "no plugin", erase(".config/opencode/plugins/sluice.js"), /^warning .* does not use .*setup opencode/],
    ["opencode", "no login", erase(".sluice/login.json"), /^warning .* no login.*sluice login/],
  ])("%s, with %s wrong", async (agent, _, spoil, finding) => {
    const it = machine(agent, undefined, { files: { ".sluice/login.json": {} } });
    await it.run();
    spoil(it);
    const checks = await checkAgents(it.invocation);
    expect(checks.map(({ status, message }) => `${status} ${message}`)).toEqual([expect.stringMatching(finding)]);
  });
});

describe("the launcher", () => {
  const NODE = "it's/node/24.1.0/bin/node";
  const CLI = "it's/node/24.1.0/lib/pi-sluice/bin/sluice.mjs";
  const next = (name, version = "24.2.0") => name.replace("24.1.0", version);
  const node = (version) => `#!/bin/sh\n[ "$1" = --version ] && echo ${version} || echo "${version} $* $SLUICE_HOME"\n`;

  function launch(files) {
    const root = fs.realpathSync(tree(files));
    for (const name of Object.keys(files)) fs.chmodSync(path.join(root, name), 0o700);
    fs.symlinkSync(
      spawnSync("sh", ["-c", "command -v readlink"]).stdout.toString().trim(),
      path.join(root, "readlink"),
    );
    const script = launcherText("/home", [path.join(root, NODE), path.join(root, CLI)]);
    const env = { PATH: `${root}:${root}/path` };
    const { status, stdout, stderr } = spawnSync("/bin/sh", ["-c", script, "sluice", "hook"], {
      env,
      encoding: "utf8",
    });
    return `${status} ${(stdout + stderr).replaceAll(`${root}/`, "").trim()}`;
  }

  test.each([
    [
      "both as they were",
      { [NODE]: node("v24.1.0"), [CLI]: "", "path/node": node("v26.0.0") },
      `0 v24.1.0 ${CLI} hook /home`,
    ],
    [
      "both under a new version, beside a Node that is too old",
      { [next(NODE)]: node("v24.2.0"), [next(CLI)]: "", [next(NODE, "8.0.0")]: node("v8.0.0") },
      `0 v24.2.0 ${next(CLI)} hook /home`,
    ],
    [
      "both only on the PATH",
      { "path/node": node("v26.0.0"), "new/bin/sluice.mjs": "", "path/sluice": { link: "../new/bin/sluice.mjs" } },
      "0 v26.0.0 new/bin/sluice.mjs hook /home",
    ],
    ["no Sluice, but a program of its name", { [NODE]: node("v24.1.0"), "path/sluice": "exit 2" }, /^1 .* is gone/],
    ["only a Node that is too old", { "path/node": node("v20.19.0"), [CLI]: "" }, /^1 .* is gone/],
  ])("with %s", (_, files, outcome) => expect(launch(files)).toMatch(outcome));

  test("Gemini CLI's hook says nothing when the launcher is gone, which would block the prompt", async () => {
    const { home, run } = machine("gemini");
    const { entry } = await run();
    fs.rmSync(path.join(home, ".sluice"), { recursive: true });
    expect(spawnSync("sh", ["-c", entry], { encoding: "utf8" })).toMatchObject({ stdout: "", stderr: "" });
  });
});
