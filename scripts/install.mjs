import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

const readPackages = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {});

function isInstalled(folder) {
  const locked = readPackages(join(folder, "package-lock.json"));
  // npm writes this file last, so an install that was cut short has none.
  const installed = readPackages(join(folder, "node_modules", ".package-lock.json"));
  return Object.keys({ ...locked[""].dependencies, ...locked[""].devDependencies })
    .map((name) => `node_modules/${name}`)
    .every((path) => installed[path]?.version === locked[path].version);
}

/** Installs what a folder's lockfile has, unless it is there already. The process ends if npm fails. */
export function installIfMissing(folder, what) {
  if (isInstalled(folder)) return;
  console.error(`Installing ${what}…`);
  // On Windows npm is a .cmd file, which needs a shell.
  const command = "npm ci --include=dev --no-audit --no-fund --loglevel=error";
  const { status } = spawnSync(command, { cwd: folder, shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}
