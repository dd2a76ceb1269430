// The one place that decides between `dist/` and the source. It is one file, since each costs a hook a millisecond.

import modules from "node:module";

const { createRequire, enableCompileCache } = modules;
// An `import` of `node:fs` would load all of its lazy parts. `npm ci` runs this on any Node.
const builtin = process.getBuiltinModule ?? createRequire(import.meta.url);
const fs = builtin("node:fs");
const { basename, dirname, join, sep } = builtin("node:path");

export const ROOT = dirname(dirname(builtin("node:url").fileURLToPath(import.meta.url))) + sep;
const isInstalled = ROOT.includes(`${sep}node_modules${sep}`);

/** A manifest names an entry's bundle, and has the stamp and digest of each file that it was built from. */
export const manifestOf = (entry) => `dist/${entry.replace(/ts$/, "json")}`;
export const digestOf = (bytes) => builtin("node:crypto").createHash("sha256").update(bytes).digest("base64url");

/** Changes when the file does. A string would take longer, for the hundreds of files that each start checks. */
export function stampAt(path) {
  const { size, mtimeMs, ctimeMs } = fs.statSync(ROOT + path);
  return size + mtimeMs + ctimeMs;
}

/** Readers see the old file or the new one, also after a power cut. */
export function replaceFile(path, data) {
  const temporary = `${path}.${builtin("node:crypto").randomUUID()}.tmp`;
  try {
    fs.writeFileSync(temporary, data, { flush: true });
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** The entry's bundle, unless there is none or something that it was built from has changed. */
export function currentBundleOf(entry) {
  let current;
  try {
    const manifest = JSON.parse(fs.readFileSync(ROOT + manifestOf(entry), "utf8"));
    let isTouched = false;
    // A bundle holds its dependencies, and an install has its own copies elsewhere, at other versions.
    for (const file of isInstalled ? manifest.files : [...manifest.files, ...manifest.dependencies]) {
      const stamp = stampAt(file.path);
      if (stamp === file.stamp) continue;
      // npm and git give new times to the same content.
      if (digestOf(fs.readFileSync(ROOT + file.path)) !== file.digest) return undefined;
      file.stamp = stamp;
      isTouched = true;
    }
    current = manifest.bundle;
    if (isTouched) replaceFile(ROOT + manifestOf(entry), JSON.stringify(manifest));
  } catch {
    // A file that is missing means the source. Stamps that cannot be saved only mean reading the files again.
  }
  return current;
}

/**
 * A run that saves the cache adds the functions that it called, and the last byte counts such runs. The first ones all
 * do. Other kinds of event come later, so a few more do, after pauses that double from a minute to a day.
 */
const isLearning = (runs, ageMs) => runs < 6 || (runs < 17 && ageMs > 60_000 * 2 ** (runs - 6));

/** Node's compile cache is written before a file runs, so it lacks every function's code. This one is written at exit. */
function compile(source, filename, folder) {
  const { Script } = builtin("node:vm");
  if (!folder) return new Script(source, { filename });

  // V8 checks only the source's length, and the name has its digest.
  const path = join(folder, `sluice-${basename(filename, ".js")}`);
  const savedAt = fs.statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  const saved = savedAt ? fs.readFileSync(path) : undefined;
  const script = new Script(source, { filename, cachedData: saved?.subarray(0, -1) });
  const runs = script.cachedDataRejected ? 0 : (saved?.at(-1) ?? 0);
  if (!isLearning(runs, Date.now() - savedAt)) return script;
  process.on("exit", () => {
    try {
      replaceFile(path, Buffer.concat([script.createCachedData(), Buffer.of(runs + 1)]));
    } catch {
      // The next run compiles again.
    }
  });
  return script;
}

/** A bundle is one function in ASCII, a form feed, and the long texts that the function reads when it needs them. */
function openBundle(filename) {
  const bytes = fs.readFileSync(filename);
  const end = bytes.indexOf("\f");
  const folder = !process.versions.bun && modules.getCompileCacheDir();
  const run = compile(bytes.toString("latin1", 0, end), filename, folder).runInThisContext();
  const require = (id) => (id.startsWith("node:") ? builtin : createRequire(filename))(id);
  return (bundled) => run(bundled, require, dirname(filename), bytes.subarray(end));
}

const opened = new Map();

/** Each call gives the exports with state of their own, as Pi's loader would. */
function runBundle(filename) {
  if (!opened.has(filename)) opened.set(filename, openBundle(filename));
  const bundled = { exports: {} };
  opened.get(filename)(bundled);
  return bundled.exports;
}

const imported = new Set();

/** Loads one of the package's entries, given as the path of its source from the package's root. */
export async function load(entry) {
  enableCompileCache?.();
  const bundle = !process.env.SLUICE_FROM_SOURCE && currentBundleOf(entry);
  if (bundle) return runBundle(ROOT + bundle);

  const { href } = new URL(`../${entry}`, import.meta.url);
  // Node strips no types under node_modules, and keeps a module for good, where Pi's `/reload` needs the upgraded one.
  const isNative = process.versions.bun || (process.features.typescript && !isInstalled && !imported.has(entry));
  imported.add(entry);
  if (isNative) return import(href);
  return createRequire(import.meta.url)("jiti")
    .createJiti(import.meta.url, { interopDefault: false, moduleCache: false })
    .import(href);
}
