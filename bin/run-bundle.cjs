// Node's compile cache is written before a file runs, so it lacks every function's code. This one is written at exit.
const fs = require("node:fs");
const { createRequire, getCompileCacheDir } = require("node:module");
const { basename, dirname, join } = require("node:path");
const { Script } = require("node:vm");
const { replaceFile } = require("./manifest.cjs");

/** This many runs each add the functions that they called. A cache's last byte counts them. */
const LEARNING_RUNS = 6;

function compile(filename) {
  const source = fs.readFileSync(filename).toString("latin1");
  const folder = !process.versions.bun && getCompileCacheDir();
  if (!folder) return new Script(source, { filename });

  // V8 checks only the source's length, and the name has its digest.
  const path = join(folder, `sluice-${basename(filename, ".js")}`);
  const saved = fs.existsSync(path) ? fs.readFileSync(path) : undefined;
  const script = new Script(source, { filename, cachedData: saved?.subarray(0, -1) });
  const runs = script.cachedDataRejected ? 0 : (saved?.at(-1) ?? 0);
  if (runs >= LEARNING_RUNS) return script;
  process.on("exit", () => {
    try {
      replaceFile(path, Buffer.concat([script.createCachedData(), Buffer.of(runs + 1)]));
    } catch {
      // The next run compiles again.
    }
  });
  return script;
}

const compiled = new Map();

/** A bundle is one function, in ASCII. Each call gives its exports with state of their own, as Pi's loader would. */
exports.runBundle = (filename) => {
  if (!compiled.has(filename)) compiled.set(filename, compile(filename).runInThisContext());
  const bundled = { exports: {} };
  compiled.get(filename)(bundled, createRequire(filename), dirname(filename));
  return bundled.exports;
};
