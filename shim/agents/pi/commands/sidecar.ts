import type { Workspace } from "../../../catalog/workspace.ts";
import type { Storage } from "../../../features/gather/providers.ts";
import { refusalOf } from "../../../features/sidecar/marker-guard.ts";
import { type Operation, REQUESTS } from "../../../features/sidecar/requests.ts";
import { Sidecar, settingOf } from "../../../features/sidecar/sidecar.ts";
import type { Task } from "../../../features/sidecar/thread/protocol.ts";
import { lazily } from "../../../lib/lazily.ts";
import { storageOver } from "../../../pipeline/storage.ts";
import { changesIn } from "../host/file-changes.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";

/** Short, since every request carries them. */
const DESCRIPTIONS: Record<Operation, string> = {
  search:
    'Search stored tool output for words, "phrases" or word*. In all context_ tools, global reaches other conversations.',
  get: "Read a stored chunk, and up to 3 before and after it.",
  export: "Write stored output, or some chunks, to a new file.",
  list: "List stored outputs.",
  stats: "Show stored and returned bytes.",
  purge: "Delete stored outputs by age or source.",
};

const SUBCOMMANDS = ["list", "stats", "settings", "purge"];

const loadCommands = lazily(() => import("../../../features/sidecar/commands.ts"));
const loadStore = lazily(() => import("../../../features/sidecar/store/store.ts"));

/** What other features are handed. */
export interface SidecarAccess {
  subcommands: string[];
  /** Whether these are the words of `/sidecar`, and not a question that starts like them. */
  isCommand(args: string): boolean;
  command(args: string, session: Session): Promise<string>;
  storageFor(workspace: Workspace, session: Session): Storage | undefined;
}

/** Joins the sidecar to the host's events. Its tools are there from the start, so that the tool list never changes. */
export function wireSidecar({ host, workspaceOf }: Runtime): SidecarAccess {
  const sidecar = new Sidecar();
  const run = async (task: Task, session: Session, signal?: AbortSignal) =>
    (await sidecar.run(task, await workspaceOf(session), session, { signal })).text;
  let isOn = false;

  host.onSessionStart(async (session) => {
    if (isOn || !(await workspaceOf(session)).settings.values["sidecar.enabled"]) return;
    isOn = true;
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

  // These two hold whether or not capture is on.
  host.onToolResult((result, session) =>
    sidecar.replace(result, session, isOn && !host.tools.own.has(result.tool) ? workspaceOf(session) : undefined),
  );
  host.beforeToolCall(async (tool, input, { cwd }) => {
    const refusal = refusalOf(changesIn(tool, input, cwd));
    if (refusal) throw new Error(refusal);
    return undefined;
  });

  host.onShutdown(async (session) => {
    await sidecar.stop();
    const workspace = await workspaceOf(session);
    if (!isOn || !workspace.settings.values["sidecar.purgeOnShutdown"]) return;
    const { folder, policy } = settingOf(workspace, { project: "", session: "", receipts: [] });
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
    subcommands: [],
    run: (_, session) => command("stats", session),
  });

  return {
    subcommands: SUBCOMMANDS,
    isCommand: (args) => /^(?:|stats|(?:list|settings|purge)(?:\s+\S+)?|purge\s+source\s+\S+)$/.test(args),
    command,
    storageFor: (workspace, session) =>
      isOn ? storageOver((task, texts) => sidecar.run(task, workspace, session, { texts })) : undefined,
  };
}
