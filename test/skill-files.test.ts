// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are other agents' placeholders
import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { sha256 } from "../shared/digest.ts";
import { readArchive } from "../shared/records/archive.ts";
import { manifestOf, snapshotId } from "../shared/records/snapshot.ts";
import { historyOf } from "../shim/conversation/marker.ts";
import { readSkill } from "../shim/features/activation/read.ts";
import { gitUpstream } from "../shim/manage/mirror/git.ts";
import { mirror } from "../shim/manage/mirror/mirror.ts";
import { publishTree } from "../shim/manage/publish/publish.ts";
import { surveyTree } from "../shim/manage/publish/survey.ts";
import { pull } from "../shim/manage/pull/pull.ts";
import { skill, writeTree } from "./support/files.ts";
import { hookSession } from "./support/hook.ts";
import { textOf } from "./support/model-mock.ts";
import { tree } from "./support/scratch.ts";
import { openAgent } from "./support/sessions.ts";
import { advertisedIn } from "./support/shim.ts";
import { ADMIN, startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

const sh = (text) => ({ script: `#!/bin/sh\n${text}\n` });
const AUDIT = [
  "Read [the notes](../probe-dir/notes.md) and [the vendors](../../tools/vendors.md).",
  'RUN bash "${CLAUDE_SKILL_DIR}/scripts/run.sh"',
  "RUN node {baseDir}/scripts/read.cjs",
  "RUN ${CLAUDE_PLUGIN_ROOT}/bin/hello",
  "Audit $ARGUMENTS for $0.25, with awk '{print $1}'.",
].join("\n");

/** Each test has skills of its own, by a prefix. `probe` is in a folder of another name, and uses `base` in turn. */
const repository = (p, notes = "probe notes") => ({
  ".claude-plugin/plugin.json": { name: "kit" },
  "skills/audit/SKILL.md": skill(`${p}-audit`, "About auditing.", AUDIT),
  "skills/audit/scripts/run.sh": sh('. "$(dirname "$0")/../../probe-dir/scripts/lib.sh"'),
  "skills/audit/scripts/read.cjs":
    'const path = require("path");\nconst skills = path.dirname(path.dirname(__dirname));\n' +
    'console.log(require("fs").readFileSync(path.join(skills, "probe-dir", "notes.md"), "utf8"));',
  "skills/probe-dir/SKILL.md": skill(`${p}-probe`),
  "skills/probe-dir/notes.md": notes,
  "skills/probe-dir/scripts/lib.sh": 'cat "$(dirname "${BASH_SOURCE[0]}")/../../base/word.txt"',
  "skills/base/SKILL.md": skill(`${p}-base`),
  "skills/base/word.txt": "base word",
  "tools/vendors.md": "Vendors: [one](more/one.md)",
  "tools/more/one.md": "The one.",
  "tools/unused.md": "Nobody links here.",
  "bin/hello": sh('cat "$(dirname "$0")/greeting"'),
  "bin/greeting": "hello",
});

const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");
const linksIn = (text) => [...text.matchAll(/\]\((.+?)\)/g)].map(([, link]) => link);
/** Does what the text says, as a model would. */
function expectToWork(text, folder, cwd = tree(), env = {}) {
  const [notes, vendors] = linksIn(text).map((link) => path.join(folder, link));
  expect([read(notes), read(vendors, "..", linksIn(read(vendors))[0])]).toEqual(["probe notes", "The one."]);
  const run = ([, line]) => String(execSync(line, { cwd, env: { ...process.env, ...env } })).trim();
  expect([...text.matchAll(/^RUN (.*)/gm)].map(run)).toEqual(["base word", "probe notes", "hello"]);
  expect(text).toContain("for $0.25, with awk '{print $1}'");
}
const allText = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((one) => (one.isFile() ? read(one.parentPath, one.name) : []))
    .join();

let team;
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => team.stop());
const openMachine = () => openWorkspace({ env: team.env });

const publish = (folder, options) => publishTree(team.client, folder, { onProgress() {}, ...options });
const linkWarnings = ({ warnings }) =>
  warnings.flatMap((one) => (one.check === "link" ? `${path.basename(one.path)}:${one.line} ${one.message}` : []));
async function opened(name, env = team.env) {
  const { catalog } = await openWorkspace({ env });
  await catalog.refresh();
  const { record, bytes } = await catalog.get(name).open();
  return { text: String(bytes), folder: path.dirname(record.location) };
}
function committed(name, files) {
  const cwd = writeTree(path.join(tree(), name), files);
  execSync("git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm One", { cwd });
  return cwd;
}

test("a named skill has its siblings, shared files and placeholders, and is told when a sibling is revoked", async () => {
  const report = await team.publish(repository("n"));
  expect([report.refused, report.warnings.filter(({ check }) => check !== "spec")]).toEqual([[], []]);
  expect(report.shared.map((file) => path.basename(file))).toEqual(["greeting", "hello", "one.md", "vendors.md"]);
  expect((await team.publish(repository("n"))).unchanged).toHaveLength(3);

  const session = hookSession({ env: team.env });
  const { context } = await session.ask("$n-audit the billing code");
  const location = /<sluice-loaded name="n-audit".* location="(.+?)"/.exec(context)[1];
  expect(context).toContain("Audit the billing code for");
  expectToWork(context, path.dirname(location));
  // An agent that is offered the skill reads this very file.
  expectToWork(read(location), path.dirname(location));
  expect(read(location)).toContain("Audit <the request from the user> for");

  await team.client.revoke("n-probe", { reason: "It leaks." });
  await (await openWorkspace({ env: { ...team.env, SLUICE_HOME: session.sluiceHome } })).catalog.refresh();
  expect(allText(path.join(session.sluiceHome, "snapshots"))).not.toContain("probe notes");
  expect((await session.ask("go on")).context).toContain("The team revoked version 1 of n-probe");
  expect(read(location)).toContain("Audit");
});

test("in Pi, a skill works when it is offered and read, and each task that names it has its own arguments", async () => {
  await team.publish(repository("r"));
  const pi = await openAgent("pi", { env: team.env });
  const { location } = advertisedIn(await pi.ask("do some auditing")).find(({ name }) => name === "r-audit");
  const text = await pi.use("read", { path: location });
  expectToWork(text, path.dirname(location));
  expect(await pi.use("bash", { command: /^RUN (.*)/m.exec(text)[1] })).toContain("base word");
  expect(await pi.use("read", { path: "skill://r-audit/../../tools/vendors.md" })).toContain("Vendors");

  await pi.ask("$r-audit one");
  await pi.ask("$r-audit two");
  const tasks = textOf(await pi.ask("$r-audit one")).match(/(?<=Audit )\w+(?= for)/g);
  expect(tasks).toEqual(["one", "two", "one"]);
});

test("a sibling is served at its live version, and an altered copy is mended", async () => {
  await team.publish(repository("l"));
  const machine = await openMachine();
  async function notes() {
    await machine.catalog.refresh();
    const asked = { name: "l-audit", path: "../probe-dir/notes.md" };
    return readSkill(asked, machine, historyOf([])).then(
      ({ text }) => text,
      ({ code }) => code,
    );
  }
  expect(await notes()).toBe("probe notes");
  fs.writeFileSync(path.join(machine.catalog.get("l-audit").location, "../../probe-dir/notes.md"), "altered");
  expect(await notes()).toBe("probe notes");
  expect((await team.publish(repository("l", "later notes"))).changed.map(({ name }) => name)).toEqual(["l-probe"]);
  expect(await notes()).toBe("later notes");
  await team.client.rollback("l-probe", {});
  expect(await notes()).toBe("probe notes");
  await team.client.remove("l-probe");
  expect(await notes()).toBe("not_found");
  await expect(readSkill({ name: "l-audit", path: "../../../x" }, machine, historyOf([]))).rejects.toThrow(
    /cannot leave/,
  );
});

test("a change to a shared file or a sibling waits for review, and a private sibling reaches no outsider", async () => {
  await team.publish(repository("v"));
  const author = await team.as("author", "contributor");
  const { pending } = await author.publish({ ...repository("v", "later notes"), "tools/more/one.md": "Another." });
  const changes = await Promise.all(pending.map(async ({ review }) => (await team.client.review(review)).changes));
  expect(changes.flat().map((one) => one.path)).toEqual(["sluice-shared/tools/more/one.md", "notes.md"]);
  const { text, folder } = await opened("v-audit");
  expectToWork(text, folder);

  await publish(path.join(tree(repository("v")), "skills/base"), { owner: "ops", private: true });
  const outsider = await opened("v-audit", author.env);
  expect(fs.readdirSync(path.dirname(outsider.folder))).toEqual(["audit", "probe-dir"]);
  const messagesOf = ({ warnings }) => warnings.map(({ message }) => message).join("\n");
  expect(messagesOf(await team.publish(repository("v")))).toContain(
    "v-base, which is private to ops, so v-probe comes",
  );
  expect(messagesOf(await team.publish(repository("v"), { owner: "ops", private: true }))).not.toContain("private to");
});

test("a tester gets a sibling's trial, and nobody else does", async () => {
  await team.publish(repository("tr"));
  const author = await team.as("tester", "contributor");
  expect((await author.publish(repository("tr", "tried notes"), { trial: {} })).pending).toHaveLength(1);
  const notesFor = async (env) =>
    fs.readFileSync(path.join((await opened("tr-audit", env)).folder, "../probe-dir/notes.md"), "utf8");
  expect(await notesFor(author.env)).toContain("tried notes");
  expect(await notesFor(team.env)).toContain("probe notes");
});

test("a pull brings the siblings, works in a teammate's checkout, and drops them when they are revoked or unused", async () => {
  await team.publish(repository("p"));
  const { team: login } = await openMachine();
  const pullIn = async (project, options, home = path.join(project, "home")) => {
    const { skills } = await pull(login, home, path.join(project, ".agents/skills"), options);
    return skills.map(({ name, status }) => `${status} ${name}`);
  };
  const [project, checkout] = [tree(), tree()];
  expect(await pullIn(project, { skills: [{ name: "p-audit" }] })).toEqual([
    "added p-audit",
    "added p-base",
    "added p-probe",
  ]);
  fs.cpSync(path.join(project, ".agents"), path.join(checkout, ".agents"), { recursive: true });
  expect(await pullIn(checkout, { frozen: true })).toEqual([
    "unchanged p-audit",
    "unchanged p-base",
    "unchanged p-probe",
  ]);
  const folder = path.join(checkout, ".agents/skills/p-audit");
  expectToWork(read(folder, "SKILL.md"), folder, checkout);

  expect(await pullIn(checkout, { skills: [{ name: "p-base" }], remove: true })).toEqual(["refused p-base"]);
  expect(await pullIn(checkout, { skills: [{ name: "p-audit" }], remove: true })).toEqual([
    "removed p-audit",
    "removed p-base",
    "removed p-probe",
  ]);
  await team.client.revoke("p-probe", { reason: "It leaks." });
  expect(await pullIn(project, {})).toEqual(["unchanged p-audit", "removed p-base", "removed p-probe"]);
});

test("a frozen lockfile that has a skill as it is stored gets just those files", async () => {
  const typed = skill("f-old", "About it.", "Do $ARGUMENTS.");
  await team.publish({ "f-old/SKILL.md": typed });
  const snapshot = snapshotId(manifestOf([{ path: "SKILL.md", executable: false, bytes: Buffer.from(typed) }]));
  const locked = { name: "f-old", follows: "latest", version: 1, snapshot, files: [`${sha256(typed)} 644 SKILL.md`] };
  const folder = tree({ "sluice-lock.json": { format: 1, views: [], skills: [locked] } });
  const [{ team: login }, home] = [await openMachine(), tree()];
  await pull(login, home, folder, { frozen: true });
  expect(read(folder, "f-old/SKILL.md")).toBe(typed);
  await pull(login, home, folder, {});
  expect(read(folder, "f-old/SKILL.md")).toContain("Do <the request from the user>.");
});

test("a skill that is published by itself keeps its siblings, and is told of one that the team lacks", async () => {
  const root = committed("kit", {
    "skills/one/SKILL.md": skill("i-one", "One.", "See ../two/notes.md\nand ../two/.env"),
    "skills/two/SKILL.md": skill("i-two"),
    "skills/two/notes.md": "the notes",
    "skills/two/.env": "made up",
  });
  const never = expect.stringMatching(/^SKILL.md:7 .*never published/);
  expect(linkWarnings(await publish(path.join(root, "skills/one")))).toEqual([
    never,
    "SKILL.md:6 ../two/notes.md does not come along. It is in the skill i-two, which is not published",
  ]);
  expect((await publish(root)).unchanged).toMatchObject([{ name: "i-one" }]);
  const again = await publish(path.join(root, "skills/one"));
  expect([again.unchanged.length, linkWarnings(again)]).toEqual([1, [never]]);
  expect(read((await opened("i-one")).folder, "../two/notes.md")).toBe("the notes");
});

test("a path to where another agent installs skills leads to the skill, its sibling or a shared folder", async () => {
  const paths = [
    "${CLAUDE_PLUGIN_ROOT}/skills/first/own.md",
    "~/.claude/skills/second/its.md",
    ".claude/skills/_common/all.md",
    "skills/second/SKILL.md",
  ];
  await team.publish({
    "skills/first/SKILL.md": skill("h-first", "First.", paths.map((one) => `cat ${one}`).join("\n")),
    "skills/first/own.md": "own",
    "skills/second/SKILL.md": skill("h-second", "Second.", "cat ~/.claude/skills/second/its.md"),
    "skills/second/its.md": "its",
    "skills/_common/all.md": "all",
  });
  const found = async (name) => (await opened(name)).text.match(/(?<=^cat ).*/gm).map((file) => read(file));
  expect([await found("h-first"), await found("h-second")]).toEqual([
    ["own", "its", "all", expect.stringContaining("h-second")],
    ["its"],
  ]);
});

test("skills that a mirror renames still find each other, and no new name or layout undoes a revocation", async () => {
  const sync = (folder) =>
    mirror(team.client, gitUpstream(`file://${folder}`, undefined, new AbortController().signal), {
      onProgress() {},
      confirm: () => true,
    });
  const bad = skill("g-bad", "Bad.", "See ../../tools/vendors.md");
  await team.publish({ "g-bad/SKILL.md": bad });
  await team.client.revoke("g-bad", { version: 1, reason: "It leaks." });
  const first = await sync(committed("first", { ...repository("g", "other notes"), "skills/bad/SKILL.md": bad }));
  expect(first.held).toEqual(["g-bad"]);

  const second = await sync(committed("second", repository("g")));
  expect([second.refused, linkWarnings(second)]).toEqual([[], []]);
  const { text, folder } = await opened("second-g-audit");
  expectToWork(text, folder);

  await team.client.revoke("g-audit", { version: 1, reason: "It leaks." });
  expect((await sync(committed("third", repository("g")))).held).toEqual(["g-audit"]);
});

test("a shared folder brings nothing that is excluded, ignored, private or outside, however it is linked", async () => {
  const root = tree({
    "outside.md": "",
    "repo/.gitignore": "*.log",
    "repo/.env": "",
    "repo/skills/a/SKILL.md": skill("a", "A.", "See ../../tools/ and ../../.git/config and ../../up/outside.md"),
    "repo/up": { link: ".." },
    "repo/tools/kept.md": "",
    "repo/tools/draft.md": "",
    "repo/tools/run.log": "",
    "repo/tools/id_rsa": "",
    "repo/tools/to-outside": { link: "../../outside.md" },
    "repo/tools/to-env": { link: "../.env" },
    "repo/tools/to-log": { link: "run.log" },
    "repo/tools/to-git": { link: "../.git" },
    linked: { link: "repo" },
  });
  execFileSync("git", ["init", "--quiet"], { cwd: path.join(root, "repo") });
  const report = await publish(path.join(root, "linked"), { dryRun: true, scope: { exclude: ["tools/draft.md"] } });
  expect(report.shared.map((file) => path.basename(file))).toEqual(["kept.md"]);
});

test("a shared link's archives work side by side, and match their digests", async () => {
  await team.publish(repository("s"));
  await team.client.saveView("s", { names: ["s-*"], tags: [], isDefault: false });
  const base = `${(await team.client.share("s")).path}/.well-known/agent-skills`;
  const root = tree();
  for (const { name, url, digest } of (await team.call("GET", `${base}/index.json`)).json.skills) {
    const { bytes } = await team.call("GET", `${base}/${url}`);
    expect(`sha256:${sha256(bytes)}`).toBe(digest);
    for (const file of await readArchive(bytes))
      writeTree(root, { [`${name}/${file.path}`]: { script: Buffer.from(file.bytes) } });
  }
  const folder = path.join(root, "s-audit");
  expectToWork(read(folder, "SKILL.md"), folder, root, { CLAUDE_SKILL_DIR: folder });
  expect(read(folder, "SKILL.md")).toMatch(/stands for the folder of this file.*beside it: s-probe/);
});

test("over MCP, a link leads to the sibling or the shared file", async () => {
  await team.publish(repository("m"));
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${ADMIN}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${team.url}/v1/mcp`), { requestInit }));
  onTestFinished(() => client.close());
  const get = async (path) =>
    (await client.callTool({ name: "skill_read", arguments: { name: "m-audit", path } })).content[0].text;
  const text = await get();
  expect(text).not.toMatch(/CLAUDE_|baseDir|ARGUMENTS/);
  const [notes, vendors] = linksIn(text);
  const paths = [notes, "../probe-dir/notes.md", vendors, /skill:\S+hello/.exec(text)[0], "../n-base/word.txt"];
  expect(await Promise.all(paths.map(get))).toEqual([
    ...["probe notes", "probe notes"],
    ...["Vendors", "greeting", "no such file"].map((words) => expect.stringContaining(words)),
  ]);
  expect((await client.readResource({ uri: `skill://m-audit/${vendors}` })).contents[0].text).toContain("Vendors");
  await team.client.revoke("m-probe", { reason: "It leaks." });
  expect(await get(notes)).toContain("The team revoked");
});

test("a local skill's placeholders are filled in when it is named, and explained when it is read", async () => {
  const files = Object.entries(repository("o")).map(([name, content]) => [`kit/${name}`, content]);
  const home = tree({ ...Object.fromEntries(files), ".sluice/config.yml": { skillRoots: "../kit/skills" } });
  const folder = path.join(home, "kit/skills/audit");
  expectToWork((await hookSession({ home }).ask("$o-audit it")).context, folder);
  const session = hookSession({ home, id: "two" });
  await session.ask("do some auditing");
  expect((await session.read(path.join(folder, "SKILL.md"))).context).toContain(
    `{baseDir}/scripts/read.cjs is ${folder}/scripts/read.cjs`,
  );
});

test("what cannot come along, or would be of no use, is a finding with its file and line", async () => {
  const lines = [
    ["[x](../../../outside.md)", /outside the tree/],
    ["cat ../../.env", /never published/],
    ["cat ../../build/out.md", /Git ignores it/],
    ["cat ../b/gone.md", /b has no such file/],
    ["[x](../../nowhere.md)", /does not come along/],
    ["${CLAUDE_PLUGIN_ROOT}/nowhere.sh", /not filled in/],
    ["${CLAUDE_SESSION_ID}", /only Claude Code/],
    ["Now: !`date`", /not run/],
    ["Fix issue $1 for $0.25", /\$1 is not filled in/],
    ["Run `./scripts/inert.sh`", /not executable/],
    ["See `scripts/Inert.sh`", /tells them apart/],
  ];
  const root = tree({
    "outside.md": "",
    "repo/.gitignore": "build",
    "repo/.env": "made up",
    "repo/build/out.md": "",
    "repo/tools/keys.md": `\n${"AKIA"}QWERTYUIOP23456Z`,
    "repo/tools/data.txt": "",
    "repo/skills/a/SKILL.md": `---\nname: a\ndescription: A.\nargument-hint: issue\n---\n${lines.map(([line]) => line).join("\n")}`,
    "repo/skills/a/scripts/inert.sh": "#!/bin/sh\n",
    "repo/skills/a/scripts/crlf.py": { script: "#!/usr/bin/python3\r\n" },
    "repo/skills/a/scripts/env.sh": sh('cat "$CLAUDE_PLUGIN_ROOT/x"'),
    "repo/skills/a/scripts/walk.py": "\nfor one in Path(__file__).parents[2].iterdir(): pass",
    "repo/skills/a/scripts/deep.py": 'Path(__file__).parents[3] / "tools" / "data.txt"',
    "repo/skills/a/model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
    "repo/tools/real.py": 'open(Path(__file__).resolve().parent / "data.txt")',
    "repo/skills/a/scripts/linked.py": { link: "../../../tools/real.py" },
    "repo/skills/a/link": "../b/SKILL.md",
    "repo/skills/b/SKILL.md": skill("b", "B.", "[keys](../../tools/keys.md)"),
    "repo/skills/c/SKILL.md": skill("c", "C.", '{baseDir}/x, and in your code: import y from "../../tools/data.txt"'),
  });
  execFileSync("git", ["init", "--quiet"], { cwd: path.join(root, "repo") });
  const { candidates, warnings } = await surveyTree(path.join(root, "repo"));
  const found = warnings
    .filter(({ check }) => check !== "spec")
    .map((one) => [`${path.relative(path.join(root, "repo/skills/a"), one.path)}:${one.line}`, one.message]);
  const expected = [
    ...lines.map(([, message], at) => [`SKILL.md:${at + 6}`, message]),
    ["scripts/crlf.py:1", /CRLF/],
    ["scripts/env.sh:2", /Nothing sets/],
    ["scripts/walk.py:2", /outside the skill's folder/],
    ["scripts/deep.py:1", /not in a pulled or shared copy/],
    ["scripts/linked.py:1", /its copy will not find ..\/..\/tools\/data.txt/],
    ["model.bin:1", /LFS/],
    ["link:1", /symbolic link/],
  ];
  expect(Object.fromEntries(found)).toEqual(
    Object.fromEntries(expected.map(([at, words]) => [at, expect.stringMatching(words)])),
  );
  const [a, b, c] = candidates.map(({ files, keys }) => ({ keys, paths: files().map((file) => file.path) }));
  expect(a.paths.filter((one) => one.startsWith("sluice-shared"))).toEqual(["sluice-shared/tools/data.txt"]);
  expect(b.keys).toMatchObject([{ file: "../../tools/keys.md", line: 2 }]);
  expect(c.paths).toEqual(["SKILL.md"]);
});
