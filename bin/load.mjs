// The one place that decides between `dist/` and the source.

// Importing a built-in module would load all of its lazy parts.
const { createRequire, enableCompileCache } = process.getBuiltinModule("node:module");
enableCompileCache?.();

const require = createRequire(import.meta.url);
const { ROOT, currentBundleOf, isInstalled } = require("./manifest.cjs");
const { runBundle } = require("./run-bundle.cjs");

const imported = new Set();

/** Loads one of the package's entries, given as the path of its source from the package's root. */
export async function load(entry) {
  const bundle = !process.env.SLUICE_FROM_SOURCE && currentBundleOf(entry);
  if (bundle) return runBundle(ROOT + bundle);

  const { href } = new URL(`../${entry}`, import.meta.url);
  // Node strips no types under node_modules, and keeps a module for good, where Pi's `/reload` needs the upgraded one.
  const isNative = process.versions.bun || (process.features.typescript && !isInstalled && !imported.has(entry));
  imported.add(entry);
  if (isNative) return import(href);
  return require("jiti")
    .createJiti(import.meta.url, { interopDefault: false, moduleCache: false })
    .import(href);
}
