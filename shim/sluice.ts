import { createRequire } from "node:module";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

// OMP analyses every module that an extension's entry names, dependencies included, which adds a second to its start.
// It does not follow a path held in a variable.
const EXTENSION = "./extension.ts";

const nodeStripsTypes =
  !process.versions.bun && process.features.typescript && !/[\\/]node_modules[\\/]/.test(import.meta.url);

export default async function (api: ExtensionAPI): Promise<void> {
  // Pi's loader takes over every `import()`, and is a third slower than Node's own.
  const { sluice }: typeof import("./extension.ts") = nodeStripsTypes
    ? createRequire(import.meta.url)(EXTENSION)
    : await import(EXTENSION);
  // OMP resolves a host module only where this file names it.
  await sluice(api, () => import("@earendil-works/pi-tui"));
}
