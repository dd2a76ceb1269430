// Node's compile cache is written before a file runs, so it lacks every function's code. This one is written at exit.
const fs = require("node:fs");
const { createRequire, getCompileCacheDir } = require("node:module");
const { basename, dirname, join } = require("node:path");
const { Script } = require("node:vm");
const { replaceFile } = require("./manifest.cjs");

/** This many runs each add the functions that they called. A cache's last byte counts them. */
const LEARNING_RUNS = 6;

/** Like `require`, for a bundle. Its name must change with its content, since V8 compares only the length. */
exports.requireCached = (filename) => {
  const folder = !process.versions.bun && getCompileCacheDir();
  if (!folder || require.cache[filename]) return require(filename);

  const path = join(folder, `sluice-${basename(filename)}`);
  const saved = fs.existsSync(path) ? fs.readFileSync(path) : undefined;
  const source = `(function (module, require, __dirname) {${fs.readFileSync(filename)}\n})`;
  const script = new Script(source, { filename, cachedData: saved?.subarray(0, -1) });
  const runs = script.cachedDataRejected ? 0 : (saved?.at(-1) ?? 0);
  if (runs < LEARNING_RUNS) {
    process.on("exit", () => {
      try {
        replaceFile(path, Buffer.concat([script.createCachedData(), Buffer.of(runs + 1)]));
      } catch {
        // The next run compiles again.
      }
    });
  }
  const loaded = { exports: {}, loaded: true };
  script.runInThisContext()(loaded, createRequire(filename), dirname(filename));
  require.cache[filename] = loaded;
  return loaded.exports;
};
