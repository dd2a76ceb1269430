// The adapter for `sluice pick`: a conversation that has just begun, and a plan that is never committed.
import { historyOf } from "../conversation/marker.ts";
import { Notices } from "../conversation/notices.ts";
import { Memory } from "../pipeline/memory.ts";
import { plan } from "../pipeline/plan.ts";
import { PLAIN_AGENT, type Plan } from "../pipeline/types.ts";
import { currentWorkspace, lifetime } from "./context.ts";

export async function previewPrompt(text: string): Promise<Plan> {
  const workspace = await currentWorkspace();
  const notices = new Notices();
  // Opening the workspace has warned of these.
  notices.review(workspace);
  notices.take();
  const empty = {
    id: "",
    history: historyOf([]),
    views: new Map(),
    visible: () => [],
    sees: () => false,
    resultDetails: () => [],
  };
  return plan({ type: "prompt", text }, { ...empty, workspace, notices, memory: new Memory(lifetime) }, PLAIN_AGENT);
}
