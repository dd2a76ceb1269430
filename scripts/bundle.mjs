// Builds `dist/`, for bin/load.mjs. It is plain JavaScript, since `npm ci` runs it on whatever Node there is.
import fs from "node:fs";
import path from "node:path";
import { build, transform } from "esbuild";
import { currentBundleOf, digestOf, manifestOf, ROOT, replaceFile, stampAt } from "../bin/load.mjs";
import { withLazyConstants } from "./lazy-constants.mjs";

/** Each becomes one file with its lazy imports inside, so a rebuild takes nothing from a session that is running. */
export const ENTRIES = [
  "shim/agents/pi/extension.ts",
  "shim/agents/hook/idle.ts",
  "shim/agents/hook/main.ts",
  "shim/agents/opencode/plugin.ts",
  "shim/agents/hook/mcp.ts",
  "shim/cli/main.ts",
  "shim/features/sidecar/thread/serve.ts",
  "shared/library.ts",
];
/** What else decides a bundle's content. */
const RECIPE = ["package.json", "tsconfig.json", "bin/load.mjs", "scripts/bundle.mjs", "scripts/lazy-constants.mjs"];
/** sql.js finds its WASM beside itself. */
const EXTERNAL = ["sql.js"];

/** A script cannot `import()`, and a raw template cannot be escaped. */
const SYNTAX = { target: "node22", supported: { "dynamic-import": false, "template-literal": false } };

const at = (...names) => path.join(ROOT, ...names);

/** The stamp comes first, so that an edit during the build leaves the bundle stale. */
function read(file) {
  const stamp = stampAt(file);
  const bytes = fs.readFileSync(at(file));
  return { text: bytes.toString(), record: { path: file, stamp, digest: digestOf(bytes) } };
}

/** Hands esbuild our own files, and adds each to `records`. */
const sources = (entry, records) => ({
  name: "sources",
  setup({ onResolve, onLoad }) {
    // A file whose exports go unused is left out, with all that it imports.
    onResolve({ filter: /^\..*\.ts$/ }, (args) => ({
      path: path.join(args.resolveDir, args.path),
      sideEffects: false,
    }));
    onLoad({ filter: /./, namespace: "file" }, (args) => {
      const file = path.relative(ROOT, args.path).replaceAll(path.sep, "/");
      if (file.startsWith("node_modules/")) return undefined;
      const { text, record } = read(file);
      records.push(record);
      const route = path.posix.relative(path.posix.dirname(manifestOf(entry)), file);
      const url = `require("node:url").pathToFileURL(__dirname + ${JSON.stringify(`/${route}`)}).href`;
      return { contents: text.replaceAll("import.meta.url", url), loader: "default" };
    });
  },
});

/** modern-tar asks whether our bytes are a stream, and the mere name loads all of Node's web streams. */
const tarFromBytes = {
  name: "tar-from-bytes",
  setup: ({ onLoad }) =>
    onLoad({ filter: /modern-tar.dist.web.index\.js$/ }, ({ path }) => ({
      contents: fs
        .readFileSync(path, "utf8")
        .replace("(archive instanceof ReadableStream)", "(!(archive instanceof Uint8Array) && $&)"),
    })),
};

/** As CommonJS it stays inside one function. Otherwise every start would set up the hundreds that it has. */
const enclosedUnbash = {
  name: "enclosed-unbash",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^unbash$/ }, () => ({ path: at("node_modules/unbash/enclosed.cjs") }));
    onLoad({ filter: /enclosed\.cjs$/ }, async () => {
      const options = { absWorkingDir: ROOT, entryPoints: ["unbash"], bundle: true, format: "cjs", write: false };
      return { contents: (await build(options)).outputFiles[0].text };
    });
  },
};

/** The MCP SDK imports the same exports by a second name, through which esbuild would use zod before setting it up. */
const oneZod = {
  name: "one-zod",
  setup: ({ onResolve, resolve }) =>
    onResolve({ filter: /^zod\/v4$/ }, ({ kind, resolveDir }) => resolve("zod", { kind, resolveDir })),
};

/** esbuild escapes all but regular expressions. One wide character would double the memory that the whole text takes. */
const toAscii = (code) =>
  code.replace(/[^\0-\x7f]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

const noticeOf = (folder) =>
  fs
    .readdirSync(at(folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${folder}\n\n${fs.readFileSync(at(folder, name), "utf8")}\n`)
    .join("");

async function bundleEntry(entry) {
  const files = RECIPE.map((file) => read(file).record);
  const { outputFiles, metafile, warnings } = await build({
    absWorkingDir: ROOT,
    entryPoints: [at(entry)],
    bundle: true,
    platform: "node",
    format: "cjs",
    mainFields: ["module", "main"],
    ...SYNTAX,
    // The first use of `performance` loads all of perf_hooks.
    define: { "performance.now": "uptimeMs" },
    external: EXTERNAL,
    preserveSymlinks: true,
    legalComments: "none",
    plugins: [sources(entry, files), tarFromBytes, enclosedUnbash, oneZod],
    metafile: true,
    write: false,
  });
  if (warnings.length > 0) throw new Error(`${entry} would not run bundled as it does from source.`);

  let texts = "\f/*";
  const setAside = (text) => {
    const start = Buffer.byteLength(texts);
    texts += text;
    return `$texts.toString("utf8", ${start}, ${Buffer.byteLength(texts)})`;
  };
  const { code } = await transform(withLazyConstants(outputFiles[0].text, setAside), {
    ...SYNTAX,
    banner: `(function (module, require, __dirname, $texts) { "use strict"; const uptimeMs = () => process.uptime() * 1000;`,
    footer: "})",
    // With a format, the top-level names are shortened too.
    format: "cjs",
    minify: true,
    lineLimit: 200,
  });
  const text = `${toAscii(code)}${texts}*/`;
  const stem = manifestOf(entry).replace(/json$/, "");
  // What is compiled is kept by this name, in a session and on disk.
  const bundle = `${stem}${digestOf(text).slice(0, 12)}.js`;
  const folders = Object.keys(metafile.inputs).flatMap(
    (file) => /^(?:.*\/)?node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
  );
  const packages = [...new Set(folders)];
  const dependencies = packages.map((folder) => read(`${folder}/package.json`).record);
  fs.mkdirSync(path.dirname(at(bundle)), { recursive: true });
  replaceFile(at(bundle), text);
  replaceFile(at(`${stem}licenses.txt`), packages.map(noticeOf).join(""));
  replaceFile(at(manifestOf(entry)), JSON.stringify({ bundle, files: [...files, read(bundle).record], dependencies }));
}

/** Builds what is stale, and deletes what that replaces. */
export async function bundle() {
  await Promise.all(ENTRIES.filter((entry) => !currentBundleOf(entry)).map(bundleEntry));
  const current = ENTRIES.map((entry) => at(currentBundleOf(entry) ?? ""));
  for (const file of fs.readdirSync(at("dist"), { recursive: true }).map((name) => at("dist", name)))
    if (file.endsWith(".js") && !current.includes(file)) fs.rmSync(file, { force: true });
}
