import fs from "node:fs";
import path from "node:path";
import { vi } from "vitest";
import { setUp } from "../../shim/agents/setup/setup.ts";
import { tree } from "./scratch.ts";

/** The file that makes each agent run Sluice. */
export const FILES = {
  claude: ".claude/settings.json",
  codex: ".codex/hooks.json",
  gemini: ".gemini/settings.json",
  opencode: ".config/opencode/plugins/sluice.js",
  pi: ".pi/agent/settings.json",
  omp: ".omp/agent/config.yml",
};

export const group = (command, more) => ({ hooks: [{ type: "command", command, ...more }] });

/** A scratch home folder in which the agent's file has `content`. */
export function machine(agent, content, { files, env = {} } = {}) {
  const home = fs.realpathSync(tree({ ...(content !== undefined && { [FILES[agent]]: content }), ...files }));
  const invocation = { env, cwd: home, trustsProject: true };
  const text = (name = FILES[agent]) => fs.readFileSync(path.join(home, name), "utf8");
  function run(options) {
    vi.stubEnv("HOME", home);
    vi.stubEnv("USERPROFILE", home);
    return setUp(agent, invocation, options);
  }
  const write = (value, name = FILES[agent]) =>
    fs.writeFileSync(path.join(home, name), typeof value === "string" ? value : JSON.stringify(value));
  /** By name, the text of each file outside Sluice's home. */
  const userFiles = () =>
    Object.fromEntries(
      fs
        .readdirSync(home, { recursive: true })
        .filter((name) => !name.startsWith(".sluice") && fs.statSync(path.join(home, name)).isFile())
        .map((name) => [name, text(name)]),
    );
  const json = (name) => JSON.parse(text(name));
  return { home, invocation, file: path.join(home, FILES[agent]), run, text, json, write, userFiles };
}
