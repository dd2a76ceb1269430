// A manifest names an entry's bundle, and has the stamp and digest of each file that it was built from.
// Paths are from the package's root.
const fs = require("node:fs");
const { dirname, sep } = require("node:path");

const ROOT = dirname(__dirname) + sep;
const isInstalled = ROOT.includes(`${sep}node_modules${sep}`);

const manifestOf = (entry) => `dist/${entry.replace(/ts$/, "json")}`;
const digestOf = (bytes) => require("node:crypto").createHash("sha256").update(bytes).digest("base64url");

function stampAt(path) {
  const { size, mtimeMs, ctimeMs } = fs.statSync(ROOT + path);
  return `${size} ${mtimeMs} ${ctimeMs}`;
}

/** Readers see the old file or the new one, also after a power cut. */
function replaceFile(path, data) {
  const temporary = `${path}.${require("node:crypto").randomUUID()}.tmp`;
  try {
    fs.writeFileSync(temporary, data, { flush: true });
    fs.renameSync(temporary, path);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/** The entry's bundle, unless there is none or something that it was built from has changed. */
function currentBundleOf(entry) {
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

module.exports = { ROOT, isInstalled, manifestOf, digestOf, stampAt, replaceFile, currentBundleOf };
