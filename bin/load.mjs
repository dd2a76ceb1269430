// The one place that decides between `dist/` and the source.
import module from "node:module";

module.enableCompileCache?.();

// Importing a built-in module loads all of its lazy parts, and `require` does not.
const require = module.createRequire(import.meta.url);
const fs = require("node:fs");
const ROOT = require("node:url").fileURLToPath(new URL("..", import.meta.url));
const isInstalled = import.meta.url.includes("/node_modules/");

/** The file that names an entry's bundle, and has the stamp and digest of all that it was built from. */
export const manifestOf = (entry) => `dist/${entry.replace(/ts$/, "json")}`;
export const digestOf = (bytes) => require("node:crypto").createHash("sha256").update(bytes).digest("base64url");

export function stampAt(path) {
  const { size, mtimeMs, ctimeMs } = fs.statSync(ROOT + path);
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

export function replaceFile(path, text) {
  const temporary = `${ROOT}dist/.${require("node:crypto").randomUUID()}`;
  try {
    fs.writeFileSync(temporary, text);
    fs.renameSync(temporary, ROOT + path);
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
    if (isTouched) replaceFile(manifestOf(entry), JSON.stringify(manifest));
  } catch {
    // A file that is missing means the source. Stamps that cannot be saved only mean reading the files again.
  }
  return current;
}

const imported = new Set();

/** Loads one of the package's entries, given as the path of its source from the package's root. */
export async function load(entry) {
  const bundle = !process.env.SLUICE_FROM_SOURCE && currentBundleOf(entry);
  if (bundle) return require(ROOT + bundle);

  const { href } = new URL(`../${entry}`, import.meta.url);
  // Node strips no types under node_modules, and keeps a module for good, where Pi's `/reload` needs the upgraded one.
  const isNative = process.versions.bun || (process.features.typescript && !isInstalled && !imported.has(entry));
  imported.add(entry);
  if (isNative) return import(href);
  return require("jiti")
    .createJiti(import.meta.url, { interopDefault: false, moduleCache: false })
    .import(href);
}
