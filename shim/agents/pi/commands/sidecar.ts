import type { Task } from "../../../features/sidecar/thread/protocol.ts";
import { lazily } from "../../../lib/lazily.ts";
import { purgeIfAsked } from "../../../pipeline/ending.ts";
import { sidecarTools } from "../../../pipeline/model-tools.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";

const SUBCOMMANDS = ["list", "stats", "settings", "purge"];

const loadCommands = lazily(() => import("../../../features/sidecar/commands.ts"));

/** The sidecar's commands and tools. The tools are there from the start, so that the tool list never changes. */
export function addSidecar(runtime: Runtime) {
  const { host, workspaceOf } = runtime;
  const { sidecar } = runtime.memory;
  const run = async (task: Task, session: Session) =>
    (await sidecar.run(task, await runtime.conversationOf(session))).text;

  host.onSessionStart(async (session) => {
    if (runtime.hasSidecar || !(await workspaceOf(session)).settings.values["sidecar.enabled"]) return;
    runtime.hasSidecar = true;
    for (const tool of sidecarTools({ mayBeGlobal: true })) runtime.addTool(tool);
  });

  host.onShutdown(async (session) => {
    await sidecar.stop();
    if (runtime.hasSidecar) await purgeIfAsked(await workspaceOf(session));
  });

  const command = async (args: string, session: Session) =>
    (await loadCommands()).runCommand(
      args,
      () => workspaceOf(session),
      (task) => run(task, session),
    );
  const description = "List, measure, configure or purge stored tool output";
  host.addCommand({ name: "sidecar", description, subcommands: SUBCOMMANDS, run: command });
  host.addCommand({
    name: "context-stats",
    description: "Show how much tool output was kept out of context",
    run: (_, session) => command("stats", session),
  });

  // For `/context`, which stands for two commands.
  return {
    subcommands: SUBCOMMANDS,
    /** Whether these are the words of `/sidecar`, and not a question that starts like them. */
    isCommand: (args: string) => /^(?:|stats|(?:list|settings|purge)(?:\s+\S+)?|purge\s+source\s+\S+)$/.test(args),
    command,
  };
}
