// Makes `npm pack` hold a current `dist/`. It runs after the packing, since a `prepack` script breaks installs from git.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { currentBundleOf, ROOT } from "../bin/load.mjs";

const { npm_command, npm_execpath, INIT_CWD } = process.env;

if (npm_command === "pack" && existsSync(`${ROOT}node_modules/esbuild`)) {
  const { bundle, ENTRIES } = await import("./bundle.mjs");
  if (!ENTRIES.every(currentBundleOf)) {
    await bundle();
    // npm's other options reach it through the environment.
    execFileSync(process.execPath, [npm_execpath, "pack", "--ignore-scripts", "--silent", ROOT], { cwd: INIT_CWD });
    console.error(
      "dist/ was out of date, so it was built and packed again. npm's sizes and checksums are of the first pack.",
    );
  }
}
