import { execFileSync } from "node:child_process";
import path from "node:path";

/** Gives the path of its `ContentStore`. With no scripts run it has no native addon, and uses the SQLite in Node. */
export function installContextMode(folder) {
  execFileSync("npm", ["install", "--prefix", folder, "--ignore-scripts", "--silent", "context-mode@1.0.169"]);
  return path.join(folder, "node_modules/context-mode/build/store.js");
}
