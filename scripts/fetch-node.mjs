import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { FETCHED, isOldNode, TOO_OLD } from "../bin/launcher.mjs";

/** Gives the checkout a Node of its own, if this one is too old and micromamba can. False if it is left with none. */
export function fetchNodeIfOld() {
  const link = fileURLToPath(FETCHED);
  if (!isOldNode || existsSync(join(link, "bin", "node"))) return true;
  if (spawnSync("micromamba", ["--version"]).error) return false;

  console.error(`${TOO_OLD} Fetching Node 24 from conda-forge into ${dirname(link)}, this once…`);
  // A conda prefix cannot be moved, so each attempt gets its own, and a link names the one that finished.
  const prefix = join(dirname(link), randomUUID());
  const args = ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "-c", "conda-forge"];
  if (spawnSync("micromamba", [...args, "nodejs=24"], { stdio: ["ignore", 2, 2] }).status !== 0) {
    rmSync(prefix, { recursive: true, force: true });
    return false;
  }
  symlinkSync(basename(prefix), `${prefix}.link`);
  renameSync(`${prefix}.link`, link);
  return true;
}
