import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { finishesWithin } from "../../lib/waiting.ts";
import { adapt } from "./adapter.ts";
import { addCodebase } from "./commands/codebase.ts";
import { addDecisions } from "./commands/decisions.ts";
import { addGather } from "./commands/gather.ts";
import { addSidecar } from "./commands/sidecar.ts";
import { addSluice } from "./commands/sluice.ts";
import { Host } from "./host/host.ts";
import { Runtime } from "./runtime.ts";
import type { LoadToolkit } from "./screen/toolkit.ts";

/** How long the end of a session waits to hand in its usage counts. */
const LAST_COUNTS_MS = 500;

export async function sluice(api: ExtensionAPI, loadToolkit: LoadToolkit): Promise<void> {
  const host = new Host(api);
  const lifetime = new AbortController();
  const runtime = new Runtime(host, lifetime.signal, loadToolkit);
  host.onShutdown(async (session) => {
    try {
      const { team, usage } = (await runtime.workspaceOf(session)).catalog;
      if (usage && !team?.status().failure) await finishesWithin(usage.send(), LAST_COUNTS_MS);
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
