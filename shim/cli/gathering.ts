import { existsSync } from "node:fs";
import type { Workspace } from "../catalog/workspace.ts";
import type { GatherCache } from "../features/gather/cache.ts";
import { type GatherRequest, gather } from "../features/gather/gather.ts";
import { providersOf } from "../features/gather/providers.ts";
import { wholeReply } from "../features/gather/reply.ts";
import { taskOptionsOf } from "../features/sidecar/sidecar.ts";
import { SidecarThread } from "../features/sidecar/thread/client.ts";
import { storageOver } from "../pipeline/storage.ts";

/** A gather outside any conversation, for which the sidecar is all that this project has stored. */
export async function gatherOutside(
  request: GatherRequest,
  workspace: Workspace,
  cache: GatherCache,
  signal: AbortSignal,
) {
  const { cwd } = workspace.invocation;
  const taskOptions = taskOptionsOf(workspace, { project: cwd, session: "", receipts: [] });
  let thread: SidecarThread | undefined;
  const storage = storageOver(async (task) => {
    if (!existsSync(taskOptions.folder)) return { text: "" };
    thread ??= new SidecarThread();
    return thread.run(task, taskOptions);
  });
  try {
    const gathered = await gather(request, providersOf(workspace, cache, storage), signal);
    return {
      ...wholeReply(gathered),
      hasFailed: gathered.replies.every(({ problem, results }) => problem && results.length === 0),
    };
  } finally {
    await thread?.stop();
  }
}
