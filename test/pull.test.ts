import { execFile } from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { assertInProject, skillsFoldersOf } from "../shim/agents/skill-folders.ts";
import { Team } from "../shim/catalog/team/team.ts";
import { describePull } from "../shim/cli/pull-report.ts";
import { lockPathOf, printLock, readLock } from "../shim/manage/pull/lockfile.ts";
import { pull } from "../shim/manage/pull/pull.ts";
import { SLUICE, sluice } from "./support/cli.ts";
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
  const root = tree();
  const [home, folder] = [path.join(root, "home"), writeTree(path.join(root, "project/skills"), files)];
  fs.mkdirSync(folder, { recursive: true });
  const login = new Team(team.client.login, home, lifetime.signal, { countsUse: false });
  const at = (name) => path.join(folder, name);
  const self = {
    root,
    folder,
    at,
    /** For the real command. */
    launch: { home: root, env: { ...team.env, SLUICE_HOME: home } },
    read: (name) => fs.readFileSync(at(name), "utf8"),
    list: (name = "") => fs.readdirSync(at(name)).filter((item) => item !== "sluice-lock.json"),
    lock: () => self.read("sluice-lock.json"),
    write: (more) => writeTree(folder, more),
    why: (name) => self.last.skills.find((one) => one.name === name).reason,
    async run(words = "", options = {}) {
      const skills = (words.match(/\S+/g) ?? [])
        .map((word) => word.split("@"))
        .map(([name, version]) => ({ name, version: Number(version) || version }));
      self.last = await pull(login, home, folder, { skills, ...options });
      return Object.fromEntries(self.last.skills.map(({ name, status }) => [name, status]));
    },
  };
  return self;
}
const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)));
const contentsOf = (folder) =>
  Object.fromEntries(filesIn(folder).map((name) => [name, fs.readFileSync(path.join(folder, name), "utf8")]));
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

  test("only the user's own files stay of a revoked copy, whatever is read-only", async () => {
    await publish("mixed");
    const me = developer();
    await me.run("mixed");
    me.write({ "mixed/notes.md": "Mine.", "mixed/bin/.env": "KEY=1" });
    for (const folder of ["mixed/bin", "mixed"]) fs.chmodSync(me.at(folder), 0o555);
    await team.client.revoke("mixed", { reason: "Red\x1b[31m" });
    expect(await me.run()).toEqual({ mixed: "refused" });
    expect(contentsOf(me.at("mixed"))).toEqual({ "notes.md": "Mine.", "bin/.env": "KEY=1" });
    expect(describePull(me.last).join()).toContain("Red<U+001B>[31m");

    fs.rmSync(me.at("mixed/notes.md"));
    expect([await me.run(), JSON.parse(me.lock()).skills]).toEqual([{ mixed: "removed" }, []]);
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

describe("a pull that is cut short", () => {
  /** Copies of all that is on disk, as a kill before each of the pull's writes to the project would leave it. */
  async function killPoints(me, words) {
    const copies = [];
    const spies = ["renameSync", "writeFileSync", "linkSync", "rmSync"].map((name) => {
      const real = fs[name];
      return vi.spyOn(fs, name).mockImplementation((...args) => {
        if (/\/(project|pulled)\//.test(args[0])) {
          copies.push(tree());
          fs.cpSync(me.root, copies.at(-1), { recursive: true });
        }
        return real(...args);
      });
    });
    syncBuiltinESMExports();
    await me.run(words).finally(() => {
      for (const spy of spies) spy.mockRestore();
      syncBuiltinESMExports();
    });
    return copies.map((copy) => () => {
      fs.rmSync(me.root, { recursive: true });
      fs.cpSync(copy, me.root, { recursive: true });
      // Spares the wait for the lock to go stale.
      fs.utimesSync(me.at(".sluice.lock"), 1, 1);
    });
  }
  const publishCut = (name, body) => publish(name, body, { [`${name}/${body}md`]: body });

  test("at any moment leaves one whole version, and the next pull finishes though the catalog has moved on", async () => {
    await publishCut("cut", "One.");
    const me = developer();
    await me.run("cut");
    const own = { ".env": "KEY=1", "node_modules/x/index.js": "Mine." };
    writeTree(me.at("cut"), own);
    const before = contentsOf(me.at("cut"));
    await publishCut("cut", "Two.");
    const points = await killPoints(me, "");
    const after = contentsOf(me.at("cut"));
    await publishCut("cut", "Three.");

    const seen = new Set();
    for (const rewind of points) {
      rewind();
      const found = fs.existsSync(me.at("cut")) ? contentsOf(me.at("cut")) : undefined;
      expect([before, undefined, after]).toContainEqual(found);
      seen.add(JSON.stringify(found));
      expect(filesIn(me.folder).filter((name) => name.includes("/") && !name.startsWith("cut/"))).toEqual([]);

      expect(await me.run()).toEqual({ cut: "updated" });
      expect(contentsOf(me.at("cut"))).toMatchObject({ ...own, "Three.md": "Three." });
      expect([me.list().filter((name) => !name.includes(`-${process.pid}-`)), me.list("..")]).toEqual([
        ["cut"],
        ["skills"],
      ]);
    }
    expect(seen.size).toBe(3);
  });

  test("before there is a lockfile still has its copies recorded, so that a revocation reaches them", async () => {
    await publish("first");
    const me = developer();
    const points = await killPoints(me, "first");
    await team.client.revoke("first", { reason: "Withdrawn" });
    let reached = 0;
    for (const rewind of points) {
      rewind();
      if (!fs.existsSync(me.at("first"))) continue;
      expect([await me.run(), fs.existsSync(me.at("first"))]).toEqual([{ first: "removed" }, false]);
      reached++;
    }
    expect(reached).toBeGreaterThan(2);
  });

  test("by a full disk keeps the old version, and says why", async () => {
    await publish("full");
    const me = developer();
    await me.run("full");
    const before = contentsOf(me.folder);
    await publish("full", "Two.", { "full/zz.md": "Long. ".repeat(50_000) });
    const args = ["-c", 'ulimit -f 200; exec "$@"', "sh", process.execPath, SLUICE, "pull", "--dir", me.folder];
    const output = await new Promise((resolve) =>
      execFile("sh", args, { env: me.launch.env }, (_, out) => resolve(out)),
    );
    expect(output).toMatch(/refused +full: .*free some disk space/);
    expect([contentsOf(me.folder), me.list("..")]).toEqual([before, ["skills"]]);
    expect(await me.run()).toEqual({ full: "updated" });
  });
});

test("four pulls at once are all recorded, so that revocations reach all four", async () => {
  const names = ["at-a", "at-b", "at-c", "at-d"];
  await Promise.all(names.map((name) => publish(name)));
  const me = developer();
  const results = await Promise.all(names.map((name) => sluice(["pull", name, "--dir", me.folder], me.launch)));
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0]);
  expect(JSON.parse(me.lock()).skills.map(({ name }) => name)).toEqual(names);
  for (const name of names) await team.client.revoke(name, { reason: "Withdrawn" });
  await me.run();
  expect(me.list()).toEqual([]);
});

describe("links that a repository brings", () => {
  const project = (links) => {
    const root = tree({ "outside/file": "", "project/.git/HEAD": "", "project/.claude/settings.json": "" });
    for (const [name, link] of Object.entries(links)) writeTree(root, { [`project/${name}`]: { link } });
    return path.join(root, "project");
  };

  test.each([
    { ".agents": "../outside" },
    { ".agents/skills": "../../outside" },
    { ".agents/skills": "../../outside/not/yet" },
    { ".agents/skills": "../hop/..", hop: "../outside" },
    { ".agents/skills": "../.git" },
    { ".agents/skills": ".." },
    { ".agents/skills": "../.aws" },
    { ".agents/skills/sluice-lock.json": "../../../outside/file" },
    { ".agents/skills/sluice-lock.json": "../../../outside/new" },
  ])("are refused as %j, unless the user names the folder", (links) => {
    const cwd = project(links);
    const folder = path.join(cwd, ".agents/skills");
    expect(() => assertInProject({ cwd }, {}, folder)).toThrow("not among the project's own files");
    assertInProject({ cwd }, { dir: folder }, folder);
  });

  test("work inside the project, and one that leads out is not followed", async () => {
    await publish("inside");
    const cwd = project({
      ".claude/skills": "../.agents/skills",
      ".agents/.skills.sluice-staging": "../../outside",
    });
    const run = () => sluice(["pull", "inside", "--agent", "claude"], { home: tree(), env: team.env, cwd });
    expect((await run()).code).toBe(0);
    expect(fs.readdirSync(`${cwd}/.agents/skills`)).toEqual(["inside", "sluice-lock.json"]);

    fs.rmSync(`${cwd}/.claude/skills`);
    fs.symlinkSync("../../outside", `${cwd}/.claude/skills`);
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining("--dir") });
    expect(fs.readdirSync(`${cwd}/../outside`)).toEqual(["file"]);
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
    ['"format": 1', '"format": 3', "has format 3"],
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

// Last, since it rewinds the catalog.
test("a pin whose snapshot a restore has lost is refused, though its number has been used again", async () => {
  const me = developer();
  await publish("pin");
  expect((await sluice(["backup", "saved"], me.launch)).code).toBe(0);
  await publish("pin", "Two.");
  await me.run("pin@2");
  expect((await sluice(["restore", "saved", "--replace"], me.launch)).code).toBe(0);
  await publish("pin", "Another two.");

  for (const options of [{}, { frozen: true }]) {
    expect(await me.run("", options)).toEqual({ pin: "refused" });
    expect(me.why("pin")).toContain("The catalog lacks the snapshot");
  }
  expect(await me.run("pin@latest")).toEqual({ pin: "updated" });
  expect(me.read("pin/SKILL.md")).toContain("Another two.");
});
