import { dirname, join } from "node:path";
import { SIGN_IN_VARIABLES } from "../../../shared/api/sign-in.ts";
import { MODEL_VARIABLES } from "../../../shared/deciding/backends.ts";
import { readText } from "../../lib/files.ts";
import { withScratch } from "../../lib/folders.ts";
import { PACKAGE_ROOT } from "../../lib/package.ts";
import { runOrThrow } from "../../lib/process.ts";
import { NO_CALL_OUTS } from "./runtime.ts";

const CONFIG = join(PACKAGE_ROOT, "wrangler.toml");
const BUNDLE_MS = 10 * 60_000;

/** The Worker exactly as a deploy would upload it, and its bindings. */
export function bundleWorker(require: NodeJS.Require) {
  Object.assign(process.env, NO_CALL_OUTS, { WRANGLER_WRITE_LOGS: "false" });
  return withScratch("bundle", async (folder) => {
    const cli = join(dirname(require.resolve("wrangler/package.json")), "bin", "wrangler.js");
    const args = [cli, "deploy", "--dry-run", "--config", CONFIG, "--outdir", folder];
    const bundling = runOrThrow([process.execPath, ...args], { cwd: PACKAGE_ROOT, timeoutMs: BUNDLE_MS });
    const wrangler: typeof import("wrangler") = require("wrangler");
    const { workerOptions } = wrangler.unstable_getMiniflareWorkerOptions(CONFIG);
    await bundling;
    // Rules say how to find modules on disk, and the bundle has only the one.
    const { modulesRules: _, ...options } = workerOptions;
    return { script: readText(join(folder, "index.js")), options };
  });
}

/** Runs the Worker on workerd, on loopback only. Port 0 takes any free one. */
export async function startWorker(
  require: NodeJS.Require,
  { script, options }: Awaited<ReturnType<typeof bundleWorker>>,
  { port, data, adminToken, env = {} }: { port: number; data: string; adminToken: string; env?: NodeJS.ProcessEnv },
) {
  const { Miniflare, convertV4MiniflareOptions }: typeof import("miniflare") = require("miniflare");
  const names = ["SLUICE_SECOND_PERSON", ...SIGN_IN_VARIABLES, ...(env.SLUICE_DECISION_MODEL ? MODEL_VARIABLES : [])];
  const variables = names.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  const bindings = { ...Object.fromEntries(variables), SLUICE_ADMIN_TOKEN: adminToken };
  const worker = { ...options, name: "sluice", modules: true, script, bindings };
  const shared = { host: "127.0.0.1", port, cf: false, resourcePersistencePath: data };
  const miniflare = new Miniflare(convertV4MiniflareOptions({ ...shared, workers: [worker] }));
  try {
    return { url: (await miniflare.ready).origin, stop: () => miniflare.dispose() };
  } catch (error) {
    await miniflare.dispose().catch(() => {});
    throw error;
  }
}
