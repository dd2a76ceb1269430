import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { complete } from "../shim/catalog/complete.ts";
import { membersOf } from "../shim/features/activation/members.ts";
import { mirror } from "../shim/manage/mirror/mirror.ts";
import { planPush } from "../shim/manage/publish/push.ts";
import { surveyTree } from "../shim/manage/publish/survey.ts";
import { sluice } from "./support/cli.ts";
import { skill, writeTree } from "./support/files.ts";
import { startNotion } from "./support/notion-mock.ts";
import { tree } from "./support/scratch.ts";
import { startTeam } from "./support/team.ts";
import { openWorkspace } from "./support/workspace.ts";

let team;
beforeAll(async () => {
  team = await startTeam();
});
afterAll(() => team.stop());

const namesOf = (records) => records.map(({ name }) => name).sort();

test("a Notion source is mirrored after a preview, then synced by name from a machine with only a token", async () => {
  const notion = await startNotion();
  const [kept, edited] = ["Kept", "Edited", "Dropped", "Ours"].map((title) =>
    notion.add({ title, tags: ["Front End"] }),
  );
  notion.add({ title: "Both", kind: "Router", members: [kept, edited] });
  await team.publish({ "ours/SKILL.md": skill("ours") });
  const env = { ...team.env, ...notion.env };

  const first = await sluice(["publish", "--from", "notion", "--json"], {
    home: tree({ ".sluice/config.yml": { sources: [notion.source] } }),
    env,
  });
  expect(first.stderr).toContain("Preview of notion: 5 new");
  expect(namesOf(first.json().new)).toEqual(["both", "dropped", "edited", "kept", "notion"]);
  expect(first.json().refused).toMatchObject([{ name: "ours", message: expect.stringContaining("--adopt") }]);

  notion.edit(edited, { body: "Second." });
  notion.pages.splice(2, 2);
  notion.add({ title: "" });
  notion.drain();
  const sync = async (...flags) => (await sluice(["sync", "notion", "--json", ...flags], { home: tree(), env })).json();
  expect(await sync()).toMatchObject({ changed: [{ name: "edited", version: 2 }], gone: ["dropped"], removed: [] });
  expect(notion.drain().filter((line) => line.includes("/signed/"))).toHaveLength(1);
  expect(await sync("--prune")).toMatchObject({ changed: [], removed: ["dropped"] });
  expect((await team.client.versions("edited")).versions[0].origin).toMatchObject({
    ref: edited.id.replaceAll("-", ""),
  });

  const { catalog, load } = await openWorkspace({ env: team.env });
  expect([await load("$notion/edited"), catalog.get("kept").tags]).toEqual(["Second.", ["front-end"]]);
  for (const router of ["both", "notion"])
    expect(namesOf(await membersOf(catalog.get(router), catalog))).toEqual(["edited", "kept"]);
});

test("a repository is mirrored, and a skill that it has broken is not taken for a deleted one", async () => {
  const repository = path.join(tree(), "Play_Books");
  const git = (...args) =>
    execFileSync("git", ["-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.com", ...args], {
      encoding: "utf8",
    }).trim();
  const commit = (files) => {
    writeTree(repository, files);
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Change"],
    ])
      git(...args);
    return git("rev-parse", "HEAD");
  };
  const run = async (...args) => (await sluice([...args, "--json"], { home: tree(), env: team.env })).json();
  const head = commit(
    Object.fromEntries(["a", "b", "c"].map((name) => [`skills/${name}/SKILL.md`, skill(`git-${name}`)])),
  );
  expect(namesOf((await run("publish", `file://${repository}`)).new)).toEqual([
    "git-a",
    "git-b",
    "git-c",
    "play-books",
  ]);

  git("mv", "skills/b", "skills/moved");
  commit({});
  await run("sync", "play-books");
  fs.rmSync(path.join(repository, "skills/c"), { recursive: true });
  commit({ "skills/moved/SKILL.md": "---\nname: [broken" });
  expect(await run("sync", "play-books", "--prune")).toMatchObject({
    removed: ["git-c"],
    refused: [{ path: "skills/moved/SKILL.md" }],
  });
  expect((await team.client.versions("git-a")).versions).toMatchObject([
    { origin: { location: `file://${repository}`, ref: "skills/a", version: head } },
  ]);
  const { catalog } = await openWorkspace({ env: team.env });
  expect(namesOf(complete(catalog, "$play-books/"))).toEqual(["git-a", "git-b", "play-books"]);
});

/** Syncs a mirror whose upstream holds these skills, given as names and descriptions. */
async function syncOf(name, skills, { client = team.client, ...options } = {}) {
  const files = Object.entries(skills).map(([one, text]) => [`${one}/SKILL.md`, skill(one, text)]);
  const survey = await surveyTree(tree(Object.fromEntries(files)));
  const upstream = {
    subscription: { name, type: "git", location: `https://git.example/${name}.git` },
    read: async () => ({
      ...survey,
      candidates: survey.candidates.map((one) => ({ ...one, origin: { ref: one.name, version: "" } })),
      current: [],
      refs: new Set(Object.keys(skills)),
    }),
  };
  return mirror(client, upstream, { dryRun: false, onProgress() {}, confirm: async () => true, ...options });
}

test("a mirror of local folders takes what git ignores only with --include-ignored", async () => {
  const home = tree({
    ".sluice/config.yml": "sources: [{id: shelf, type: filesystem, roots: ~/shelf}]",
    ".gitignore": "built.json",
    "shelf/shelved/SKILL.md": skill("shelved"),
    "shelf/shelved/built.json": "{}",
  });
  execFileSync("git", ["init", "--quiet"], { cwd: home });
  const run = async (...args) => (await sluice([...args, "--yes"], { home, env: team.env })).stdout;
  expect(await run("publish", "--from", "shelf")).toContain("built.json is left out");
  expect(await run("sync", "shelf", "--include-ignored")).toMatch(/changed +shelved v2/);
  for (const name of ["shelved", "shelf"]) await team.client.remove(name);
});

test("a mirrored skill that an admin removed stays out, without failing the sync, until it is restored", async () => {
  await syncOf("out", { "out-a": "One." });
  await team.client.remove("out-a");
  for (const text of ["One.", "Two."]) {
    expect(await syncOf("out", { "out-a": text }, { adopt: true, force: true })).toMatchObject({
      new: [],
      refused: [],
      held: ["out-a"],
      warnings: [{ message: expect.stringMatching(/removed "out-a".*sluice rollback out-a --to 1/) }],
    });
  }
  await team.client.rollback("out-a", { to: 1 });
  expect(await syncOf("out", { "out-a": "Two." })).toMatchObject({ changed: [{ version: 3 }], refused: [] });

  await team.client.remove("out-a");
  expect((await syncOf("heir", { "out-a": "Another." })).held).toEqual(["out-a"]);
  expect(namesOf((await syncOf("heir", { "out-a": "Another." }, { adopt: true })).new)).toEqual(["out-a"]);
});

test("a pruned skill comes back when it returns, and one that was changed during the sync is not pruned", async () => {
  const all = { "tide-a": "A.", "tide-b": "B.", "tide-c": "C." };
  await syncOf("tide", all);
  const confirm = () => team.publish({ "tide-c/SKILL.md": skill("tide-c", "By hand.") });
  expect(await syncOf("tide", { "tide-a": "A." }, { prune: true, confirm })).toMatchObject({
    removed: ["tide-b"],
    refused: [{ name: "tide-c" }],
  });
  expect((await syncOf("tide", all)).new).toMatchObject([{ name: "tide-b", version: 2 }]);
});

test("a sync leaves out what was rolled back, revoked or rejected, and follows an upstream that reverts", async () => {
  const job = await team.as("job", "contributor");
  const all = (text) => ({ "kept-a": text, "kept-b": text, "kept-c": text });
  await syncOf("kept-out", all("One."));
  const { pending } = await syncOf("kept-out", all("Two."), { client: job.client });
  const [a, b, c] = pending.map(({ review }) => review);
  await team.client.decide({ ids: [a, b], verdict: "approve" });
  await team.client.decide({ ids: [c], verdict: "reject" });
  await team.client.rollback("kept-a");
  await team.client.revoke("kept-b", { version: 2 });
  for (const { client } of [job, team]) {
    const report = await syncOf("kept-out", all("Two."), { client });
    expect(report).toMatchObject({ held: Object.keys(all()), refused: [], changed: [], pending: [] });
  }
  expect(namesOf((await syncOf("kept-out", all("Two."), { force: true })).changed)).toEqual(["kept-a", "kept-c"]);
  expect(namesOf((await syncOf("kept-out", all("One."))).changed)).toEqual(["kept-a", "kept-c"]);

  const pruning = await syncOf("kept-out", { "kept-a": "One." }, { client: job.client, prune: true });
  expect([pruning.removed, pruning.refused[0].message]).toEqual([[], expect.stringContaining("Only an admin")]);
});

test("a folder is written to exactly one Notion page, once, even when Notion's answer is lost", async () => {
  const notion = await startNotion();
  const home = tree({ ".sluice/config.yml": { sources: [notion.source] } });
  const folder = tree({ "SKILL.md": skill("saved", "Saved here.", "First."), "scripts/run.txt": "echo run" });
  notion.fault = ({ line }) => line === "POST /v1/pages" && { status: 503, code: "service_unavailable", after: true };
  const { page } = (await sluice(["notion", "push", folder, "--create", "--json"], { home, env: notion.env })).json();
  expect(notion.pages).toMatchObject([
    { title: "saved", description: "Saved here.", body: "First.", files: { "scripts/run.txt": "echo run" } },
  ]);

  const workspace = await openWorkspace({
    config: { sources: [notion.source, { ...notion.source, id: "other" }] },
    env: notion.env,
  });
  await expect(planPush(folder, {}, workspace)).rejects.toThrow("Say which Notion source");
  await expect(planPush(folder, { source: "notion" }, workspace)).rejects.toThrow(`give --page ${page}`);
  writeTree(folder, { "SKILL.md": skill("saved", "Saved here.", "!First.") });
  const update = await planPush(folder, { source: "notion", page }, workspace);
  expect([update.preview.differs, notion.pages[0].body]).toEqual([["body"], "First."]);

  notion.fault = ({ line }) => /^PATCH .*markdown/.test(line) && { status: 503, code: "service_unavailable" };
  await expect(update.apply()).rejects.toThrow("reads back with a different body");
  expect(notion.drain().filter((line) => line.startsWith("PATCH"))).toHaveLength(2);
  notion.fault = undefined;
  await update.apply();
  expect(await workspace.load("$saved@notion")).toBe("!First.");
});

test("a file that Notion would refuse stops a push at its preview, and the others go as their own types", async () => {
  const notion = await startNotion();
  const workspace = await openWorkspace({ config: { sources: [notion.source] }, env: notion.env });
  const plan = (files) => planPush(tree({ "SKILL.md": skill("drawn"), ...files }), {}, workspace);
  const large = { "large.txt": "Words.\n".repeat(800_000) };
  await expect(plan({ "run.py": "1", Makefile: "all:", ...large })).rejects.toThrow(
    /(?=.*run.py has no extension)(?=.*Makefile has no extension).*large.txt is over this workspace's 5 MiB/,
  );
  expect(notion.drain().filter((line) => /send|pages/.test(line))).toEqual([]);

  notion.maxUploadBytes = 5 * 2 ** 30;
  const files = { "a.svg": "<svg/>", "b.GIF": "GIF89a", "c.ico": "icon", ...large };
  await (await plan(files)).apply();
  expect(Object.keys(notion.pages[0].files).sort()).toEqual(Object.keys(files));
});
