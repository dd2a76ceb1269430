import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { tabsOf } from "../shim/agents/pi/settings-screen/fields.ts";
import { showSettings } from "../shim/agents/pi/settings-screen/open.ts";
import { workspaceOpener } from "../shim/catalog/workspace.ts";
import { flag } from "../shim/settings/fields.ts";
import { prepareHost } from "./support/host-setup.ts";
import { startMock } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { HOSTS, openSession } from "./support/sessions.ts";

/**
 * Answers a host's dialogs from a list: a pattern picks an option, text is typed, a boolean confirms, and `null`
 * cancels. When the list runs out, or no option matches, it cancels.
 */
function scriptedUser() {
  let pending = [];
  let dialogs = [];
  return {
    answer(dialog) {
      dialogs.push(dialog);
      const [next] = pending;
      const value = next instanceof RegExp ? dialog.options?.find((option) => next.test(option)) : next;
      if (value === undefined) return undefined;
      pending.shift();
      if (value === null) return undefined;
      return typeof value === "boolean" ? { confirmed: value } : { value };
    },
    /** Runs `open`, which must use up `answers`, and gives the dialogs that were shown. */
    async follow(answers, open) {
      [pending, dialogs] = [[...answers], []];
      await open();
      expect(pending, JSON.stringify(dialogs.slice(-2))).toEqual([]);
      return dialogs;
    },
  };
}

const files = {
  "home/.sluice/config.yml": "# mine\nselection:\n  maxSkills: 8 # few\nskillRoots: [~/a]\n",
  "home/.config/my-pi/context.json": { capture_max_lines: 123 },
};
const env = { MY_PI_CONTEXT_MAX_MB: "99" };

test.each(HOSTS)("%s edits both scopes through dialogs", async (host) => {
  const user = scriptedUser();
  const session = await openSession(host, { files, env, onDialog: user.answer });
  const read = (name) => fs.readFileSync(path.join(session.root, name), "utf8");
  const visit = (args, ...answers) => user.follow(answers, () => session.step(`/sluice settings ${args}`));

  let dialogs = await visit("local skills", /^Max skills: 8 \(from global\)/, "99", "4", /^Enabled/, /^off/);
  expect(dialogs[2]).toMatchObject({ title: expect.stringContaining("<=50"), placeholder: "99" });
  expect(read("project/.sluice.yml")).toBe("format: 1\nselection:\n  maxSkills: 4\n  enabled: false\n");

  dialogs = await visit(
    "",
    /^Scope: project/,
    /^Skill roots/,
    /^Add/,
    "b",
    /^b$/,
    /^Move up/,
    null,
    /^Tab/,
    /^Skills/,
    /^Max skills: 8 \(project: 4\)/,
    "",
    /^Tab/,
    /^Sidecar/,
  );
  expect(dialogs.at(-1).options).toEqual(
    expect.arrayContaining(["Max MiB: 0 (environment: 99)", "Capture max lines: 123 (from my-pi/context.json)"]),
  );
  expect(read("home/.sluice/config.yml")).toBe("# mine\nselection:\n  # few\nskillRoots: [b, ~/a]\n");

  await visit("skills", /^Reset/, false, /^Max skills: 4 \(set here\)/, null, /^Reset/, true);
  expect(read("project/.sluice.yml")).toBe("format: 1\n");

  dialogs = await visit(
    "",
    /^Sources/,
    /^Add/,
    "{id: team, type: filesystem, roots: [x]}",
    "{id: ours, type: filesystem, roots: [x]}",
  );
  expect(dialogs[3].title).toMatch(/id: .* are reserved/);
  expect(await session.command("/sluice")).toContain("ours");

  fs.writeFileSync(path.join(session.root, "project/.sluice.yml"), "a: [\n");
  dialogs = await visit("skills", /^Enabled/);
  expect(dialogs[1].title).toContain("Correct the file");
  expect(read("project/.sluice.yml")).toBe("a: [\n");
});

test.each(HOSTS)("%s prints the settings where there is nobody to ask", async (host) => {
  const mock = await startMock();
  onTestFinished(() => mock.close());
  const launch = prepareHost({ host, url: mock.url, root: tree(), files, env });
  const running = promisify(execFile)(launch.bin, [...launch.args, "-p", "/sluice settings"], launch);
  running.child.stdin.end();
  const { stderr } = await running;
  for (const text of [
    "selection.maxSkills: 8 (global)",
    "sidecar.maxMb: 99 (MY_PI_CONTEXT_MAX_MB)",
    "home/.sluice/config.yml",
    "project/.sluice.yml",
  ])
    expect(stderr).toContain(text);
  expect(mock.requests).toEqual([]);
});

function screenWith(hints, files = {}, trustsProject = true) {
  const root = tree(files);
  const env = { SLUICE_HOME: root, PI_CODING_AGENT_DIR: root, XDG_CONFIG_HOME: root };
  const open = workspaceOpener(new AbortController().signal);
  const runtime = { workspaceOf: () => open({ env, cwd: root, trustsProject }) };
  const user = scriptedUser();
  const ui = {
    select: async (title, options) => user.answer({ title, options })?.value,
    input: async (title) => user.answer({ title })?.value,
  };
  return {
    visit: (start, ...answers) =>
      user.follow(answers, () => showSettings(runtime, { ctx: { mode: "rpc", ui } }, start, hints)),
    read: (name) => fs.readFileSync(path.join(root, name), "utf8"),
  };
}

test("a new prefix gets a tab", () => {
  expect(tabsOf({ "codebase.indexTimeoutMs": z.int().default(1), "codebase.auto": flag.default(false) })).toMatchObject(
    [{ title: "Codebase", fields: [{ label: "Index timeout (ms)" }, { shape: { type: "boolean" } }] }],
  );
});

test("thousands of suggestions are searched, and each scope ticks its own allow list", async () => {
  const suggest = async () => Array.from({ length: 5000 }, (_, n) => ({ value: `skill-${n}`, note: "a\x1b[31m\nb" }));
  const { visit, read } = screenWith(
    { "selection.alwaysAllowed": { suggest } },
    { "config.yml": "selection.alwaysAllowed: [mine]\n" },
  );
  const dialogs = await visit(
    { tab: "selection", scope: "project" },
    /^Always allowed: none/,
    /^Search/,
    "4321",
    /^\[ \] skill-4321/,
    null,
    /^Scope/,
  );
  expect(dialogs[1].options.length).toBeLessThan(50);
  expect(dialogs[1].options.join()).not.toMatch(/\p{Cc}/u);
  expect(dialogs.at(-1).options).toContain("Always allowed: mine (set here)");
  expect(read(".sluice.yml")).toContain("alwaysAllowed:\n    - skill-4321\n");
});

test("a model is chosen or typed, in the global scope only", async () => {
  const { visit, read } = screenWith({ "decision.model": { suggest: async () => [{ value: "team" }] } });
  const dialogs = await visit(
    { tab: "decision", scope: "project" },
    /^Model/,
    /^Scope/,
    /^Model/,
    /^team/,
    /^Model: team/,
    /^Other/,
    "nonsense",
    "openai:x",
  );
  expect(dialogs[1].title).toContain("Switch Scope to global");
  expect(read("config.yml")).toBe("format: 1\ndecision:\n  model: openai:x\n");
});

test("an obstacle stops a flag from being turned on, and leaves a saved one alone", async () => {
  const hints = { "tools.enabled": { obstacle: () => "No model." } };
  const { visit, read } = screenWith(hints, { "config.yml": "tools.enabled: true\n" });
  await visit({ tab: "tools" }, /^Enabled: on \(set here, not in effect\)/, /^off/, /^Enabled/, /^on/);
  expect(read("config.yml")).toBe("tools.enabled: false\n");
});

test("an untrusted project is read-only and does not open first", async () => {
  const { visit } = screenWith({}, { ".sluice.yml": "selection.maxSkills: 2\n" }, false);
  const dialogs = await visit({ tab: "selection" }, /^Scope: global/, /^Max skills: 12 \(from default\)/);
  expect(dialogs[2].title).toContain("not trusted");
  expect(dialogs[2].options).toContain("Scope: project (read-only: ./.sluice.yml)");
});

test("a project's laxer value needs consent, which choosing it here gives", async () => {
  const { visit } = screenWith({}, { ".sluice.yml": "sidecar.captureMaxLines: 9999\n" });
  const dialogs = await visit({ tab: "sidecar", scope: "project" }, /^Enabled/, /^off/i);
  expect(dialogs.at(-1).options).toEqual(
    expect.arrayContaining(["Enabled: off (set here)", expect.stringMatching(/^Capture max lines.*needs consent/)]),
  );
});
