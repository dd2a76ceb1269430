import fs from "node:fs";
import path from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { tree } from "../../test/support/scratch.ts";
import { loadSettings } from "./load.ts";
import { saveSettings } from "./save.ts";

function machine(files = {}, trustsProject = true) {
  const root = tree(files);
  const env = { SLUICE_HOME: root, PI_CODING_AGENT_DIR: root, XDG_CONFIG_HOME: root };
  const invocation = { env, cwd: root, trustsProject };
  const at = (name) => path.join(root, name);
  return {
    at,
    read: (name = "config.yml") => fs.readFileSync(at(name), "utf8"),
    save: (changes, scope = "global") => saveSettings(invocation, scope, changes),
    load: () => loadSettings(invocation),
  };
}

const three = { "selection.maxSkills": 3 };
const inherit = { "selection.maxSkills": undefined };

test.each([
  [
    "a nested key",
    "# mine\nselection:\n  maxSkills: 9 # few\nx: 1\n",
    three,
    "# mine\nselection:\n  maxSkills: 3 # few\nx: 1\n",
  ],
  ["a dotted key", "selection.maxSkills: 9\n", three, "selection.maxSkills: 3\n"],
  ["a dotted neighbour", "selection.minPool: 9\n", three, "selection.minPool: 9\nselection.maxSkills: 3\n"],
  ["a flow group", "selection: {minPool: 9}\n", three, "selection: {minPool: 9, maxSkills: 3}\n"],
  ["a null group", "selection:\nx: 1\n", three, "selection:\n  maxSkills: 3\nx: 1\n"],
  ["only comments", "# mine\n", three, "# mine\n\nselection:\n  maxSkills: 3\n"],
  [
    "a BOM, CRLF and a wide indent",
    "\ufeffselection:\r\n    maxSkills: 9\r\n",
    three,
    "\ufeffselection:\r\n    maxSkills: 3\r\n",
  ],
  [
    "numbers that do not survive parsing",
    "id: 12345678901234567890\npin: 007\n",
    three,
    "id: 12345678901234567890\npin: 007\nselection:\n  maxSkills: 3\n",
  ],
  ["a list", "skillRoots:\n- a # first\n- b\n", { skillRoots: ["a", "true"] }, 'skillRoots:\n- a # first\n- "true"\n'],
  ["a group that empties", "x: 1\nselection:\n  maxSkills: 9\n", inherit, "x: 1\n"],
  ["a key written twice", "x: 1\nselection: {maxSkills: 9}\nselection.maxSkills: 8\n", inherit, "x: 1\n"],
  ["a comment on a removed key", "# mine\nselection.maxSkills: 9\nx: 1\n", inherit, "# mine\nx: 1\n"],
  [
    "a comment in a group that empties",
    "selection:\n  # few\n  maxSkills: 9\nx: 1\n",
    inherit,
    "selection:\n  # few\nx: 1\n",
  ],
  ["nothing else", "selection.maxSkills: 9\n", inherit, "format: 1\n"],
])("saves to a file with %s", async (_, before, changes, after) => {
  const { save, read } = machine({ "config.yml": before });
  await save(changes);
  expect(read()).toBe(after);
});

test.each([
  ["malformed", "selection: [1\n", /Correct the file/],
  ["a list", "- a\n", /key: value/],
  ["from a later release", "format: 2\n", /Upgrade Sluice/],
  ["tied together by an anchor", "selection.maxSkills: &n 9\ntools.maxAdded: *n\n", /by hand/],
])("leaves alone a file that is %s", async (_, text, reason) => {
  const { save, read } = machine({ "config.yml": text });
  await expect(save(three)).rejects.toThrow(reason);
  await expect(save(inherit)).rejects.toThrow(reason);
  expect(read()).toBe(text);
});

test("writes through links, dangling ones too, and keeps permissions", async () => {
  const { save, read, at } = machine({
    "dotfiles/a.yml": "x: 1\n",
    "config.yml": { link: "dotfiles/a.yml" },
    ".sluice.yml": { link: "dotfiles/b.yml" },
  });
  fs.chmodSync(at("dotfiles/a.yml"), 0o666);
  await save(three);
  await save(three, "project");
  expect(read("dotfiles/a.yml")).toBe("x: 1\nselection:\n  maxSkills: 3\n");
  expect(read("dotfiles/b.yml")).toBe("format: 1\nselection:\n  maxSkills: 3\n");
  expect(fs.statSync(at("dotfiles/a.yml")).mode & 0o777).toBe(0o666);
  expect(fs.readdirSync(at("dotfiles"))).toEqual(["a.yml", "b.yml"]);
});

test("creates no project file when untrusted, for a machine-wide key, or to inherit", async () => {
  const [untrusted, trusted] = [machine({}, false), machine()];
  await expect(untrusted.save(three, "project")).rejects.toThrow(/not trusted/);
  await expect(trusted.save({ "decision.model": "openai" }, "project")).rejects.toThrow(/every project/);
  await trusted.save(inherit, "project");
  expect([untrusted, trusted].map(({ at }) => fs.existsSync(at(".sluice.yml")))).toEqual([false, false]);
});

test("after any saves, the file loads as what was saved, with its comments and unknown keys", async () => {
  const names = fc.array(fc.oneof(fc.constantFrom("true", "1", "~", "a: b", "#x"), fc.stringMatching(/^[!-~]{1,6}$/)), {
    maxLength: 3,
  });
  const values = {
    "selection.maxSkills": fc.integer({ min: 1, max: 50 }),
    "selection.alwaysAllowed": names,
    "tools.enabled": fc.boolean(),
  };
  const some = (arbitraries) => fc.record(arbitraries, { requiredKeys: [] });
  const changes = some(
    Object.fromEntries(Object.entries(values).map(([key, one]) => [key, fc.option(one, { nil: undefined })])),
  );
  const { save, read, load, at } = machine();

  const property = fc.asyncProperty(
    some(values),
    fc.boolean(),
    fc.boolean(),
    fc.array(changes, { maxLength: 3 }),
    async (start, isNested, isFlow, saves) => {
      const content = { mine: { kept: [1] } };
      for (const [key, value] of Object.entries(start)) {
        const [group, name] = key.split(".");
        Object.assign(content, isNested ? { [group]: { ...content[group], [name]: value } } : { [key]: value });
      }
      const inFlow = ([key, value]) => `${key}: ${JSON.stringify(value)}`;
      const lines = isFlow ? Object.entries(content).map(inFlow) : stringify(content).trimEnd().split("\n");
      const comments = lines.flatMap((_, n) => [`above ${n}.`, `beside ${n}.`]);
      fs.writeFileSync(
        at("config.yml"),
        lines.map((line, n) => `${/^ */.exec(line)}# above ${n}.\n${line} # beside ${n}.\n`).join(""),
      );

      for (const one of saves) await save(one);
      expect((await load()).layers.find(({ origin }) => origin === at("config.yml")).values).toEqual(
        Object.assign({}, start, ...saves),
      );
      expect(parse(read()).mine).toEqual({ kept: [1] });
      expect(comments.filter((comment) => !read().includes(comment))).toEqual([]);
    },
  );
  await fc.assert(property);
});
