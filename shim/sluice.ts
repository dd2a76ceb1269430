import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { load } from "../bin/load.mjs";

export default async function (api: ExtensionAPI): Promise<void> {
  const { sluice }: typeof import("./agents/pi/extension.ts") = await load("shim/agents/pi/extension.ts");
  // A host resolves its own modules only where this file names them.
  await sluice(api, () => import("@earendil-works/pi-tui"));
}
