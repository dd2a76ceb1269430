import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { upstreamFrom } from "../shim/manage/mirror/find.ts";
import { Filter } from "../shim/manage/publish/filter.ts";
import { surveyTree } from "../shim/manage/publish/survey.ts";
import { findAsks } from "../shim/pipeline/diagnostics/asks.ts";
import { allow } from "../shim/settings/consent.ts";
import { sluice } from "./support/cli.ts";
import { skill } from "./support/files.ts";
import { startNotion } from "./support/notion-mock.ts";
import { tree } from "./support/scratch.ts";
import { openWorkspace } from "./support/workspace.ts";

const git = (cwd, ...args) => execFileSync("git", args, { cwd, stdio: "pipe" });
const under = (folder, names) => Object.fromEntries(names.map((name) => [`${folder}/${name}`, "made up"]));
const sent = ({ candidates }) =>
  Object.fromEntries(candidates.map(({ name, files }) => [name, files().map((file) => file.path)]));
const listed = ({ warnings }) => warnings.flatMap(({ message }) => /^(.*) is left out/.exec(message)?.[1] ?? []);

function repository(files) {
  const root = tree(files);
  git(root, "init", "--quiet");
  return root;
}

const CREDENTIALS = [
  ...[".env", ".env.local", ".dev.vars", ".dev.vars.staging", ".netrc", "sub/_NETRC", ".git-credentials", ".pgpass"],
  ...[".pypirc", ".aws/credentials", ".ssh/deploy", ".docker/config.json", ".kube/config", "id_ed25519", "release.JKS"],
  ...[".bash_history", ".psql_history", ".hg/hgrc", "client_secret_12-ab.json", ".claude/settings.local.json"],
  ...["kubeconfig", "KubeConfig-old", ".cargo/credentials"],
  ...[
    "terraform.tfstate",
    "terraform.tfstate.backup",
    ".netrc~",
    ".pgpass.bak",
    "#.netrc#",
    ".id_rsa.swp",
    ".netrc (1)",
  ],
];
const ORDINARY = [".env.example", ".dev.vars.example", ".docker/Dockerfile", "config.json", "id_rsa.pub", "netrc.md"];

test("credential files are left out and listed, whatever the flag, and their look-alikes go", async () => {
  const root = tree({
    "a/SKILL.md": skill("a"),
    ...under("a", [...CREDENTIALS, ...ORDINARY]),
    "a/.npmrc": "//registry.example/:_authToken=made-up",
    "a/sub/.npmrc": "//registry.example/:_authToken=$NPM_TOKEN\nfund=false",
    "a/notes.txt": { link: ".aws/credentials" },
    "a/docker": { link: "../.docker" },
    ".docker/config.json": "made up",
    ".ssh/config": "not in any record",
  });
  const survey = await surveyTree(root, { includeIgnored: true });
  expect(sent(survey).a.sort()).toEqual([...ORDINARY, "SKILL.md", "sub/.npmrc"].sort());
  expect(listed(survey).sort()).toEqual([...CREDENTIALS, ".npmrc", "notes.txt", "docker/config.json"].sort());
  expect(survey.refused).toEqual([]);
});

const IGNORING = {
  ".gitignore": "token.json\nout/\ndrafts/\nkept.json\n",
  "skills/a/SKILL.md": skill("a"),
  ...under("skills/a", ["token.json", "kept.json", "out/big.bin", "clone/own.log", "clone/token.json"]),
  "skills/a/alias.json": { link: "token.json" },
  "skills/a/clone/.gitignore": "*.log",
  "skills/drafts/deep/b/SKILL.md": skill("b"),
  ...under("skills/drafts/deep/b", ["token.json", "notes.md"]),
  "skills/drafts/broken/SKILL.md": { link: "gone" },
};

test("what git ignores is left out and listed, by each repository's own rules, unless the flag is given", async () => {
  const root = repository(IGNORING);
  git(root, "add", "--force", "skills/a/kept.json");
  git(path.join(root, "skills/a/clone"), "init", "--quiet");
  const survey = await surveyTree(path.join(root, "skills"));
  expect(sent(survey)).toEqual({ a: ["SKILL.md", "clone/.gitignore", "clone/token.json", "kept.json"] });
  expect(listed(survey)).toEqual(["alias.json", "clone/own.log", "out", "token.json", "The record"]);
  expect(survey.refused).toEqual([]);

  const all = sent(await surveyTree(path.join(root, "skills"), { includeIgnored: true }));
  expect([all.a.length, all.b.length]).toEqual([8, 3]);
});

test("an ignored folder that is named outright publishes, without the files that are ignored in their own right", async () => {
  const root = repository(IGNORING);
  for (const folder of ["skills/drafts", "skills/drafts/deep/b"])
    expect(sent(await surveyTree(path.join(root, folder)))).toEqual({ b: ["SKILL.md", "notes.md"] });

  const all = repository({ ".gitignore": "*", "skills/a/SKILL.md": skill("a") });
  for (const folder of ["skills", "skills/a"])
    expect(sent(await surveyTree(path.join(all, folder)))).toEqual({ a: ["SKILL.md"] });
});

test("git runs nothing that the repository names, and a git that cannot answer stops the publish", async () => {
  const root = repository({ "a/SKILL.md": skill("a"), monitor: { script: '#!/bin/sh\ntouch "$0.ran"' } });
  git(root, "add", "a");
  git(root, "config", "core.fsmonitor", path.join(root, "monitor"));
  expect(sent(await surveyTree(root))).toEqual({ a: ["SKILL.md"] });
  expect(fs.existsSync(path.join(root, "monitor.ran"))).toBe(false);

  fs.writeFileSync(path.join(root, ".git/index"), "damaged");
  await expect(surveyTree(root)).rejects.toThrow(/Git cannot tell.*--include-ignored/);
});

test("a mirror of a project's roots leaves out the same, links to credentials elsewhere, and the user's own roots", async () => {
  const elsewhere = tree({ ".netrc": "made up", "shared.md": "Shared." });
  const cwd = repository({
    ".gitignore": "token.json",
    "home/config.yml": "skillRoots: own",
    "home/own/diary/SKILL.md": skill("diary"),
    ".sluice.yml": "skillRoots: skills",
    "skills/a/SKILL.md": skill("a"),
    ...under("skills/a", ["token.json", ".env"]),
    "skills/a/login": { link: path.join(elsewhere, ".netrc") },
    "skills/a/shared.md": { link: path.join(elsewhere, "shared.md") },
  });
  const workspace = await openWorkspace({ cwd });
  const filter = new Filter();
  const { read } = upstreamFrom("roots", undefined, workspace);
  expect(sent(await read(cwd, [], { filter }))).toEqual({ a: ["SKILL.md"] });

  allow(workspace.invocation, await findAsks(workspace));
  const found = await read(cwd, [], { filter });
  expect(sent(found)).toEqual({ a: ["SKILL.md", "shared.md"] });
  expect(listed(found)).toEqual([".env", "login", "token.json"]);
  expect(sent(await read(cwd, [], { filter, includeIgnored: true })).a).toContain("token.json");
});

test("notion push leaves out the same, and says so", async () => {
  const notion = await startNotion();
  const home = repository({
    ".gitignore": "token.json",
    ".sluice/config.yml": { sources: [notion.source] },
    "a/SKILL.md": skill("a"),
    ...under("a", ["token.json", ".netrc", "notes.txt"]),
  });
  const push = (...flags) =>
    sluice(["notion", "push", "a", "--create", "--dry-run", "--json", ...flags], { home, env: notion.env });
  const usual = await push();
  expect(usual.stderr).toMatch(/\.netrc is left out.*token\.json is left out/s);
  expect(usual.json().files.join()).toMatch(/^(?!.*(?:token|netrc)).*notes\.txt/);
  expect((await push("--include-ignored")).json().files.join()).toMatch(/^(?!.*netrc).*token\.json/);
});
