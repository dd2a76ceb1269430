import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import path from "node:path";
import { bundle } from "../../scripts/bundle.mjs";
import { bundleWorker } from "../../shim/cli/serve/local-worker.ts";

/** Bundles the shim and the Worker once, as an install and a deploy would, and gives the run one scratch folder. */
export default async function setup({ provide }) {
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "sluice-test-")));
  provide("scratch", scratch);
  await bundle();
  provide("bundle", await bundleWorker(createRequire(import.meta.url)));
  return () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
}
