// Uses this release as a team would, and keeps what it stored for test/formats.test.ts, which every later release must pass.
// Run it with a new folder whenever a format changes. An earlier folder is never written again.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { bundleWorker, startWorker } from "../shim/cli/serve/local-worker.ts";
import { sluice } from "../test/support/cli.ts";
import { skill, supportFile, writeTree } from "../test/support/files.ts";
import { startHost } from "../test/support/host.ts";
import { EXTENSION } from "../test/support/host-setup.ts";
import { scratchFolder } from "./bench/measure.ts";

if (!process.argv[2]) throw new Error("Give a new folder, such as test/fixtures/formats/4.");
const out = path.resolve(process.argv[2]);
fs.mkdirSync(out);
const root = scratchFolder();
const at = (name) => path.join(root, name);
const require = createRequire(import.meta.url);
const worker = await startWorker(require, await bundleWorker(require), {
  port: 0,
  data: at("server"),
  adminToken: "fixture",
});

async function run(line, env = {}) {
  const { code, stdout, stderr } = await sluice(line.split(" "), { home: at("home"), cwd: root, env });
  if (code !== 0) throw new Error(`sluice ${line}: ${stderr}`);
  return stdout;
}

function publish(body, env) {
  writeTree(at("skills"), {
    "deploy/SKILL.md": skill("deploy", "Ship a release.", body),
    "deploy/run.sh": { script: "#!/bin/sh\n" },
    "postgres/SKILL.md": skill("postgres", "Speed up slow Postgres queries."),
  });
  return run("publish skills", env);
}

async function govern() {
  await run(`login ${worker.url} --token fixture`);
  for (const body of ["One.", "Two."]) await publish(body);
  await run("rollback deploy");
  await run("revoke deploy@2 --reason Wrong");
  await run("view set ops --name deploy");
  await run("share create ops");
  const { token } = JSON.parse(await run("token create author --role contributor --json"));
  await publish("Proposed.", { SLUICE_URL: worker.url, SLUICE_TOKEN: token });
  await run("pull deploy@1 postgres --dir pulled");
}

async function organize() {
  const { token } = JSON.parse(await run("token create pay-lead --role maintainer --team payments --json"));
  const lead = { SLUICE_URL: worker.url, SLUICE_TOKEN: token, SLUICE_HOME: at("lead") };
  for (const [body, flags] of [
    ["One.", ""],
    ["Two.", " --trial --team payments"],
  ]) {
    writeTree(at("private"), { "fraud/SKILL.md": skill("fraud", "Score a chargeback.", body) });
    await run(`publish private --owner payments --private${flags}`, lead);
  }
  await run("repos fraud --require git.example/payments/*", lead);
  await run("feedback helpful fraud Useful", lead);
  // A file that is filled in gives the lockfile its second format.
  writeTree(at("filled"), { "notes/SKILL.md": skill("notes", "Take notes.", "See {baseDir}/SKILL.md.") });
  await run("publish filled", { ...lead, SLUICE_TOKEN: "fixture" });
  await run("pull notes --dir pulled", lead);
}

async function converse() {
  const session = await startHost({
    host: "pi",
    root,
    extensions: [EXTENSION, supportFile("tools-extension.ts")],
    files: { "home/.sluice/config.yml": "format: 1\ntools: { enabled: true }\nsidecar: { retentionDays: 0 }\n" },
    script: [{ tool: "bash", args: { command: "seq -f 'line %g' 400" } }],
  });
  await session.step("$deploy and get the weather forecast");
  for (const command of ["/sluice view ops", "/cbrouter warn"]) await session.command(command);
  await session.close();
}

try {
  await govern();
  await converse();
  await organize();
  await run("backup backup");
} finally {
  await worker.stop();
}

execFileSync("tar", ["czf", path.join(out, "server.tar.gz"), "--owner=0", "--group=0", "-C", at("server"), "."]);
const [session] = fs.globSync(at("agent/sessions/**/*.jsonl"));
const [cache] = fs.globSync(at("home/.sluice/cache/team-*"));
fs.renameSync(cache, at("home/.sluice/cache/team"));
const kept = ["login.json", "config.yml", "cache/team", "snapshots", "sidecar"];
for (const name of kept) fs.cpSync(at(`home/.sluice/${name}`), path.join(out, "home", name), { recursive: true });
fs.cpSync(at("backup"), path.join(out, "backup"), { recursive: true });
fs.cpSync(at("pulled/sluice-lock.json"), path.join(out, "sluice-lock.json"));
// Pi stores its own system prompt too, with the paths of its installation.
const withoutPrompt = (_, value) => (value?.role === "system" ? { role: "system", content: "", sections: {} } : value);
const entries = fs.readFileSync(session, "utf8").trim().split("\n");
fs.writeFileSync(
  path.join(out, "session.jsonl"),
  entries.map((line) => `${JSON.stringify(JSON.parse(line, withoutPrompt))}\n`).join(""),
);
for (const file of fs.globSync(path.join(out, "**/*.{json,jsonl}"))) {
  fs.writeFileSync(file, fs.readFileSync(file, "utf8").replaceAll(root, "{root}").replaceAll(worker.url, "{url}"));
}
