// What setup grants in Claude Code, Codex and Gemini CLI, and what it leaves of the user's own.
import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { HOOK_EVENTS } from "../shim/agents/hook/registration.ts";
import { editToml } from "../shim/agents/setup/toml-edit.ts";
import { purgeTeams } from "../shim/catalog/team/purge.ts";
import { withLock } from "../shim/lib/lock.ts";
import { group, machine } from "./support/machine.ts";

const READ_ONLY = ["skill_search", "skill_read", "context_search", "context_get", "context_list", "context_stats"];
const HTTP = { url: "https://team.example/v1/mcp", headers: { Authorization: "Bearer hunter2" } };
const CODEX = ".codex/config.toml";

test.each([
  [
    "claude",
    {
      ".claude/settings.json": '{ "permissions": { "allow": [], "deny": [] }, "hooks": {} }',
      ".claude.json": '{"mcpServers":{}}',
    },
  ],
  [
    "claude",
    { ".claude/settings.json": '{"permissions":{"allow":["mcp__sluice__skill_read"]}}', ".claude.json": "{}" },
  ],
  [
    "claude",
    { ".claude.json": { mcpServers: { sluice: HTTP, b: {} }, projects: { "/a": { mcpServers: { sluice: HTTP } } } } },
  ],
  ["gemini", { ".gemini/settings.json": '// Mine.\n{"context":{"includeDirectories":["~/a"]},"policyPaths":["b"]}' }],
  ["gemini", { ".gemini/settings.json": { mcpServers: { sluice: HTTP } } }],
  [
    "codex",
    { [CODEX]: '\ufeff# Mine.\r\nid = 12345678901234567890 # Why.\r\n\r\n[mcp_servers.b]\r\ncommand = "b"\r\n' },
  ],
  ["codex", { [CODEX]: 'at = 2026-01-01\ntext = """\n[not.a.table]\n"""\n\n\n[[list]]\na = 1.0' }],
  ["codex", { [CODEX]: "[mcp_servers]\n\n[hooks.state]\n" }],
  ["codex", { [CODEX]: "" }],
  ["opencode", { ".config/opencode/opencode.json": "{}" }],
])("%s: setup and removal leave %j as it was, and no other file", async (agent, files) => {
  const { run, userFiles } = machine(agent, undefined, { files });
  const before = userFiles();
  expect([(await run()).status, (await run()).status]).toEqual(["added", "unchanged"]);
  await run({ remove: true });
  expect(userFiles()).toEqual(before);
});

test.each(["claude", "codex"])(
  "%s: the first release's hooks are replaced, and other events lose ours",
  async (agent) => {
    const old = group(`/Cellar/node/24.1.0/bin/node /lib/pi-sluice/bin/sluice.mjs hook --agent ${agent}`);
    const hooks = {
      SessionStart: [old],
      UserPromptSubmit: [old],
      PostToolUse: [{ matcher: "Bash", ...old }],
      Stop: [old],
    };
    const [upgraded, fresh] = [machine(agent, { hooks }), machine(agent)];
    expect((await upgraded.run()).status).toBe("updated");
    await fresh.run();
    expect(Object.keys(fresh.json().hooks)).toEqual(Object.keys(HOOK_EVENTS[agent]));
    expect(JSON.parse(upgraded.text().replaceAll(upgraded.home, fresh.home))).toEqual(fresh.json());
  },
);

describe("Claude Code", () => {
  test("may read skills and call the read-only tools, and no more", async () => {
    const { home, run, json } = machine("claude");
    await run();
    const folders = ["snapshots/**", "sluice-read-only/dist/snapshots/**", "hook/sessions/*/*.md"];
    expect(json().permissions).toEqual({
      allow: [
        ...folders.map((one) => `Read(/${home}/.sluice/${one})`),
        `Read(/${home}/.gemini/sluice-read-only/dist/snapshots/**)`,
        ...READ_ONLY.map((one) => `mcp__sluice__${one}`),
      ],
    });
    expect(json(".claude.json").mcpServers).toEqual({
      sluice: { type: "stdio", command: `${home}/.sluice/bin/sluice`, args: ["mcp"], alwaysLoad: true },
    });
  });

  test("nothing is left granted in a home that Sluice has moved from", async () => {
    const env = { SLUICE_HOME: "first" };
    const { run, userFiles } = machine("claude", undefined, { env });
    await run();
    env.SLUICE_HOME = ".sluice";
    await run();
    expect(userFiles()[".claude/settings.json"] + userFiles()[".claude.json"]).not.toContain("/first/");
  });

  test("the user's server of the same name is kept under another, and its token is copied nowhere", async () => {
    const state = { mcpServers: { sluice: HTTP }, projects: { "/a": { mcpServers: { sluice: HTTP } } } };
    const { run, json, text } = machine("claude", undefined, { files: { ".claude.json": state } });
    expect((await run()).notes).toEqual(["Your MCP server sluice is now named sluice-remote."]);
    expect(json(".claude.json").mcpServers["sluice-remote"]).toEqual(HTTP);
    expect(json(".claude.json").projects["/a"].mcpServers).toEqual({ "sluice-remote": HTTP });
    expect(text(".sluice/setup/claude.json")).not.toContain("hunter2");
  });

  test("what it writes to its state under its lock is not lost", async () => {
    const { home, run, json } = machine("claude", undefined, { files: { ".claude.json": {} } });
    const state = path.join(home, ".claude.json");
    const [waiting] = await withLock(state, async () => {
      const running = run();
      await new Promise((resolve) => setTimeout(resolve, 100));
      fs.writeFileSync(state, '{"numStartups":2}');
      return [running];
    });
    await waiting;
    expect(json(".claude.json")).toMatchObject({ numStartups: 2, mcpServers: { sluice: { args: ["mcp"] } } });
  });

  test("no file changes if one of them cannot be understood", async () => {
    const { run, userFiles } = machine("claude", undefined, { files: { ".claude.json": "{" } });
    await expect(run()).rejects.toThrow(".claude.json is not valid JSON");
    expect(userFiles()).toEqual({ ".claude.json": "{" });
  });
});

describe("Codex", () => {
  const statesOf = (text) => parseToml(text(CODEX)).hooks.state;

  test("only our hooks are trusted, and the user's keep their trust when ours go", async () => {
    const { file, run, json, text, write } = machine("codex", { hooks: { SessionStart: [group("untrusted")] } });
    await run();
    expect(Object.keys(statesOf(text)).filter((key) => key.includes("session_start"))).toEqual([
      `${file}:session_start:1:0`,
    ]);

    write({ hooks: { ...json().hooks, SessionStart: [...json().hooks.SessionStart, group("later")] } });
    write(`${text(CODEX)}\n[hooks.state."${file}:session_start:2:0"]\ntrusted_hash = "theirs"\n`, CODEX);
    await run({ remove: true });
    expect(statesOf(text)).toEqual({ [`${file}:session_start:1:0`]: { trusted_hash: "theirs" } });
  });

  test("the user's server is renamed, with its tables and comments", async () => {
    const mine = '[mcp_servers.sluice]\nurl = "https://a#b" # Why.\n\n[mcp_servers.sluice.http_headers]\nA = "b"\n';
    const { run, text } = machine("codex", undefined, { files: { [CODEX]: mine } });
    await run();
    const { sluice, "sluice-remote": moved } = parseToml(text(CODEX)).mcp_servers;
    expect(moved).toEqual(parseToml(mine).mcp_servers.sluice);
    expect(sluice.env_vars).toEqual(expect.arrayContaining(["SLUICE_HOME", "SLUICE_URL", "SLUICE_TOKEN"]));
    await run({ remove: true });
    expect(parseToml(text(CODEX))).toEqual(parseToml(mine));
    expect(text(CODEX)).toContain("# Why.");
  });

  test.each([
    ['key = "hunter2\n', /not valid TOML \(.* at line 1\)/],
    ['mcp_servers = { a = { key = "hunter2" } }\n', "`[header]` of its own"],
  ])("%j is left alone, and not quoted", async (content, fault) => {
    const { run, userFiles } = machine("codex", undefined, { files: { [CODEX]: content } });
    for (const part of [fault, /^(?!.*hunter2)/s]) await expect(run()).rejects.toThrow(part);
    expect(userFiles()).toEqual({ [CODEX]: content });
  });

  test("any tables can be edited into any others, and keep every comment", () => {
    const values = fc.dictionary(fc.constantFrom("x", "y"), fc.constantFrom(1, "a # b", ["c"]), {
      minKeys: 1,
      noNullPrototype: true,
    });
    const tables = fc.dictionary(fc.constantFrom("a", "b.c", "d e"), values, { noNullPrototype: true });
    return fc.assert(
      fc.property(tables, tables, fc.constantFrom("\n", "\r\n", " #!\n", "\n\n#!\n"), (before, after, end) => {
        const text = editToml("", before).replaceAll("\n", end);
        const edited = editToml(text, after);
        expect([parseToml(edited), edited.split("#!").length]).toEqual([after, text.split("#!").length]);
      }),
      { numRuns: 200 },
    );
  });
});

describe("Gemini CLI", () => {
  const SKILL = ".sluice/snapshots/a-0123456789ab/SKILL.md";

  test("its workspace gains the snapshots and not the login, and removal puts them back", async () => {
    const { home, run, json, text } = machine("gemini", undefined, { files: { [SKILL]: "Body." } });
    await run();
    expect(json().context.includeDirectories).toEqual([`${home}/.gemini/sluice-read-only`]);
    expect(fs.realpathSync(path.join(home, SKILL))).toContain("/.gemini/sluice-read-only/dist/");
    await run({ remove: true });
    expect([text(SKILL), fs.realpathSync(path.join(home, SKILL))]).toEqual(["Body.", path.join(home, SKILL)]);
  });

  test("a purge reaches the snapshots after their link has been deleted", async () => {
    const { home, run } = machine("gemini", undefined, { files: { [SKILL]: "Body." } });
    await run();
    const moved = fs.realpathSync(path.join(home, SKILL));
    fs.rmSync(path.join(home, ".sluice/snapshots"));
    purgeTeams(path.join(home, ".sluice"));
    expect(fs.existsSync(moved)).toBe(false);
  });

  test("the server is given the login's variables by name, and not in the settings", async () => {
    const { home, run, json } = machine("gemini");
    await run();
    expect(JSON.stringify(json())).not.toContain("SLUICE_TOKEN");
    expect(json(".gemini/extensions/sluice/gemini-extension.json").mcpServers.sluice.env.SLUICE_TOKEN).toMatch(
      /^\$\{SLUICE_TOKEN/,
    );
    await run({ remove: true });
    expect(fs.readdirSync(path.join(home, ".gemini/extensions"))).toEqual([]);
  });

  test("so is the hook, where its environment is filtered", async () => {
    const { run, json } = machine("gemini", { security: { environmentVariableRedaction: { enabled: true } } });
    await run();
    expect(json().hooks.BeforeAgent[0].hooks[0].env).toHaveProperty("SLUICE_TOKEN");
  });

  test("its policy allows the read-only tools, and denies writing to a skill but not to the project", async () => {
    const { home, run, text } = machine("gemini");
    await run();
    const [allow, deny] = parseToml(text(".gemini/policies/sluice.toml")).rule;
    expect(allow).toEqual({ mcpName: "sluice", toolName: READ_ONLY, decision: "allow", priority: 0 });
    const denies = (file) => new RegExp(deny.argsPattern).test(`{\0"content":"${SKILL}"\0,\0"file_path":"${file}"\0}`);
    const ours = [`${home}/${SKILL}`, "../.sluice/./snapshots/new.md", "../.gemini/sluice-read-only/GEMINI.md"];
    expect([...ours, "test/snapshots/a.txt", "SKILL.md"].filter(denies)).toEqual(ours);
  });
});

test.each([
  ["claude", "\ufeff{}", []],
  ["claude", '{"a":1,}', ["its trailing commas"]],
  ["codex", "\ufeff{} // Mine.", ["its byte order mark and comments"]],
  ["gemini", "{} // Mine.", []],
  ["gemini", '{"a":1,}', ["its trailing commas"]],
  ["claude", { disableAllHooks: true }, ["disableAllHooks"]],
  ["gemini", { hooksConfig: { disabled: ["sluice"] }, mcp: { allowed: ["a"] } }, ["/hooks enable", "mcp.allowed"]],
])("%s: what %j keeps from working is named", async (agent, content, obstacles) => {
  expect((await machine(agent, content).run()).obstacles).toEqual(obstacles.map((one) => expect.stringContaining(one)));
});
