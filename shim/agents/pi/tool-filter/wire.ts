import type { Workspace } from "../../../catalog/workspace.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { ToolFilter } from "./filter.ts";
import { indirectNotice, notEnabled, refusalOf } from "./gate.ts";

/** Joins tool filtering to the host's events. */
export function wireTools(runtime: Runtime): ToolFilter {
  const { host, workspaceOf } = runtime;
  const filter = new ToolFilter(runtime);

  async function ifFiltering(session: Session): Promise<Workspace | undefined> {
    const workspace = await workspaceOf(session);
    return workspace.settings.values["tools.enabled"] && filter.isInForce(session) ? workspace : undefined;
  }

  function notice(workspace: Workspace, session: Session) {
    const text = indirectNotice(filter.access(workspace, session));
    return text && !session.visibleTexts().some((seen) => seen.includes(text)) ? { text } : undefined;
  }

  const pickedEarly = new Set<string>();
  host.onPrompt({
    onNewRun: () => pickedEarly.clear(),
    async onQueued(prompt, session) {
      const workspace = await ifFiltering(session);
      if (!workspace) return;
      await filter.forPrompt(prompt, workspace, session);
      pickedEarly.add(prompt);
    },
    async addTo(prompt, session) {
      const workspace = await workspaceOf(session);
      if (workspace.settings.values["tools.enabled"]) {
        if (!pickedEarly.delete(prompt)) await filter.forPrompt(prompt, workspace, session);
        return notice(workspace, session);
      }
      await filter.release(workspace, session);
    },
    async addBetweenTurns(session) {
      const workspace = await ifFiltering(session);
      if (!workspace) return undefined;
      await filter.betweenTurns(workspace, session);
      return notice(workspace, session);
    },
  });
  host.onReply(() => filter.save());
  host.onRunEnd(async () => filter.save());

  host.explainUnknownTools(async (tool, session) => {
    if (filter.hasWithheld(tool, session)) return notEnabled(tool);
    // Pi would send the model to a script, where the call is refused.
    const workspace = await ifFiltering(session);
    return workspace && refusalOf({ tool }, filter.access(workspace, session));
  });
  host.beforeToolCall(async (tool, input, session) => {
    const workspace = await ifFiltering(session);
    if (!workspace) return undefined;
    const refusal = () => refusalOf(host.tools.targetOf(tool, input), filter.access(workspace, session));
    if (!refusal()) return undefined;
    await filter.scoreLateTools(workspace, session);
    const reason = refusal();
    if (reason) throw new Error(reason);
  });
  return filter;
}
