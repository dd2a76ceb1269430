// What every npm script goes through: a new enough Node, then the locked dependencies, then the given command.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { becomeProcess, relaunchOnOldNode } from "../bin/launcher.mjs";
import { fetchNodeIfOld } from "./fetch-node.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

fetchNodeIfOld();
await relaunchOnOldNode();

const readPackages = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {});

function isInstalled() {
  const locked = readPackages(join(ROOT, "package-lock.json"));
  // npm writes this file last, so an install that was cut short has none.
  const installed = readPackages(join(ROOT, "node_modules", ".package-lock.json"));
  return Object.keys({ ...locked[""].dependencies, ...locked[""].devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((path) => installed[path]?.version === locked[path].version);
}

if (!isInstalled()) {
  console.error("Installing the locked dependencies…");
  const args = ["ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error"];
  const { status } = spawnSync("npm", args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const [command, ...args] = process.argv.slice(2);
const PATH = `${join(ROOT, "node_modules", ".bin")}${delimiter}${process.env.PATH}`;
await becomeProcess(command === "node" ? process.execPath : command, args, { env: { ...process.env, PATH } });
