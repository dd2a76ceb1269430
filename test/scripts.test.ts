import { build } from "esbuild";
import { expect, test } from "vitest";
import { ROOT } from "./support/files.ts";

// Neither tsc nor any other test reads the benchmarks, so a moved file or a renamed export would go unnoticed.
test("every script imports only what exists", async () => {
  const { warnings, outputFiles } = await build({
    absWorkingDir: ROOT,
    entryPoints: ["scripts/**/*.ts", "scripts/*.mjs"],
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
    outdir: "unwritten",
    write: false,
    logLevel: "silent",
  });
  expect(warnings).toEqual([]);
  expect(outputFiles.map(({ path }) => path)).toContainEqual(expect.stringMatching(/bench.startup\.js$/));
});
