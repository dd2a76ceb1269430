// Runs on any Node that has ES modules, and imports nothing that needs an install.
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { constants } from "node:os";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

const LEAST = "22.19";
const FETCHED = join(ROOT, ".node", "current");
const RELAUNCHED = "SLUICE_RELAUNCHED";

const isNewEnough = () => process.versions.node.localeCompare(LEAST, "en", { numeric: true }) >= 0;

function fetchNode() {
  // A conda prefix cannot be moved, so each attempt gets its own, and a link names the one that finished.
  const prefix = join(ROOT, ".node", randomUUID());
  const problem = `Sluice needs Node ${LEAST} or later, and this is ${process.versions.node}.`;
  if (spawnSync("micromamba", ["--version"]).error) {
    console.error(`${problem} Install Node 24 from https://nodejs.org.`);
    process.exit(1);
  }
  console.error(`${problem} Fetching Node 24 from conda-forge into ${join(ROOT, ".node")}, this once…`);
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "--override-channels",
    "-c",
    "conda-forge",
    "nodejs=24",
  ];
  if (spawnSync("micromamba", args, { stdio: ["ignore", 2, 2] }).status !== 0) {
    rmSync(prefix, { recursive: true, force: true });
    console.error("That failed. Install Node 24 from https://nodejs.org.");
    process.exit(1);
  }
  symlinkSync(basename(prefix), `${prefix}.link`);
  renameSync(`${prefix}.link`, FETCHED);
}

/** Runs a program in this one's place: signals reach it, and its exit ends this process with the same code. */
export function becomeProcess(command, args, { env }) {
  // A Node script gets a channel, by which `relaunchOnOldNode` learns that this process is gone.
  const options = /^node(\.exe)?$/.test(basename(command))
    ? { stdio: ["inherit", "inherit", "inherit", "ipc"], env: { ...env, [RELAUNCHED]: "1" } }
    : { stdio: "inherit", env };
  const child = spawn(command, args, options);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
  return new Promise((_, reject) => {
    child.on("error", reject);
    child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
  });
}

/** Returns at once on a Node that is new enough. On an older one, runs `script` again on a Node that is. */
export async function relaunchOnOldNode(script) {
  if (isNewEnough()) {
    if (process.env[RELAUNCHED] && process.send) {
      // The channel closes when the launcher is killed outright, which no signal handler would see.
      const end = () => process.kill(process.pid, "SIGTERM");
      if (!process.connected) end();
      process.on("disconnect", end);
      process.channel?.unref();
    }
    delete process.env[RELAUNCHED];
    return;
  }
  const bin = join(FETCHED, "bin");
  if (!existsSync(join(bin, "node"))) fetchNode();
  const env = { ...process.env, PATH: `${bin}${delimiter}${process.env.PATH}` };
  await becomeProcess(join(bin, "node"), [script, ...process.argv.slice(2)], { env });
}
