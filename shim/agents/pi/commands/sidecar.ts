import { type Operation, REQUESTS } from "../../../features/sidecar/requests.ts";
import { taskOptionsOf } from "../../../features/sidecar/sidecar.ts";
import type { Task } from "../../../features/sidecar/thread/protocol.ts";
import { lazily } from "../../../lib/lazily.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";

/** Short, since every request carries them. */
const DESCRIPTIONS: Record<Operation, string> = {
  search:
    'Search stored tool output for words, "phrases" or word*. In all context_ tools, global reaches other conversations.',
  get: "Read a stored chunk, and up to 3 before and after it.",
  export: "Write stored output, or some chunks, to a new file.",
  list: "List stored outputs.",
  stats: "Show stored and saved bytes.",
  purge: "Delete stored outputs by age or source.",
};

const SUBCOMMANDS = ["list", "stats", "settings", "purge"];

const loadCommands = lazily(() => import("../../../features/sidecar/commands.ts"));
const loadStore = lazily(() => import("../../../features/sidecar/store/store.ts"));

/** The sidecar's commands and tools. The tools are there from the start, so that the tool list never changes. */
export function addSidecar(runtime: Runtime) {
  const { host, workspaceOf } = runtime;
  const { sidecar } = runtime.memory;
  const run = async (task: Task, session: Session, signal?: AbortSignal) =>
    (await sidecar.run(task, await runtime.conversationOf(session), { signal })).text;

  host.onSessionStart(async (session) => {
    if (runtime.hasSidecar || !(await workspaceOf(session)).settings.values["sidecar.enabled"]) return;
    runtime.hasSidecar = true;
    for (const [name, description] of Object.entries(DESCRIPTIONS) as [Operation, string][]) {
      host.addTool<unknown>({
        name: `context_${name}`,
        label: `Sidecar ${name}`,
        description,
        input: REQUESTS[name],
        run: (request, current, signal) => run({ name, request } as Task, current, signal),
      });
    }
  });

  host.onShutdown(async (session) => {
    await sidecar.stop();
    const workspace = await workspaceOf(session);
    if (!runtime.hasSidecar || !workspace.settings.values["sidecar.purgeOnShutdown"]) return;
    const { folder, policy } = taskOptionsOf(workspace, { project: "", session: "", receipts: [] });
    // Not in the thread, which would take a good part of the 2 s that OMP allows just to start.
    new (await loadStore()).Store(folder).enforce(policy);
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
