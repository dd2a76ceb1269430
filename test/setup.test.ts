import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import { describe, expect, test, vi } from "vitest";
import { editJson } from "../shim/agents/setup/json-edit.ts";
import { setUp } from "../shim/agents/setup/setup.ts";
import { PACKAGE_ROOT } from "../shim/lib/package.ts";
import { sluice } from "./support/cli.ts";
import { EXTENSION, prepareHost } from "./support/host-setup.ts";
import { FILES, group, machine } from "./support/machine.ts";
import { tree } from "./support/scratch.ts";
import { HOSTS, openSession } from "./support/sessions.ts";

const commandFor = (agent, home) => `${home}/.sluice/bin/sluice hook --agent ${agent} --mcp`;

test.each(Object.keys(FILES))("%s: a dry run writes nothing, a second run changes nothing", async (agent) => {
  const { home, file, run } = machine(agent);
  expect((await run({ remove: true })).status).toBe("unchanged");
  expect(await run({ dryRun: true })).toMatchObject({ status: "added", path: file });
  expect(fs.readdirSync(home)).toEqual([]);
  expect([await run(), await run(), await run({ remove: true })].map(({ status }) => status)).toEqual([
    "added",
    "unchanged",
    "removed",
  ]);
  expect(fs.existsSync(file)).toBe(false);
  expect([await run(), await run()].map(({ status }) => status)).toEqual(["added", "unchanged"]);
});

test.each([
  ["claude", "CLAUDE_CONFIG_DIR", "elsewhere/settings.json"],
  ["codex", "CODEX_HOME", "elsewhere/hooks.json"],
  ["pi", "PI_CODING_AGENT_DIR", "elsewhere/settings.json"],
  ["omp", "PI_CODING_AGENT_DIR", "elsewhere/config.yml"],
  ["omp", "OMP_PROFILE", ".omp/profiles/elsewhere/agent/config.yml"],
])("%s follows %s", async (agent, variable, file) => {
  const { home, run } = machine(agent, undefined, { env: { [variable]: "elsewhere" } });
  expect((await run()).path).toBe(path.join(home, file));
});

describe("hooks", () => {
  test("other hooks stay, and every earlier spelling of ours becomes the current one in its place", async () => {
    const other = group("notify-send sluice");
    const { home, run, json } = machine("claude", {
      hooks: {
        Stop: [other],
        SessionStart: [group("'/old node/node' '/it'\\''s/bin/sluice.mjs' hook --agent claude", { timeout: 9 }), other],
        UserPromptSubmit: [{ hooks: [...other.hooks, ...group("sluice hook").hooks] }, group("npx sluice hook")],
      },
    });
    const command = commandFor("claude", home);
    expect((await run()).status).toBe("updated");
    expect(json().hooks).toMatchObject({
      Stop: [other],
      SessionStart: [group(command, { timeout: 9 }), other],
      UserPromptSubmit: [{ hooks: [...other.hooks, ...group(command).hooks] }],
      PostToolUse: [group(command, { timeout: 20 })],
    });
    await run({ remove: true });
    expect(json().hooks).toEqual({ Stop: [other], SessionStart: [other], UserPromptSubmit: [other] });
  });

  test("a command of the user's own around the hook is neither replaced nor doubled", async () => {
    const own = [group("SLUICE_HOME=/work sluice hook | tee log")];
    const { run, json } = machine("codex", { hooks: { SessionStart: own } });
    expect((await run()).notes).toEqual([expect.stringContaining("of your own"), expect.stringContaining("trust")]);
    expect(json().hooks.SessionStart).toEqual(own);
  });
});

describe("extensions", () => {
  test("an entry whose installation has moved is replaced", async () => {
    const { run, json } = machine("pi", {
      packages: ["npm:other", "/gone/pi-sluice"],
      extensions: ["/gone/anywhere/shim/sluice.ts", "mine.ts"],
    });
    expect((await run()).status).toBe("updated");
    expect(json()).toEqual({ packages: ["npm:other"], extensions: [EXTENSION, "mine.ts"] });
  });

  test.each([PACKAGE_ROOT, { source: "git:example.com/acme/sluice@v1" }])(
    "`pi install` of %j is enough",
    async (item) => {
      const { run, json } = machine("pi", { packages: [item], a: 1 });
      expect([(await run()).status, (await run({ remove: true })).status, json()]).toEqual([
        "unchanged",
        "removed",
        { a: 1 },
      ]);
    },
  );

  test("`omp install` is enough", async () => {
    const files = {
      ".omp/plugins/node_modules/pi-sluice/package.json": {},
      ".omp/plugins/omp-plugins.lock.json": { plugins: { "pi-sluice": { enabled: true } } },
    };
    expect((await machine("omp", "", { files }).run()).status).toBe("unchanged");
  });

  test("no config.yml is made beside settings that OMP has yet to take over", async () => {
    const { run } = machine("omp", undefined, { files: { ".omp/agent/settings.json": { theme: "dark" } } });
    expect(path.basename((await run()).path)).toBe("settings.json");
  });

  test.each(HOSTS)("the real %s loads Sluice from what was written", async (host) => {
    const root = tree();
    const { env, cwd } = prepareHost({ host, root, url: "http://127.0.0.1" });
    vi.stubEnv("HOME", env.HOME);
    const written = (await setUp(host, { env, cwd, trustsProject: true })).path;
    const files = { [path.relative(root, written)]: fs.readFileSync(written) };
    const { tools } = await (await openSession(host, { root, files, extensions: [] })).ask("hello");
    expect(tools.filter((tool) => tool.function.name === "context_search")).toHaveLength(1);
  });
});

describe("the user's file", () => {
  test.each([
    ["claude", '\ufeff{\r\n\t"allow": ["a", "b"],\r\n\t"id": 12345678901234567890,\r\n\t"2": "\\u00e9"\r\n}\r\n'],
    ["pi", '{"theme":"dark, {not} light"}'],
    ["pi", '{\n  "__proto__": { "a": 1 },\n  "a": 1,\n  "a": 2\n}'],
    ["pi", '// Mine.\n{\n  "extensions": [\n    "a.ts" // Why.\n    // "b.ts"\n  ]\n}\n'],
    ["claude", '{\r\n  /* Mine. */\r\n  "allow": ["a", "b",], // Why.\r\n}\r\n'],
    ["codex", '{\n  "hooks": {\n    // None yet.\n    "Stop": []\n  }\n}\n'],
    ["omp", "\ufeff# Mine.\r\ntheme:\r\n    dark: x # Why.\r\nextensions:\r\n    # First.\r\n    - a.ts\r\n"],
    ["omp", "id: 12345678901234567890\nlist:\n- a\nflow: [b, c]\n"],
  ])("%s: adding and removing gives back every byte of %j", async (agent, content) => {
    const { run, text } = machine(agent, content);
    expect((await run()).status).toBe("added");
    if (content.includes("\r\n")) expect(text()).not.toMatch(/[^\r]\n/);
    await run({ remove: true });
    expect(text()).toBe(content);
  });

  test.each([
    ["claude", ""],
    ["codex", "\ufeff\r\n"],
    ["claude", '{"hooks": null}'],
    ["omp", "# Only a comment.\n"],
    ["omp", "extensions:\n"],
    ["omp", "---\n"],
  ])("%s: %j counts as no settings", async (agent, content) => {
    const { run, text } = machine(agent, content);
    expect([(await run()).status, (await run()).status]).toEqual(["added", "unchanged"]);
    if (content.startsWith("#")) expect(text()).toContain(content);
  });

  test.each([
    ["claude", '{"env": {"KEY": hunter2}}', "is not valid JSON"],
    ["claude", '{\n  "a": 1 "hunter2": 2\n}', "line 2"],
    ["codex", '{"hooks": {"SessionStart": {}}}', "hooks.SessionStart"],
    ["pi", "[]", "is not laid out"],
    ["pi", Buffer.from("\ufeff{}", "utf16le"), "Save it as UTF-8"],
    ["omp", "a: [hunter2\nb: 1", "is not valid YAML"],
    ["omp", "extensions: &list [a.ts]\nother: *list\n", "anchors"],
  ])("%s: %j is left alone, and not quoted", async (agent, content, fault) => {
    const { file, run } = machine(agent, content);
    for (const part of [file, fault, /^(?!.*hunter2)/s]) await expect(run()).rejects.toThrow(part);
    expect(fs.readFileSync(file)).toEqual(Buffer.from(content));
  });

  test("a link stays a link, and its target keeps its permissions", async () => {
    const { file, run, json } = machine("claude", { link: "../dotfile" }, { files: { dotfile: "{}" } });
    fs.chmodSync(file, 0o640);
    await run();
    expect([fs.lstatSync(file).isSymbolicLink(), fs.statSync(file).mode & 0o777]).toEqual([true, 0o640]);
    expect(json()).toHaveProperty("hooks");
  });

  test("what is added is indented as its neighbours are, below their comments", async () => {
    const { run, text } = machine("pi", '{\n\t"a": [1, 2] // Why.\n}\n');
    await run();
    expect(text()).toBe(`{\n\t"a": [1, 2], // Why.\n\t"extensions": [\n\t\t${JSON.stringify(EXTENSION)}\n\t]\n}\n`);
  });

  test.each([
    ["claude", FILES.claude, true],
    ["pi", FILES.pi, true],
    ["omp", ".omp/agent/settings.json", false],
  ])("%s: a note says whether comments make it ignore %s", async (agent, file, isIgnored) => {
    const { obstacles } = await machine(agent, undefined, { files: { [file]: "{} // Mine." } }).run();
    expect(obstacles.some((note) => note.includes("reads none of"))).toBe(isIgnored);
  });

  test("any JSON can be edited into any other, and keeps every comment", async () => {
    const { json } = fc.letrec((tie) => ({
      json: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(1, null, "a, // b]"),
        fc.array(tie("json"), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom("a", "b", "c"), tie("json"), { noNullPrototype: true }),
      ),
    }));
    const gaps = fc.array(fc.constantFrom("", "", " ", "\n  ", "/*#*/", " //#\n"), { minLength: 1 });
    return fc.assert(
      fc.property(fc.array(json), fc.array(json), gaps, fc.boolean(), (before, after, gap, hasTrailingCommas) => {
        const plain = JSON.stringify(before).replace(/(?<![[{b])(?=[\]}])/g, hasTrailingCommas ? "," : "");
        const text = plain.replace(/"[^"]*"|null|./g, (token, at) => token + gap[at % gap.length]);
        const [edited, errors] = [editJson(text, after), []];
        expect([parseJsonc(edited, errors, { allowTrailingComma: true }), errors]).toEqual([after, []]);
        expect(edited.split("#").length).toBe(text.split("#").length);
      }),
      { numRuns: 300 },
    );
  });
});

test("the command takes claude-code for claude, and writes no token", async () => {
  const home = tree();
  const env = { SLUICE_URL: "http://127.0.0.1", SLUICE_TOKEN: "not-for-settings" };
  const { path: file, ...report } = (await sluice(["setup", "claude-code", "--json"], { home, env })).json();
  expect(report).toMatchObject({ agent: "claude", status: "added", entry: commandFor("claude", home) });
  expect(fs.readFileSync(file, "utf8")).not.toContain(env.SLUICE_TOKEN);
});

test("comments around a YAML key outlast its filling and its removal", async () => {
  const { run, text } = machine("omp", "# Mine.\nextensions:\n  # - old.ts\nb: 1\n");
  await run();
  expect(text()).toBe(`# Mine.\nextensions:\n  # - old.ts\n  - ${EXTENSION}\nb: 1\n`);
  await run({ remove: true });
  expect(text()).toBe("# Mine.\n# - old.ts\nb: 1\n");
});
