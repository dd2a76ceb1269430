import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { rename, tryOr } from "../../lib/files.ts";
import { PACKAGE_ROOT, readManifest } from "../../lib/package.ts";
import { runOrThrow } from "../../lib/process.ts";

const PACKAGES = ["wrangler", "miniflare"];
const INSTALL_MS = 30 * 60_000;

/** Neither tool has any business on the network when it only bundles and serves. */
export const NO_CALL_OUTS = {
  WRANGLER_SEND_METRICS: "false",
  WRANGLER_SEND_ERROR_REPORTS: "false",
  WRANGLER_HIDE_BANNER: "true",
  WRANGLER_NO_SKILLS_UPDATE_PROMPTS: "true",
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
};

function requireFrom(folder: string): NodeJS.Require | undefined {
  const require = createRequire(join(folder, "package.json"));
  const isPinned = (name: string) => require(`${name}/package.json`).version === readManifest().devDependencies[name];
  return tryOr(() => PACKAGES.every(isPinned), false) ? require : undefined;
}

async function install(folder: string, specs: string[]): Promise<void> {
  console.error(`Serving needs ${specs.join(" and ")}. Fetching them with npm into ${folder}, this once…`);
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const staging = mkdtempSync(`${folder}-`);
  try {
    await runOrThrow(["npm", "install", "--prefix", staging, "--no-audit", "--no-fund", ...specs], {
      timeoutMs: INSTALL_MS,
    });
    if (!existsSync(folder)) rename(staging, folder);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

/** Loads wrangler and miniflare: a checkout's own, else a pinned pair that only those who serve have to download. */
export async function findRuntime(home: string): Promise<NodeJS.Require> {
  const own = requireFrom(PACKAGE_ROOT);
  if (own) return own;
  const specs = PACKAGES.map((name) => `${name}@${readManifest().devDependencies[name]}`);
  const folder = join(home, "runtime", specs.join("+"));
  if (!existsSync(folder)) {
    await install(folder, specs).catch((error: unknown) => {
      throw new SluiceError(
        "storage",
        `npm could not fetch them. Check the network and try again.\n${messageOf(error)}`,
      );
    });
  }
  const fetched = requireFrom(folder);
  if (fetched) return fetched;
  throw new SluiceError("storage", `${folder} is damaged. Delete it and try again.`);
}
