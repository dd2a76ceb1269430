import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { tree } from "../../test/support/scratch.ts";
import { UNREADABLE_VIEW } from "./fail-safe.ts";
import { loadSettings } from "./load.ts";
import { saveSettings } from "./save.ts";
import { KEYS } from "./schema.ts";

const invocationWith = (files, env = {}) => ({
  cwd: tree(files),
  trustsProject: true,
  host: "pi",
  env: { SLUICE_HOME: "home", PI_CODING_AGENT_DIR: "agent", XDG_CONFIG_HOME: "config", ...env },
});
const load = (files, env) => loadSettings(invocationWith(files, env));

const ALL_PAUSED = {
  "usage.enabled": false,
  "decision.model": "none",
  "gather.enabled": false,
  "selection.view": UNREADABLE_VIEW,
  "activation.pathMode": "hash",
  "activation.requireAutoload": true,
  "sidecar.retentionDays": 0,
  "sidecar.maxMb": 0,
  "codebase.autoIndex": false,
};
const WEAKER = {
  "agent/pi-context-decisions/settings.json": { backend: { backend: "openai" } },
  "agent/context-broker/config.yml": "requireAutoload: false",
  "config/my-pi/context.json": { preset: "light" },
  "config/codebase-index/router.json": { autoIndex: true },
};

test.each([
  ["a tab", (file) => fs.writeFileSync(file, "usage:\n  enabled: false\nselection:\n\tmaxSkills: 3")],
  ["too many bytes", (file) => fs.writeFileSync(file, `# ${"x".repeat(2 ** 20)}`)],
  ["a later format", (file) => fs.writeFileSync(file, "format: 2")],
  ["a link to nothing", (file) => fs.symlinkSync("gone.yml", file)],
  ["a loop of links", (file) => fs.symlinkSync("config.yml", file)],
  ["a folder in its place", (file) => fs.mkdirSync(file)],
])("config.yml with %s pauses what defaults and weaker files would do, and says so once", async (_, spoil) => {
  const invocation = invocationWith({ ...WEAKER, "home/other": "" });
  spoil(path.join(invocation.cwd, "home/config.yml"));
  const { values, problems, isUnreadable } = await loadSettings(invocation);
  expect(values).toMatchObject(ALL_PAUSED);
  expect(isUnreadable("sidecar.retentionDays")).toBe(true);
  expect(problems).toEqual([expect.stringMatching(/config.yml.*Paused.*usage counts.*decision model.*deleting/)]);
});

test.each([
  ["usage.enabled: flase", ["usage.enabled"]],
  ["usage: false", ["usage.enabled"]],
  ["usgae: {enabled: false}", ["usage.enabled"]],
  ["usage: {optOut: true}", ["usage.enabled"]],
  ["sidecar: {retention_days: 90}", ["sidecar.retentionDays"]],
  ["sidecar:\nretention: 90", ["sidecar.retentionDays"]],
  ["sidecar: {preset: archive, retentionDays: ever}", ["sidecar.retentionDays"]],
  ["selection: {veiw: web}", ["selection.view"]],
  ["selection: {pathMode: hash}", ["activation.pathMode"]],
  ["usage: {enabled: true, enable: false}", []],
  ["colour: red", []],
])("%j leaves unreadable just %j", async (text, keys) => {
  const { isUnreadable, problems } = await load({ "home/config.yml": text });
  expect(KEYS.filter(isUnreadable)).toEqual(keys);
  expect(problems.map((problem) => problem.includes("Paused"))).toEqual([keys.length > 0]);
});

test.each([
  [
    { "home/config.yml": "sidecar: {preset: archiv, maxMb: 9}" },
    {},
    { "sidecar.retentionDays": 0, "sidecar.maxMb": 9 },
  ],
  [{ "config/my-pi/context.json": '{"preset": "archive"' }, {}, { "sidecar.retentionDays": 0, "usage.enabled": true }],
  [{ "config/my-pi/context.json": { retention_day: 90 } }, {}, { "sidecar.retentionDays": 0 }],
  [
    {},
    { MY_PI_CONTEXT_RETENTION_DAYS: "90d", SLUICE_USAGE: "nope" },
    { "sidecar.retentionDays": 0, "usage.enabled": false },
  ],
  [{ "agent/context-broker/config.yml": "pathmode: hash" }, {}, { "activation.pathMode": "hash" }],
  [{ "home/config.yml": "decision: {model: openai, baseUrl: gateway.example}" }, {}, { "decision.model": "none" }],
  [
    { "home/config.yml": "[" },
    { SLUICE_DECISION_MODEL: "openai", SLUICE_USAGE: "1" },
    { "decision.model": "none", "usage.enabled": true },
  ],
  [
    { "config/my-pi/context.json": "[", "home/config.yml": "sidecar.preset: light" },
    {},
    { "sidecar.retentionDays": 1 },
  ],
  [
    { "home/config.yml": "gather.sources: [{id: pieces, enabled: flase}]" },
    {},
    { "gather.enabled": true, "gather.sources": [{ id: "pieces", enabled: false }] },
  ],
  [
    { "home/config.yml": "selection.view: all", ".sluice.yml": "[" },
    {},
    { "selection.view": UNREADABLE_VIEW, "gather.enabled": false, "usage.enabled": true, "sidecar.retentionDays": 7 },
  ],
])("%j with the variables %j gives %j", async (files, env, expected) => {
  expect((await load(files, env)).values).toMatchObject(expected);
});

test.each([
  ["UTF-8 with a mark", (text) => Buffer.from(text)],
  ["UTF-16LE", (text) => Buffer.from(text, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(text, "utf16le").swap16()],
])("a file in %s is read, and a save keeps all that it says", async (_, encode) => {
  const text = "\ufeff# café\r\nusage:\r\n  enabled: false\r\n";
  const invocation = invocationWith({ "home/other": "" });
  const file = path.join(invocation.cwd, "home/config.yml");
  fs.writeFileSync(file, encode(text));
  expect(await loadSettings(invocation)).toMatchObject({ problems: [], values: { "usage.enabled": false } });
  await saveSettings(invocation, "global", { skillRoots: "a" });
  expect(fs.readFileSync(file, "utf8")).toBe(`${text}skillRoots: a\r\n`);
});
