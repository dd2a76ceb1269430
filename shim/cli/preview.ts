// The adapter for `sluice pick`: a conversation in which nothing has been offered, and a plan that is never committed.
import type { Workspace } from "../catalog/workspace.ts";
import type { Recent } from "../conversation/conversation.ts";
import { historyOf } from "../conversation/marker.ts";
import { Notices } from "../conversation/notices.ts";
import { readProject } from "../features/selection/project.ts";
import { Memory } from "../pipeline/memory.ts";
import { plan } from "../pipeline/plan.ts";
import { PLAIN_AGENT, type Plan } from "../pipeline/types.ts";
import { lifetime } from "./context.ts";

/** `project` is the folder whose stack counts, in place of the working directory. */
export async function previewPrompt(
  workspace: Workspace,
  text: string,
  recent: Recent,
  project?: string,
): Promise<Plan> {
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
    recent: () => recent,
    resultDetails: () => [],
  };
  const memory = new Memory(lifetime);
  const { cwd } = workspace.invocation;
  memory.projects.remember(cwd, await readProject(project ?? cwd));
  return plan({ type: "prompt", text }, { ...empty, workspace, notices, memory }, PLAIN_AGENT);
}
