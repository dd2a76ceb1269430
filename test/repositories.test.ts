// What a repository means: which of its skills are published, and under which names.
import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { describeReport } from "../shim/cli/publish-report.ts";
import { gitUpstream } from "../shim/manage/mirror/git.ts";
import { mirror } from "../shim/manage/mirror/mirror.ts";
import { Filter } from "../shim/manage/publish/filter.ts";
import { publishTree } from "../shim/manage/publish/publish.ts";
import { surveyTree } from "../shim/manage/publish/survey.ts";
import { SLUICE, sluice } from "./support/cli.ts";
import { skill, writeTree } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => team.stop());

const CONFIG = ["user.name=Test", "user.email=test@example.com", "protocol.file.allow=always"].flatMap((one) => [
  "-c",
  one,
]);
const git = (cwd, ...args) =>
  execFileSync("git", [...CONFIG, ...args], { cwd, encoding: "utf8", stdio: "pipe" }).trim();

function commit(root, files = {}) {
  writeTree(root, files);
  if (!fs.existsSync(path.join(root, ".git"))) git(root, "init", "-q");
  git(root, "add", ".");
  git(root, "commit", "-qm", "Change");
  return root;
}
const repository = (name, files) => commit(path.join(tree(), name), files);

/** A skill in each folder, named after it, whose body is the folder's path. */
const skillsAt = (...folders) =>
  Object.fromEntries(folders.map((one) => [`${one}/SKILL.md`, skill(path.basename(one), "About it.", one)]));
const names = (list) => list.map(({ name }) => name).sort();
const leftOut = ({ warnings }, root = ".") =>
  warnings.flatMap((one) => (one.isLeftOut ? path.dirname(path.relative(root, one.path)) : [])).sort();
const bodyOf = async (token) => (await openWorkspace({ env: team.env })).load(token);
const quiet = { onProgress() {} };
const sync = (address, { client = team.client, ...options } = {}) =>
  mirror(client, gitUpstream(`file://${address}`, undefined, new AbortController().signal), {
    ...quiet,
    confirm: () => true,
    ...options,
  });

test("internal skills, fixtures, samples and retired copies are listed, and their look-alikes published", async () => {
  const real = [
    "skills/ship",
    "skills/testing/a",
    "skills/.curated/b",
    "skills/tests/c",
    "skills/archive",
    "skills/templates",
    "skills/backup/d",
    "drafts/e",
    "skills/evals/k",
    "examples/listed",
    "plugins/templates/skills/f",
  ];
  const aside = [
    "tests/fixtures/sample",
    "tests/p/skills/g",
    "evals/cases/l",
    "skills/.retired/ship",
    "skills/Deprecated/h",
    "examples/i",
    "skills/_template",
    "skills/j.bak",
    "template",
    ".claude/skills/ship",
    "docs/ja/skills/ship",
  ];
  const root = tree({
    ...skillsAt(...real, ...aside),
    ".agents/skills/b/SKILL.md": skill("b", "About it.", "skills/.curated/b"),
    ".claude-plugin/plugin.json": { name: "kit", skills: ["./examples/listed"] },
    "tests/p/.claude-plugin/plugin.json": { name: "fixture" },
    "testdata/broken/SKILL.md": "---\nname: [",
    "skills/own/SKILL.md": "---\nname: own\nmetadata:\n  internal: true\n---\nText",
    "skills/open/SKILL.md": '---\nname: open\nmetadata:\n  internal: "false"\n---\nText',
  });
  const survey = await surveyTree(root);
  expect(names(survey.candidates)).toEqual([...real.map((one) => path.basename(one)), "open"].sort());
  expect(leftOut(survey, root)).toEqual([...aside, "skills/own", "testdata/broken"].sort());
  expect(survey.refused).toEqual([]);

  for (const folder of ["skills/own", "tests/fixtures/sample", "skills/.retired", "template"])
    expect((await surveyTree(path.join(root, folder))).candidates).toHaveLength(1);
  const filter = new Filter({ path: "skills", include: ["own", "testing/a"], exclude: ["skills/*", "shpi"] });
  expect(names((await surveyTree(root, { filter })).candidates)).toEqual(["a"]);
  expect(filter.unmatched()).toMatchObject([{ path: "--exclude shpi" }]);
  const all = await surveyTree(root, { filter: new Filter({ include: ["own", "examples"] }) });
  expect(names(all.candidates)).toEqual(expect.arrayContaining(["own", "i"]));

  const { load } = await openWorkspace({ config: { skillRoots: path.join(root, "skills") } });
  expect(await load("$ship")).toBe("skills/ship");

  writeTree(root, { "skills/ship/SKILL.md": "---\nname: [" });
  expect(names((await surveyTree(root)).candidates)).not.toContain("ship");
});

test("worktrees, nested repositories and export-ignored copies stay out, and an empty submodule is named", async () => {
  const root = repository("own", {
    ...skillsAt("skills/ship", "mirror/ship", "private/notes"),
    ".gitignore": ".claude/worktrees",
    ".gitattributes": "/mirror export-ignore\nprivate/ export-ignore",
  });
  git(root, "submodule", "add", "-q", repository("module", skillsAt("inner")), "module");
  git(root, "update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},skills/ship/lib`);
  for (const folder of [".claude/worktrees/w", "feature"]) {
    git(root, "worktree", "add", "-q", "--detach", folder);
    writeTree(root, skillsAt(`${folder}/skills/ship`, `${folder}/skills/draft`));
  }
  commit(path.join(root, "clone"), skillsAt("foreign"));

  const survey = await surveyTree(root);
  expect([names(survey.candidates), survey.refused]).toEqual([["inner", "ship"], []]);
  expect(survey.candidates.find(({ name }) => name === "ship").path).toBe(path.join(root, "skills/ship/SKILL.md"));
  expect(leftOut(survey, root)).toEqual(
    expect.arrayContaining([
      ".claude/worktrees/w/skills/draft",
      "clone/foreign",
      "feature/skills/draft",
      "mirror/ship",
      "private/notes",
    ]),
  );
  expect(survey.warnings).toContainEqual({
    path: path.join(root, "skills/ship/lib"),
    message: expect.stringContaining("submodule"),
  });
  for (const folder of ["private", "clone", "feature/skills/draft"])
    expect((await surveyTree(path.join(root, folder))).candidates).toHaveLength(1);
});

test("two plugins with one skill name both land, and a name that the team has stays", async () => {
  const root = repository("market", {
    ...skillsAt("chat/skills/configure", "chat/skills/greet"),
    "chat/.claude-plugin/plugin.json": '\ufeff{"name": "Chat"}\r\n',
    ".claude-plugin/marketplace.json": {
      plugins: [{ name: "mail", source: "./post" }, { name: "far", source: { source: "github" } }, { source: 1 }],
    },
  });
  const first = await sync(root);
  expect(names(first.new)).toEqual(["configure", "greet", "market"]);
  expect(first.warnings.map(({ message }) => message).join()).toMatch(/far is not in this repository.*cannot be read/);

  commit(root, {
    "post/skills/configure/SKILL.md": "---\r\nname: >\r\n  configure\r\ndescription: Mail.\r\n---\r\nMail",
  });
  expect(await sync(root)).toMatchObject({ new: [{ name: "mail-configure" }], changed: [], refused: [], gone: [] });
  const tokens = ["$chat:configure", "$mail:configure", "$chat:greet", "$mail:greet"];
  expect(await Promise.all(tokens.map(bodyOf))).toEqual([
    "chat/skills/configure",
    "Mail",
    "chat/skills/greet",
    undefined,
  ]);

  expect(names((await surveyTree(root)).candidates)).toEqual(["chat-configure", "greet", "mail-configure"]);
  await team.client.revoke("configure");
  const byHand = await publishTree(team.client, root, { ...quiet, dryRun: true });
  expect(byHand.refused).toMatchObject([{ name: "chat-configure", message: expect.stringContaining("revoked") }]);
  writeTree(root, { "post/skills/configure/SKILL.md": "---\nname: [" });
  expect(names((await surveyTree(root)).candidates)).toEqual(["chat-configure", "greet"]);
});

test("a mirror remembers its commit, subfolder and exclusions", async () => {
  const root = repository("pinned", skillsAt("team/pin-a", "team/pin-b", "team/drafts/pin-c", "other/pin-d"));
  const first = git(root, "rev-parse", "HEAD");
  git(root, "tag", "-am", "One", "v1");
  commit(root, skillsAt("team/pin-later"));
  const run = (...args) => sluice([...args, "--json"], { home: tree(), env: team.env });
  const made = await run("publish", `file://${root}#${first}`, "--path", "./team/", "--exclude", "drafts/");
  expect(names(made.json().new)).toEqual(["pin-a", "pin-b", "pinned"]);
  expect((await run("sync", "pinned", "--exclude", "pin-b", "--prune")).json()).toMatchObject({
    new: [],
    removed: ["pin-b"],
    scope: { path: "team", exclude: ["drafts/", "pin-b"] },
  });
  for (const ref of ["v1", "refs/tags/v1", first.slice(0, 8)])
    expect((await sync(`${root}#${ref}`, { dryRun: true })).new).toEqual([]);
  await expect(sync(`${root}#abcdef12`)).rejects.toThrow("no branch, tag or commit abcdef12");
  await expect(sync(`${root}/tree/v1/team`)).rejects.toThrow(`give file://${root}#v1 --path team.`);
  await expect(sync(root, { scope: { path: "absent" } })).rejects.toThrow(/^absent does not exist/);

  const job = await team.as("job", "contributor");
  const { pending, warnings } = await sync(root, { client: job.client, reset: true });
  expect([names(pending), warnings.at(-1).message]).toEqual([
    ["pin-b", "pin-c", "pin-d", "pin-later"],
    expect.stringContaining("Only an admin"),
  ]);
  await team.client.decide({ ids: [pending.find(({ name }) => name === "pin-later").review], verdict: "approve" });
  const { scope, ...unscoped } = (await team.client.subscriptions()).subscriptions.find(
    ({ name }) => name === "pinned",
  );
  expect(scope).toEqual({ path: "team", exclude: ["drafts/", "pin-b"] });
  await expect(team.client.publish({ base: 0, subscription: unscoped, records: [] })).rejects.toThrow("Upgrade");
});

test("a mirror fetches submodules, and one that is out of reach costs the team nothing", async () => {
  const modules = [repository("more", skillsAt("sub-more")), repository("lib", { "run.sh": "echo" })];
  const root = repository("with-modules", skillsAt("sub-host"));
  git(root, "submodule", "add", "-q", modules[0], "more");
  git(root, "submodule", "add", "-q", modules[1], "sub-host/lib");
  commit(root);
  expect(names((await sync(root)).new)).toEqual(["sub-host", "sub-more", "with-modules"]);

  for (const module of modules) fs.rmSync(module, { recursive: true });
  const report = await sync(root, { prune: true });
  expect(report).toMatchObject({
    changed: [],
    refused: [],
    gone: [],
    warnings: [{ path: "more" }, { path: "sub-host/lib" }],
  });
  expect((await sync(root, { scope: { exclude: ["lib"] } })).changed).toMatchObject([{ name: "sub-host" }]);
});

test("a name that another mirror has goes under this mirror's, or is left out for good", async () => {
  const [one, two, three] = ["one", "two", "three"].map((name) =>
    repository(name, { "creator/SKILL.md": skill("creator", "About it.", name), ...skillsAt("same") }),
  );
  await sync(one);
  expect(await sync(two)).toMatchObject({
    new: [{ name: "two-creator" }, { name: "two" }],
    held: ["same"],
    refused: [],
  });
  expect(await Promise.all(["$creator", "$two:creator", "$two/creator"].map(bodyOf))).toEqual(["one", "two", "two"]);
  await sync(three, { scope: { exclude: ["creator"] } });
  await team.client.remove("creator");
  for (const root of [two, three]) expect(await sync(root)).toMatchObject({ new: [], refused: [], gone: [] });

  await team.publish(skillsAt("ours"));
  commit(two, { "ours/SKILL.md": skill("ours") });
  expect((await sync(two)).refused).toMatchObject([{ message: expect.stringContaining("--prefix ours") }]);
  expect(await sync(two, { scope: { prefix: ["ours"] } })).toMatchObject({ new: [{ name: "two-ours" }], refused: [] });
});

test("a publish says when it replaces a record of another origin, and another clone is none", async () => {
  const [author, job] = [await team.as("author", "admin"), await team.as("helper", "contributor")];
  const publish = (client, url, body) => {
    const root = repository("clone", { "skills/maker/SKILL.md": skill("maker", "About it.", body) });
    git(root, "remote", "add", "origin", url);
    return publishTree(client, root, quiet);
  };
  await publish(team.client, "git@git.example:acme/skills.git", "One.");
  const edit = await publish(author.client, "https://user:secret@git.example/acme/skills", "Two.");
  expect(edit.changed).toMatchObject([{ version: 2, replaces: undefined }]);

  const { pending } = await publish(job.client, "https://git.example/other/skills", "Three.");
  const location = "https://git.example/acme/skills";
  expect(pending[0].replaces).toEqual({ version: 2, publishedBy: "author", location, ref: "skills/maker" });
  await team.client.decide({ ids: [pending[0].review], verdict: "approve" });
  const lines = describeReport(await team.publish({ "maker/SKILL.md": skill("maker") }), false);
  expect(lines.join()).toMatch(/another origin: version 3 of maker, which helper published from .*other\/skills/);
});

test("an option that would do nothing is a usage error, and a closed pipe keeps the exit code", async () => {
  const home = tree({ ...skillsAt("piped"), "broken/SKILL.md": "---\nname: [" });
  for (const args of [
    ["publish", ".", "--prune"],
    ["sync", "--adopt"],
  ])
    expect(await sluice(args, { home, env: team.env })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(args.at(-1)),
    });

  const script = '"$0" "$1" publish . | true; exit $PIPESTATUS';
  const env = { PATH: process.env.PATH, HOME: home, ...team.env };
  const piped = promisify(execFile)("bash", ["-c", script, process.execPath, SLUICE], { cwd: home, env });
  await expect(piped).rejects.toMatchObject({ code: 1, stderr: "" });
  expect(await bodyOf("$piped")).toBe("piped");
});
