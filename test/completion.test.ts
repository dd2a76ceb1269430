import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { LuaFactory } from "wasmoon";
import { findReferences } from "../shared/activation/references.ts";
import { referenceCompleter } from "../shim/agents/pi/menu.ts";
import { workspaceOpener } from "../shim/catalog/workspace.ts";
import { prepare } from "../shim/features/activation/prepare.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { fillerSkills, ROOT, skill } from "./support/files.ts";
import { tree } from "./support/scratch.ts";

const files = () => ({
  "broker.yml": "skillRoots: [my (skills)]",
  ...fillerSkills(60, "my (skills)/"),
  "my (skills)/a/SKILL.md": skill("redeploy"),
  "my (skills)/b/SKILL.md": skill("ship", "Use it to deploy things."),
  "my (skills)/c/SKILL.md": "---\nname: release\naliases: [deploy-now]\n---\nSecret body.",
  "my (skills)/d/SKILL.md": skill("deploy-canary"),
  "my (skills)/e/PROMPT.md": skill("deploy"),
  "my (skills)/f/SKILL.md": skill("data-explorer-yaml", "Scattered."),
});

test("the menu ranks names, then aliases, then descriptions, and an accepted choice that vanishes is not replaced", async () => {
  const cwd = tree(files());
  const env = { SLUICE_HOME: "home", PI_CODING_AGENT_DIR: "agent", CONTEXT_BROKER_CONFIG: "broker.yml" };
  const workspace = await workspaceOpener(new AbortController().signal)({ cwd, env });
  await workspace.catalog.prepare();
  const accepted = new Map();
  const menu = referenceCompleter(async () => workspace.catalog, accepted);
  const values = async (before) => (await menu.suggest(before))?.items.map(({ value }) => value);

  expect(await values("$")).toHaveLength(50);
  expect(await values("$dxp")).toEqual(["$data-explorer-yaml"]);
  expect(await values("$builtin/sy")).toEqual(["$sluice-sync"]);
  expect(await values("$sluice-sa@bu")).toEqual(["$sluice-save"]);
  for (const text of ["$HOME", "$5", "\\$de", "```\n$de", "$de "]) expect(await values(text)).toBeUndefined();
  expect(await values("first $ship, then $Deploy")).toEqual([
    "$deploy",
    "$deploy-canary",
    "$redeploy",
    "$release",
    "$ship",
    "$data-explorer-yaml",
  ]);

  menu.onAccept("$ship");
  fs.renameSync(path.join(cwd, "my (skills)/b"), path.join(cwd, "my (skills)/another"));
  await workspace.catalog.refresh();
  expect(await prepare("$ship $release", workspace, { accepted })).toMatchObject({
    opened: [{ body: "Secret body." }],
    failures: [{ query: "$ship", blocks: false }],
  });
});

test("`sluice complete` speaks protocol v1", async () => {
  const cwd = tree(files());
  const ask = (request) =>
    sluice(["complete"], {
      home: tree(),
      input: JSON.stringify({ version: 1, cwd, config: "broker.yml", ...request }),
    });
  const [reply, none, ...refused] = await Promise.all([
    ask({ text: "😀 use$rele now", cursor: 11 }),
    ask({ text: "plain", cursor: 5 }),
    ask({ text: "😀", cursor: 1 }),
    ask({ text: "$", cursor: 1, config: "absent.yml" }),
  ]);
  const { edit, items } = reply.json();
  expect(edit).toEqual({ from: 6, to: 11, len: 15, prefix: "$rele" });
  expect(items[0]).toMatchObject({
    kind: "skill",
    source: "local",
    label: "$release [skill]",
    ref: "skill://release/SKILL.md",
  });
  expect(findReferences(`use${items[0].value}`)).toMatchObject([
    { id: `local:${cwd}/my (skills)/c/SKILL.md`, namespace: "local" },
  ]);
  expect(reply.stdout).not.toContain("Secret body");
  expect(none.json()).toEqual({ version: 1, edit: null, items: [] });
  expect(refused).toMatchObject([
    { code: 1, stdout: "", stderr: expect.stringContaining("inside a character") },
    { code: 1, stderr: expect.stringContaining("absent.yml does not exist") },
  ]);
});

const TERN = `
  local editor = { k = "editor", id = "e1", p = { text = DRAFT, cursor = CURSOR } }
  local function method(value) return function() return value end end
  cx = {
    hosts = { list = method({ { id = "h", kind = "local" } }) },
    session = {
      focused = method("p1"),
      pane = method({ cwd = CWD }),
      surface = method({ role = "omp.session", dock = { c = { { k = "row" }, { c = { editor } } } } }),
      event = function(_, _, event) record(event) end,
    },
    toast = function(_, level, _, text) record({ toast = text }) end,
    pick = function(_, menu)
      return { next = function(_, done)
        editor.p.text = editor.p.text .. TYPED_MEANWHILE
        done(menu.items[1])
      end }
    end,
  }
  tern = {
    plugin = { dir = DIR, data = DATA },
    json = { encode = encode, decode = function(text) return load("return " .. asLua(text))() end },
    fs = { read = readFile },
    css = function() end,
    command = function(command) search = command.run end,
    process = { run = function(argv, options, done) done(run(argv, options)) end },
  }`;

const asLua = (value) =>
  value === null
    ? "nil"
    : Array.isArray(value)
      ? `{${value.map(asLua)}}`
      : typeof value === "object"
        ? `{${Object.entries(value).map(([key, one]) => `["${key}"]=${asLua(one)}`)}}`
        : JSON.stringify(value);

test.each([
  [
    "😀 $rele",
    8,
    "",
    { ev: "edit", id: "e1", from: 3, to: 8, len: 8, text: expect.stringMatching(/^\$release@.*@local $/) },
  ],
  ["no prefix", 2, "", { ev: "edit", from: 2, to: 2, len: 9, text: expect.stringMatching(/^\$ship@/) }],
  ["$rele", 5, "more", { toast: expect.stringContaining("The draft changed") }],
])(
  "the Tern plugin, run by Lua against a stand-in for Tern, completes %j",
  async (DRAFT, CURSOR, TYPED_MEANWHILE, outcome) => {
    const CWD = tree(files());
    const DATA = tree({
      "config.json": { node: process.execPath, sluice: SLUICE, config: path.join(CWD, "broker.yml") },
    });
    const events = [];
    const lua = await new LuaFactory().createEngine({ enableProxy: false });
    const globals = {
      ...{ DRAFT, CURSOR, TYPED_MEANWHILE, CWD, DATA, DIR: path.join(ROOT, "tern") },
      record: (event) => void events.push(event),
      encode: (value) => JSON.stringify(value),
      asLua: (text) => asLua(JSON.parse(text)),
      readFile: (file) => fs.readFileSync(file, "utf8"),
      run([command, ...args], { cwd, stdin }) {
        const { status, stdout, stderr } = spawnSync(command, args, {
          cwd,
          input: stdin,
          encoding: "utf8",
          env: { HOME: DATA },
        });
        return { status, stdout, stderr };
      },
    };
    for (const [name, value] of Object.entries(globals)) lua.global.set(name, value);
    lua.doStringSync(
      `${TERN}\n${fs.readFileSync(path.join(ROOT, "tern/window.luau"), "utf8")}\ntern.command = nil; _G.search(cx)`,
    );
    expect(events).toMatchObject([outcome]);
  },
);
