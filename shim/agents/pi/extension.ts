import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { handInCounts } from "../../pipeline/ending.ts";
import { adapt } from "./adapter.ts";
import { addCodebase } from "./commands/codebase.ts";
import { addDecisions } from "./commands/decisions.ts";
import { addGather } from "./commands/gather.ts";
import { addSidecar } from "./commands/sidecar.ts";
import { addSluice } from "./commands/sluice.ts";
import { Host } from "./host/host.ts";
import { Runtime } from "./runtime.ts";
import type { LoadToolkit } from "./screen/toolkit.ts";

export async function sluice(api: ExtensionAPI, loadToolkit: LoadToolkit): Promise<void> {
  const host = new Host(api);
  const lifetime = new AbortController();
  const runtime = new Runtime(host, lifetime.signal, loadToolkit);
  host.onShutdown(async (session) => {
    try {
      await handInCounts(await runtime.workspaceOf(session));
    } finally {
      lifetime.abort();
    }
  });

  adapt(runtime);
  addDecisions(runtime);
  addGather(runtime, addSidecar(runtime));
  addCodebase(runtime);
  addSluice(runtime);
  await host.transcript.install(loadToolkit);
}
