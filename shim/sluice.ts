import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

// OMP analyses every module that an extension's entry names, dependencies included, which adds a second to its start.
// It does not follow a path held in a variable.
const EXTENSION = "./extension.ts";

export default async function (api: ExtensionAPI): Promise<void> {
  const { sluice }: typeof import("./extension.ts") = await import(EXTENSION);
  // OMP resolves a host module only where this file names it.
  await sluice(api, () => import("@earendil-works/pi-tui"));
}
