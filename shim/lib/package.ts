import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/[\\/]$/, "");

export const readManifest = (): { version: string; devDependencies: Record<string, string> } =>
  JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));

/** OMP itself runs on Bun. */
export const NODE = process.versions.bun ? "node" : process.execPath;

/** The `sluice` command of this installation, which may not be on the PATH. */
export const CLI_ARGV = [NODE, join(PACKAGE_ROOT, "bin", "sluice.mjs")];

/** An argv as a line for a POSIX shell. */
export const shellLine = (argv: string[]): string =>
  argv.map((word) => (/^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
