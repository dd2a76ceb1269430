import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { BIN, ROOT, writeTree } from "./files.ts";

export const EXTENSION = path.join(ROOT, "shim/sluice.ts");

// OMP has no offline switch: discovery stops only for providers it is told, by id, to disable.
const providerIds = new Map();
function ompProviders(bin) {
  if (!providerIds.has(bin)) {
    const catalog = createRequire(fs.realpathSync(bin))
      .resolve.paths("@oh-my-pi/pi-catalog")
      .map((dir) => path.join(dir, "@oh-my-pi/pi-catalog/src"))
      .find((dir) => fs.existsSync(dir));
    if (!catalog) throw new Error("No provider catalog beside omp");
    const read = (file) => JSON.parse(fs.readFileSync(path.join(catalog, file), "utf8"));
    providerIds.set(
      bin,
      Object.keys({ ...read("models.json"), ...read("compat/rules.json").providers, "llama.cpp": 0 }),
    );
  }
  return providerIds.get(bin);
}

/**
 * Writes the scratch root and returns what is needed to launch the host by hand (TUI, `install`).
 * `files` paths are relative to the root; `settings` and `model` override top-level keys.
 * Of the caller's environment only PATH is passed on, so no real credential reaches the host.
 */
export function prepareHost({
  host,
  url,
  root,
  extensions = [EXTENSION],
  files = {},
  settings = {},
  model = {},
  providers = {},
  env = {},
  args = [],
}) {
  const bin = path.join(BIN, host);
  const at = (name) => path.join(root, name);
  const models = {
    providers: {
      ...providers,
      mock: {
        baseUrl: `${url}/v1`,
        api: "openai-completions",
        apiKey: "mock-key",
        models: [
          {
            id: "mock-1",
            name: "Mock",
            reasoning: false,
            input: ["text"],
            contextWindow: 1e6,
            maxTokens: 4096,
            cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
            ...model,
          },
        ],
      },
    },
  };
  // keepRecentTokens: 1 lets a session of two short prompts be compacted. JSON is valid YAML.
  const config =
    host === "pi"
      ? {
          "agent/models.json": models,
          "agent/settings.json": {
            enableAnalytics: false,
            retry: { enabled: false },
            compaction: { keepRecentTokens: 1 },
            ...settings,
          },
        }
      : {
          "agent/models.yml": models,
          "agent/config.yml": {
            disabledProviders: ompProviders(bin),
            startup: { checkUpdate: false, setupWizard: false },
            marketplace: { autoUpdate: "off" },
            dev: { autoqa: false },
            power: { sleepPrevention: "off" }, // otherwise it talks to the system D-Bus
            retry: { enabled: false },
            compaction: { keepRecentTokens: 1, methodOrder: ["soft"] },
            ...settings,
          },
        };
  for (const dir of ["home", "project", "tmp"]) fs.mkdirSync(at(dir), { recursive: true });
  // Pi compiles itself and the extension into TMPDIR. Sharing that saves each session two seconds.
  for (const cache of ["jiti", "node-compile-cache"]) {
    const shared = path.join(ROOT, "node_modules/.cache/hosts", cache);
    fs.mkdirSync(shared, { recursive: true });
    if (!fs.existsSync(at(`tmp/${cache}`))) fs.symlinkSync(shared, at(`tmp/${cache}`));
  }
  writeTree(root, { ...config, ...files });
  return {
    root,
    bin,
    cwd: at("project"),
    args: [
      "--model",
      "mock/mock-1",
      ...(host === "omp" ? ["--no-lsp", "--no-title"] : []),
      ...extensions.flatMap((file) => ["-e", path.resolve(file)]),
      ...args,
    ],
    env: {
      PATH: [BIN, path.dirname(process.execPath), process.env.PATH].join(path.delimiter),
      HOME: at("home"),
      TMPDIR: at("tmp"),
      PI_CODING_AGENT_DIR: at("agent"),
      BUN_RUNTIME_TRANSPILER_CACHE_PATH: path.join(ROOT, "node_modules/.cache/hosts/bun"),
      PI_OFFLINE: "1",
      PI_SKIP_VERSION_CHECK: "1",
      OTEL_SDK_DISABLED: "true",
      DO_NOT_TRACK: "1",
      HTTP_PROXY: url,
      HTTPS_PROXY: url,
      NO_PROXY: "127.0.0.1,localhost",
      ...env,
    },
  };
}
