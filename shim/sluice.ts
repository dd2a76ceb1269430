import { createRequire } from "node:module";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

// An import would take the longer way, through the host's own loader.
const { load }: typeof import("../bin/load.mjs") = createRequire(import.meta.url)("../bin/load.mjs");

// A host calls the function below for each session, and runs this file again on `/reload`.
let extension: Promise<typeof import("./agents/pi/extension.ts")> | undefined;

export default async function (api: ExtensionAPI): Promise<void> {
  extension ??= load("shim/agents/pi/extension.ts");
  // A host resolves its own modules only where this file names them.
  await (await extension).sluice(api, () => import("@earendil-works/pi-tui"));
}
