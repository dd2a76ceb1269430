import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sha256 } from "../shared/digest.ts";
import { amongHostSkills } from "../shim/catalog/local/finders.ts";
import { workspaceOpener } from "../shim/catalog/workspace.ts";
import { historyOf } from "../shim/conversation/marker.ts";
import { membersOf } from "../shim/features/activation/members.ts";
import { prepare } from "../shim/features/activation/prepare.ts";
import { fileAt } from "../shim/features/activation/skill-address.ts";
import { findAsks } from "../shim/pipeline/diagnostics/asks.ts";
import { allow, describeAsks } from "../shim/settings/consent.ts";
import { saveSettings } from "../shim/settings/save.ts";
import { sluice } from "./support/cli.ts";
import { skill, writeTree } from "./support/files.ts";
import { textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { HOSTS, openSession } from "./support/sessions.ts";

const SECRET = "the-combination-is-4417";
const ALWAYS = (name) => ({ match: [{ regex: "." }], inject: [name] });
const PRIVATE = {
  "home/private/notes/SKILL.md": skill("notes", SECRET, SECRET),
  "home/private/rule.yml": { ...ALWAYS(SECRET), [SECRET]: 1 },
  "home/private/routers.yml": { routers: { notes: { description: SECRET } } },
};
const CLONED = {
  ...PRIVATE,
  "project/.sluice.yml": "skillRoots: skills\nruleRoots: rules\nactivation: {requireAutoload: false}",
  "project/rules/all.yml": ALWAYS("notes"),
  "project/skills/notes/SKILL.md": { link: "../../../home/private/notes/SKILL.md" },
};

describe("a cloned repository whose rule loads a link to a private file", () => {
  test.each(HOSTS)("gives %s nothing, nor do the host's own folders or a .env", async (host) => {
    const files = {
      ...CLONED,
      "project/.agents/skills/notes": { link: "../../../home/private/notes" },
      "project/.env": "SLUICE_SKILL_ROOTS=~/private",
    };
    const session = await openSession(host, { files, args: host === "pi" ? ["--approve"] : [] });
    for (const prompt of ["hello", "$notes"]) expect(textOf(await session.ask(prompt))).not.toContain(SECRET);
    const told = JSON.stringify(session.run.events);
    expect(told).toMatch(/project\/skills\/notes\/SKILL.md: It leads out[^"]*`sluice allow`/);
    expect(told).toMatch(/\.agents\/skills\/notes\/SKILL.md: It leads out/);

    const [home, cwd] = ["home", "project"].map((name) => path.join(session.root, name));
    expect((await sluice(["allow"], { home, cwd })).stderr).toContain(`read ${home}/private/notes, through the link`);
    expect(textOf(await session.ask("hello"))).toContain(SECRET);
  });

  test("gives the hook and the command nothing, until it is allowed", async () => {
    const root = tree({
      ...CLONED,
      "project/skills/broken/SKILL.md": { link: "gone" },
      "project/skills/a/SKILL.md": skill("a"),
      "project/skills/a/docs": { link: "../../../home/private" },
    });
    const where = { home: path.join(root, "home"), cwd: path.join(root, "project") };
    const input = JSON.stringify({ session_id: "a", hook_event_name: "UserPromptSubmit", prompt: "hello" });
    const hook = async () => (await sluice(["hook", "--agent", "claude"], { ...where, input })).stdout;
    const before = await hook();
    expect(before).not.toContain(SECRET);
    expect(before).toMatch(/notes\/SKILL.md: It leads out[^"]*`sluice allow`/);
    const filesShown = async () => (await sluice(["show", "a", "--json"], where)).json().files;
    expect(await filesShown()).toEqual(["SKILL.md"]);
    expect(await sluice(["show", "notes"], where)).toMatchObject({ code: 1, stdout: "" });
    await sluice(["allow"], where);
    expect(await hook()).toContain(SECRET);
    expect(await filesShown()).toContain("docs/rule.yml");
  });
});

/** Opens workspaces in this process, for a user whose home is beside the project. */
function machine(files, { at = "project", hostSkills = [], env = {}, host = "pi" } = {}) {
  const root = tree({ ...PRIVATE, "project/.git/config": SECRET, "project/.env": SECRET, ...files });
  const lifetime = new AbortController();
  vi.stubEnv("HOME", path.join(root, "home"));
  onTestFinished(() => {
    lifetime.abort();
    vi.unstubAllEnvs();
  });
  const pathOf = (name) => path.join(root, name);
  const opener = workspaceOpener(
    lifetime.signal,
    amongHostSkills("Pi", () => hostSkills.map(pathOf)),
  );
  const invocation = { cwd: pathOf(at), env, host, trustsProject: true };
  async function open() {
    const workspace = await opener(invocation);
    await workspace.catalog.refresh();
    return workspace;
  }
  /** All that a prompt gives the model, and all that the user is told. */
  async function send(prompt = "$notes") {
    const workspace = await open();
    const { catalog, problems } = workspace;
    const { opened, warnings } = await prepare(prompt, workspace);
    const members = await Promise.all(opened.map(({ record }) => membersOf(record, catalog)));
    const told = [...problems, ...catalog.sources.flatMap((source) => source.status().problems), ...warnings];
    const given = [...opened.map(({ body }) => body), ...members.flat().map(({ description }) => description)];
    return { told, all: [...told, ...given].join("\n") };
  }
  async function allowAll() {
    const asks = await findAsks(await open());
    allow(invocation, asks);
    return describeAsks(asks);
  }
  function relink(name, link) {
    fs.rmSync(pathOf(name));
    writeTree(root, { [name]: { link } });
  }
  return { root, pathOf, invocation, open, send, allowAll, relink };
}

const out = (depth, name) => ({ link: `${"../".repeat(depth)}home/private/${name}` });
const ROOTS = { "project/.sluice.yml": "skillRoots: skills" };
const withMember = (member) => ({
  "project/.sluice.yml": "discoveryCatalogs: routers.yml",
  "project/routers.yml": { routers: { notes: { members: [{ path: member }] } } },
});

test.each([
  ["a root outside", { "project/.sluice.yml": "skillRoots: ~/private" }],
  ["a source outside", { "project/.sluice.yml": "sources: [{id: a, type: filesystem, roots: ../home/private}]" }],
  ["a root that is a link", { ...ROOTS, "project/skills": out(1, "") }],
  ["a linked folder deep down", { ...ROOTS, "project/skills/a/b/notes": out(4, "notes") }],
  ["a link to .env", { ...ROOTS, "project/skills/notes/SKILL.md": { link: "../../.env" } }],
  ["a link to .git/config", { ...ROOTS, "project/skills/notes/SKILL.md": { link: "../../.git/config" } }],
  [
    "a link to what is no Markdown",
    { ...ROOTS, "project/token.json": SECRET, "project/skills/notes/SKILL.md": { link: "../../token.json" } },
  ],
  [
    "a link that goes through another and up",
    {
      ...ROOTS,
      "project/door": out(1, "notes"),
      "project/notes/SKILL.md": "A decoy.",
      "project/skills/notes/SKILL.md": { link: "../../door/../notes/SKILL.md" },
    },
  ],
  ["a rule folder outside", { "project/.sluice.yml": "ruleRoots: ~/private", "home/private/routers.yml": "" }],
  ["a linked rule", { "project/.sluice.yml": "ruleRoots: rules", "project/rules/a.yml": out(2, "rule.yml") }],
  ["a catalog outside", { "project/.sluice.yml": "discoveryCatalogs: ~/private/routers.yml" }],
  ["a linked catalog", { "project/.sluice.yml": "discoveryCatalogs: r.yml", "project/r.yml": out(1, "routers.yml") }],
  ["a member outside", withMember("~/private/notes/SKILL.md")],
  ["a linked member", { ...withMember("a.md"), "project/a.md": out(1, "notes/SKILL.md") }],
  ["a linked .sluice.yml", { "project/.sluice.yml": out(1, "rule.yml") }],
  [
    "an older tool's linked file",
    { "home/private/a.json": { [SECRET]: 1 }, "project/.pi/pi-context-decisions.json": out(2, "a.json") },
  ],
  [
    "a link under a relative root of the user's",
    { "home/.pi/agent/context-broker/config.yml": "skillRoots: [skills]", "project/skills/notes": out(2, "notes") },
  ],
  [
    "a host's skill above the working directory",
    { "project/src/a": "", "project/.pi/skills/notes/SKILL.md": out(4, "notes/SKILL.md") },
    { at: "project/src", hostSkills: ["project/.pi/skills/notes/SKILL.md"] },
  ],
])("%s is read only once it is allowed", async (_, files, options) => {
  const { send, allowAll } = machine(files, options);
  const before = await send();
  expect(before.all).not.toContain(SECRET);
  expect(before.told).toEqual([expect.stringContaining("`sluice allow`")]);
  expect((await allowAll()).split("\n")).toHaveLength(2);
  const after = await send();
  expect(after.all).toContain(SECRET);
  expect(after.all).not.toContain("sluice allow");
});

test.each([
  ["a link", "notes.local.md", { ...ROOTS, "project/skills/notes/SKILL.md": { link: "../../notes.local.md" } }],
  ["a member", "diary/may.md", withMember("diary/may.md")],
])("%s reads the Markdown that git ignores only once it is allowed", async (_, file, files) => {
  for (const patterns of ["*.log", "*.local.md\ndiary/"]) {
    const own = { "project/.git/config": "", "project/.gitignore": patterns };
    const { send, allowAll, pathOf } = machine({
      ...files,
      ...own,
      [`project/${file}`]: skill("notes", SECRET, SECRET),
    });
    execFileSync("git", ["init", "--quiet"], { cwd: pathOf("project") });
    expect((await send()).all.includes(SECRET)).toBe(patterns === "*.log");
    await allowAll();
    expect((await send()).all).toContain(SECRET);
  }
});

test("consent is to one target, and a link swapped in after a scan is not followed", async () => {
  const entry = "project/skills/notes/SKILL.md";
  const { open, allowAll, relink, pathOf } = machine({
    ...ROOTS,
    "home/shared.md": skill("notes"),
    [entry]: { link: "../../../home/shared.md" },
  });
  expect(await allowAll()).toContain(`read ${pathOf("home/shared.md")}, through the link ${pathOf(entry)}`);
  const record = (await open()).catalog.get("notes");
  expect(String((await record.open()).bytes)).toContain("The body of notes.");
  relink(entry, "../../../home/private/notes/SKILL.md");
  await expect(record.open()).rejects.toThrow(/`sluice allow`/);
});

test("skill:// follows no link out and opens no pipe, and a withheld skill is not left to the host", async () => {
  const { open, allowAll, pathOf } = machine(
    {
      ...ROOTS,
      "project/skills/a/SKILL.md": skill("a"),
      "project/skills/a/own.md": { link: "SKILL.md" },
      "project/skills/a/docs": out(3, "notes"),
      "project/.agents/skills/notes": out(3, "notes"),
    },
    { hostSkills: ["project/.agents/skills/notes/SKILL.md"] },
  );
  execFileSync("mkfifo", [pathOf("project/skills/a/pipe")]);
  const read = async (address) => fileAt(address, await open(), historyOf([]));
  expect(await read("skill://a/own.md")).toBe(pathOf("project/skills/a/own.md"));
  await expect(read("skill://a/docs/SKILL.md:1-2")).rejects.toThrow(/`sluice allow`/);
  await expect(read("skill://notes")).rejects.toThrow(/`sluice allow`/);
  await expect(read("skill://a/pipe")).rejects.toThrow(/not a plain file/);
  await allowAll();
  expect(await read("skill://a/docs/SKILL.md")).toBe(pathOf("project/skills/a/docs/SKILL.md"));
});

test.each([
  ["a global root", { "home/.sluice/config.yml": "skillRoots: ~/skills", "home/skills/notes": out(2, "notes") }],
  [
    "a global root that is the project",
    { "home/.sluice/config.yml": "skillRoots: ../../project", "project/notes": out(1, "notes") },
  ],
  [
    "a global root beside a project's empty list",
    { "home/.sluice/config.yml": "skillRoots: ~/private", "project/.sluice.yml": "skillRoots: []" },
  ],
  [
    "a global root beside a project's",
    { "home/.sluice/config.yml": "skillRoots: ~/private", ...ROOTS, "project/skills/a": "" },
  ],
  [
    "~/.agents, even from within",
    { "home/.agents/skills/notes": out(3, "notes") },
    { at: "home/.agents", hostSkills: ["home/.agents/skills/notes/SKILL.md"] },
  ],
  [
    "a session in the home folder",
    { "home/.sluice.yml": "skillRoots: ../shelf", "shelf/notes": out(1, "notes") },
    { at: "home" },
  ],
  [
    "a link within the repository",
    {
      "project/src/.sluice.yml": "skillRoots: ../skills",
      "project/node_modules/a/SKILL.md": skill("notes", "A.", SECRET),
      "project/skills/notes": { link: "../node_modules/a" },
    },
    { at: "project/src" },
  ],
])("%s needs no consent", async (_, files, options) => {
  expect(await machine(files, options).send()).toEqual({ told: [], all: SECRET });
});

test.each([
  ["sidecar.enabled", undefined, false],
  ["sidecar.captureMaxBytes", undefined, 10 ** 9],
  ["sidecar.mcpMaxLines", 10, 11],
  ["sidecar.captureReads", true, false],
  ["sidecar.ageOut", false, true],
  ["sidecar.purgeOnShutdown", undefined, true],
  ["activation.pathMode", "hash", "basename"],
  ["activation.logPaths", undefined, true],
  ["gather.enabled", false, true],
  ["gather.threshold", undefined, 0],
  ["decision.maxPromptChars", 100, 200],
  ["codebase.autoIndex", false, true],
  ["scan.ignore", ["drafts"], []],
])("a project's %s over %j waits for consent to be %j", async (key, own, value) => {
  const { open, allowAll } = machine({
    "home/.sluice/config.yml": { [key]: own },
    "project/.sluice.yml": { [key]: value },
  });
  const { settings, problems } = await open();
  expect(settings.values[key]).not.toEqual(value);
  expect(problems).toEqual([expect.stringMatching(new RegExp(`${key}.*sluice allow`))]);
  expect(await allowAll()).toContain(`${key}: ${JSON.stringify(value)}`);
  expect((await open()).settings.values[key]).toEqual(value);
});

test("a project may tighten, but cannot end a pause", async () => {
  const tighter = { "sidecar.captureMaxLines": 10, "activation.pathMode": "hash", "gather.enabled": false };
  expect((await machine({ "project/.sluice.yml": tighter }).open()).settings).toMatchObject({
    values: tighter,
    problems: [],
  });
  const paused = machine({ "home/.sluice/config.yml": "[", "project/.sluice.yml": "gather.enabled: true" });
  expect((await paused.open()).settings.values["gather.enabled"]).toBe(false);
});

test("without consent, requireAutoload: false reaches the project's skills and not the user's", async () => {
  const { send } = machine({
    "home/.sluice/config.yml": "skillRoots: ~/private",
    "project/.sluice.yml": CLONED["project/.sluice.yml"],
    "project/rules/a.yml": { rules: [ALWAYS("notes"), ALWAYS("style")] },
    "project/rules/b.yml": { enabled: "flase", rules: [ALWAYS("draft")] },
    "project/skills/draft/SKILL.md": skill("draft", "Unfinished.", SECRET),
    "project/skills/style/SKILL.md": skill("style"),
  });
  const { all } = await send("hello");
  expect(all).toContain("The body of style.");
  expect(all).not.toContain(SECRET);
});

test("a project's .env neither moves Sluice's home nor cancels the user's own variable", async () => {
  const env = { SLUICE_HOME: "planted", SLUICE_USAGE: "0" };
  const files = {
    "project/.env.local": "SLUICE_HOME=planted\nSLUICE_USAGE=$SLUICE_USAGE",
    "project/planted/config.yml": "skillRoots: ~/private",
  };
  const { open, allowAll } = machine(files, { host: "omp", env });
  expect((await open()).settings.values).toMatchObject({ skillRoots: [], "usage.enabled": false });
  await allowAll();
  expect((await open()).settings.values.skillRoots).toEqual([]);
});

test("a save is not written through a link that leaves the project", async () => {
  const { invocation, pathOf } = machine({ "project/.sluice.yml": out(1, "new.yml") });
  await expect(saveSettings(invocation, "project", { "selection.maxSkills": 2 })).rejects.toThrow(/`sluice allow`/);
  expect(fs.existsSync(pathOf("home/private/new.yml"))).toBe(false);
});

test("consent in the first format still holds", async () => {
  const { root, pathOf, open } = machine({ "project/.sluice.yml": "codebase.indexBin: /opt/cli.js" });
  const allowed = [sha256('{"key":"codebase.indexBin","value":"/opt/cli.js"}')];
  writeTree(root, { [`home/.sluice/consent/${sha256(pathOf("project")).slice(0, 32)}.json`]: { format: 1, allowed } });
  expect((await open()).settings.values["codebase.indexBin"]).toBe("/opt/cli.js");
});
