import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { TeamSource } from "../shim/catalog/team/source.ts";
import { lockPathOf, skillsFoldersOf } from "../shim/pull/folders.ts";
import { printLock, readLock } from "../shim/pull/lockfile.ts";
import { pull } from "../shim/pull/pull.ts";
import { sluice } from "./support/cli.ts";
import { ROOT, skill, writeTree } from "./support/files.ts";
import { tree } from "./support/scratch.ts";
import { ADMIN, startTeam } from "./support/team.ts";

const FIXTURE = path.join(ROOT, "test/fixtures/sluice-lock.json");
const lifetime = new AbortController();
let team;
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => {
  lifetime.abort();
  return team.stop();
});

/** Publishes a skill whose body is `body`, with a script. */
const publish = (name, body = "One.", more = {}) =>
  team.publish({
    [`${name}/SKILL.md`]: skill(name, undefined, body),
    [`${name}/bin/run.sh`]: { script: "#!/bin/sh\necho hi\n" },
    ...more,
  });
const setView = (name, ...names) => team.client.saveView(name, { names, tags: [], isDefault: false });

/** A developer's skills folder. `run` gives each skill's status, and keeps the rest in `last`. */
function developer(files = {}) {
  const [home, folder] = [tree(), tree(files)];
  const source = new TeamSource(team.client.login, home, lifetime.signal, { countsUse: false });
  const at = (name) => path.join(folder, name);
  const self = {
    folder,
    at,
    read: (name) => fs.readFileSync(at(name), "utf8"),
    list: (name = "") => fs.readdirSync(at(name)).filter((item) => item !== "sluice-lock.json"),
    lock: () => self.read("sluice-lock.json"),
    write: (more) => writeTree(folder, more),
    why: (name) => self.last.skills.find((one) => one.name === name).reason,
    async run(words = "", options = {}) {
      const skills = (words.match(/\S+/g) ?? [])
        .map((word) => word.split("@"))
        .map(([name, version]) => ({ name, version: Number(version) || version }));
      self.last = await pull(source, home, folder, { skills, ...options });
      return Object.fromEntries(self.last.skills.map(({ name, status }) => [name, status]));
    },
  };
  return self;
}
const isExecutable = (file) => (fs.statSync(file).mode & 0o100) !== 0;

test("named skills follow the catalog, a pin holds, and --frozen restores the lockfile anywhere", async () => {
  await publish("free", "One.", { "free/old/notes.md": "Old." });
  await publish("held");
  const me = developer();
  expect(await me.run("held@1 free", { dryRun: true })).toEqual({ free: "added", held: "added" });
  expect(fs.readdirSync(me.folder)).toEqual([]);
  await me.run("held@1 free");
  expect(isExecutable(me.at("free/bin/run.sh"))).toBe(true);
  const first = me.lock();
  for (const secret of [ADMIN, me.folder, team.url]) expect(first).not.toContain(secret);

  await publish("free", "Two.", { "free/old": "Now a file." });
  await publish("held", "Two.");
  expect(await me.run()).toEqual({ free: "updated", held: "unchanged" });
  expect(me.read("free/old")).toBe("Now a file.");
  expect(await me.run("held")).toEqual({ held: "unchanged" });
  expect(await me.run("held@latest")).toEqual({ held: "updated" });

  const asCheckedOut = `\ufeff${first.replaceAll("\n", "\r\n")}`;
  const ci = developer({ "sluice-lock.json": asCheckedOut });
  expect(await ci.run("", { frozen: true })).toEqual({ free: "restored", held: "restored" });
  expect([ci.read("free/old/notes.md"), ci.lock()]).toEqual(["Old.", asCheckedOut]);
});

test("a teammate's lockfile replaces and removes copies that this machine wrote", async () => {
  await Promise.all([publish("kept"), publish("dropped")]);
  const [me, teammate] = [developer(), developer()];
  await me.run("kept dropped");
  await publish("kept", "Two.");
  await teammate.run("kept");
  me.write({ "sluice-lock.json": teammate.lock() });
  expect(await me.run("", { frozen: true })).toEqual({ kept: "updated", dropped: "removed" });
  expect(me.list()).toEqual(["kept"]);
});

test("a View's membership follows, and a View that is gone takes no skills with it", async () => {
  await Promise.all(["v-a", "v-b", "v-c", "v-d"].map((name) => publish(name)));
  await team.publish({ "v-p/PROMPT.md": skill("v-p") });
  await setView("web", "v-a", "v-b", "v-c", "v-p");
  const me = developer();
  expect(await me.run("", { views: ["web"] })).toEqual({ "v-a": "added", "v-b": "added", "v-c": "added" });
  expect(await me.run("v-a", { remove: true })).toEqual({ "v-a": "refused" });
  expect(await me.run("v-p nobody v-a@7")).toEqual({ "v-p": "refused", nobody: "refused", "v-a": "refused" });
  await expect(me.run("", { views: ["wbe"] })).rejects.toThrow('no View "wbe"');

  await setView("web", "v-a", "v-c", "v-d");
  await team.client.remove("v-c");
  expect(await me.run()).toEqual({ "v-a": "unchanged", "v-b": "removed", "v-c": "removed", "v-d": "added" });

  await me.run("v-d");
  await team.client.removeView("web");
  await me.run();
  expect([me.last.problems.length, me.list()]).toEqual([1, ["v-a", "v-d"]]);
  expect(await me.run("", { views: ["web"], remove: true })).toEqual({ "v-a": "removed" });
  expect(await me.run("v-d", { remove: true })).toEqual({ "v-d": "removed" });
  expect(JSON.parse(me.lock())).toEqual({ format: 1, views: [], skills: [] });
});

test("a lockfile from another team's catalog removes nothing", async () => {
  const me = developer({ "sluice-lock.json": fs.readFileSync(FIXTURE) });
  expect(await me.run()).toEqual({ deploy: "refused" });
  expect([me.why("deploy"), me.last.lockfileChanged]).toEqual([expect.stringContaining("never had it"), false]);
});

describe("local edits", () => {
  test("are named and kept while the rest goes on, and --force reaches only what was asked for", async () => {
    await Promise.all([publish("edited"), publish("also"), publish("clean")]);
    const me = developer();
    await me.run("edited also clean");
    me.write({ "edited/SKILL.md": "Mine.", "edited/new/mine.md": "Mine.", "also/SKILL.md": "Mine." });
    fs.rmSync(me.at("edited/bin/run.sh"));
    await Promise.all([publish("edited", "Two."), publish("clean", "Two.")]);

    expect(await me.run()).toEqual({ edited: "refused", also: "refused", clean: "updated" });
    expect(me.why("edited")).toContain("changed SKILL.md, deleted bin/run.sh, added new/mine.md");
    expect(await me.run("", { frozen: true })).toMatchObject({ edited: "refused" });
    expect(await me.run("edited", { remove: true })).toEqual({ edited: "refused" });
    expect(await me.run("edited", { force: true })).toEqual({ edited: "updated" });
    expect([me.list("edited"), me.read("also/SKILL.md")]).toEqual([["SKILL.md", "bin"], "Mine."]);
  });

  test("a folder that Sluice did not write is refused unless it is the same, and no link is followed", async () => {
    await Promise.all(["own", "same", "linked", "inner"].map((name) => publish(name)));
    const outside = tree({ "run.sh": "Theirs." });
    const me = developer({
      "own/SKILL.md": "Mine.",
      "same/SKILL.md": skill("same", undefined, "One."),
      "same/bin/run.sh": { script: "#!/bin/sh\necho hi\n" },
      linked: { link: outside },
      "inner/bin": { link: outside },
    });
    const names = "own same linked inner";
    expect(await me.run(names)).toEqual({ own: "refused", same: "added", linked: "refused", inner: "refused" });
    expect(me.why("own")).toContain("Sluice did not write");
    expect(Object.values(await me.run(names, { force: true }))).not.toContain("refused");
    expect([fs.readdirSync(outside), fs.readFileSync(`${outside}/run.sh`, "utf8")]).toEqual([["run.sh"], "Theirs."]);
  });

  test("what git or a skill's own scripts did is no edit, and a .env outlives the skill", async () => {
    await publish("used");
    const me = developer();
    await me.run("used");
    const text = me.read("used/SKILL.md");
    me.write({ "used/SKILL.md": text.replaceAll("\n", "\r\n"), "used/.env": "KEY=1" });
    fs.chmodSync(me.at("used/bin/run.sh"), 0o644);
    expect(await me.run("", { frozen: true })).toEqual({ used: "restored" });
    expect([me.read("used/SKILL.md"), isExecutable(me.at("used/bin/run.sh"))]).toEqual([text, true]);
    expect([await me.run("used", { remove: true }), me.list("used")]).toEqual([{ used: "removed" }, [".env"]]);
  });
});

describe("revocation", () => {
  test("a revoked digest is never written, and its unedited copies go, saying why", async () => {
    await publish("bad");
    await publish("bad", "Two.");
    await publish("bystander");
    const [follower, pinner, frozen, editor, other] = Array.from({ length: 5 }, () => developer());
    await Promise.all([pinner.run("bad@2"), ...[follower, frozen, editor, other].map((one) => one.run("bad"))]);
    editor.write({ "bad/SKILL.md": "Mine." });
    await publish("bad", "Three.");
    await team.client.revoke("bad", { version: 2, reason: "It leaks keys" });

    const lock = frozen.lock();
    const fresh = developer({ "sluice-lock.json": lock });
    for (const one of [frozen, fresh]) {
      expect(await one.run("", { frozen: true, force: true })).toEqual({ bad: "refused" });
      expect([one.list(), one.lock()]).toEqual([[], lock]);
    }
    expect(await follower.run()).toEqual({ bad: "updated" });
    expect([await pinner.run(), pinner.list()]).toEqual([{ bad: "refused" }, []]);
    expect(pinner.why("bad")).toContain("sluice pull bad@latest");
    expect(await other.run("bystander")).toEqual({ bad: "removed", bystander: "added" });
    expect([await editor.run(), editor.read("bad/SKILL.md")]).toEqual([{ bad: "refused" }, "Mine."]);
    for (const one of [frozen, fresh, follower, pinner, other, editor]) expect(one.why("bad")).toContain("leaks keys");
    expect([await pinner.run("bad@2"), pinner.list()]).toEqual([{ bad: "refused" }, []]);
  });

  test("revoking a name reaches a pin of an earlier version", async () => {
    await publish("banned");
    await publish("banned", "Two.");
    const me = developer();
    await me.run("banned@1");
    await team.client.revoke("banned", { reason: "Withdrawn" });
    expect([await me.run("", { frozen: true }), me.list()]).toEqual([{ banned: "refused" }, []]);
    expect([await me.run("banned"), me.why("banned")]).toEqual([
      { banned: "refused" },
      expect.stringContaining("Withdrawn"),
    ]);
  });
});

describe("the lockfile", () => {
  const text = () => fs.readFileSync(FIXTURE, "utf8");

  test("of format 1 opens, and is written back the same", () => {
    const lock = readLock(FIXTURE);
    expect([lock.views, lock.skills.get("deploy")]).toMatchObject([["web"], { follows: "pin", version: 1 }]);
    expect(printLock(lock)).toBe(text());
  });

  test.each([
    ['"format": 1', '"format": 2', "has format 2"],
    ['"deploy"', '"../deploy"', "skills[1].name"],
    ['"css"', '"deploy"', "lists deploy twice"],
    [" run.sh", " ../../run.sh", "not a plain path"],
    [" 755 ", " 644 ", "do not add up"],
    ['  "views"', '<<<<<<< HEAD\n  "views"', "merge conflict"],
    [/.*/s, "", "is damaged"],
  ])("with %s as %j is refused and left alone", async (from, to, fault) => {
    const damaged = text().replace(from, to);
    const me = developer({ "sluice-lock.json": damaged });
    await expect(me.run("free", { force: true })).rejects.toThrow(fault);
    expect([me.list(), me.lock()]).toEqual([[], damaged]);
  });
});

test("the folder is the project's from anywhere in it, and those with a lockfile are the default", () => {
  const root = tree({ ".git/HEAD": "", "src/deep/file": "" });
  const find = (destination = {}) =>
    skillsFoldersOf({ env: { CLAUDE_CONFIG_DIR: `${root}/cc` }, cwd: `${root}/src/deep` }, destination).map((folder) =>
      path.relative(root, folder),
    );
  expect([{}, { agent: "claude" }, { agent: "claude", global: true }, { dir: "x" }].flatMap(find)).toEqual([
    ".agents/skills",
    ".claude/skills",
    "cc/skills",
    "src/deep/x",
  ]);
  writeTree(root, { [lockPathOf(".claude/skills")]: "" });
  expect(find()).toEqual([".claude/skills"]);
  writeTree(root, { [lockPathOf(".agents/skills")]: "" });
  expect(find()).toEqual([".agents/skills", ".claude/skills"]);
});

test("the command exits with 1 if any skill is refused, and the rest still land", async () => {
  await publish("by-hand");
  const home = tree();
  const result = await sluice(["pull", "By_Hand@1", "missing", "--global", "--json"], { home, env: team.env });
  expect([result.code, result.json()[0].skills.map(({ status }) => status)]).toEqual([1, ["added", "refused"]]);
  expect(fs.existsSync(path.join(home, ".agents/skills/by-hand/SKILL.md"))).toBe(true);
});
