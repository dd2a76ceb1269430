import { createRequire } from "node:module";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

// OMP analyses every module that an extension's entry names, dependencies included, which adds a second to its start.
// It does not follow a path held in a variable.
const EXTENSION = "./agents/pi/extension.ts";
const LOADED = Symbol.for("sluice.loaded");

const nodeStripsTypes =
  !process.versions.bun && process.features.typescript && !/[\\/]node_modules[\\/]/.test(import.meta.url);

// Node keeps a module for good, so after `/reload`, which runs this file again, only Pi's loader gives upgraded code.
const isFirstLoad = !Reflect.has(globalThis, LOADED);
Reflect.set(globalThis, LOADED, true);

export default async function (api: ExtensionAPI): Promise<void> {
  // Pi's loader takes over every `import()`, and is a third slower than Node's own.
  const { sluice }: typeof import("./agents/pi/extension.ts") =
    nodeStripsTypes && isFirstLoad ? createRequire(import.meta.url)(EXTENSION) : await import(EXTENSION);
  // OMP resolves a host module only where this file names it.
  await sluice(api, () => import("@earendil-works/pi-tui"));
}
