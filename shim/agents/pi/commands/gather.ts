import * as z from "zod";
import { describeSources } from "../../../features/gather/sources.ts";
import { GATHER_TOOL, gatherContextOf, loadGathering } from "../../../pipeline/gathering.ts";
import { parametersOf } from "../../../pipeline/model-tools.ts";
import { PRESET_IDS } from "../../../settings/gather-sources.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { addSidecar } from "./sidecar.ts";

const GatherInput = z.object({
  query: z.string(),
  sources: z.array(z.string()).optional(),
  refresh: z.boolean().optional(),
  briefing: z.boolean().optional(),
});

/** Gathering's commands, and its tool once an outside source is installed. */
export function addGather(runtime: Runtime, sidecar: ReturnType<typeof addSidecar>): void {
  const { host, memory, workspaceOf } = runtime;
  /** By session, what a command found and the model has not been given. */
  const waiting = new Map<string, string[]>();
  let hasTool = false;

  async function contextOf(session: Session, stop?: AbortSignal) {
    const conversation = await runtime.conversationOf(session);
    return gatherContextOf(conversation, runtime.capabilitiesOf(session, conversation.workspace), stop);
  }

  async function addTool(session: Session): Promise<undefined> {
    const installed = memory.gatherSources.in(await workspaceOf(session));
    if (installed.length === 0 || hasTool) return;
    hasTool = true;
    host.addTool({
      name: GATHER_TOOL,
      label: "Gather context",
      description: `Ask outside sources, in parallel: ${describeSources(installed)}, catalog, sidecar. briefing gives background on a topic.`,
      parameters: parametersOf(GatherInput),
      run: async (args, current, stop) =>
        (await (await loadGathering()).gatherFor(GatherInput.parse(args), await contextOf(current, stop))).forModel,
    });
  }

  host.onSessionStart(addTool);
  host.onPrompt({
    prepare: (_, session) => addTool(session),
    async addTo(_, session) {
      const text = waiting.get(session.id)?.splice(0).join("\n\n");
      return text ? { text } : undefined;
    },
  });

  async function command(args: string, session: Session, source?: string): Promise<string> {
    const { id } = session;
    const { runCommand } = await loadGathering();
    const { shown, forModel } = await session.whileBusy("Gathering", async (stop) => {
      const reply = await runCommand(args, await contextOf(session, stop), source);
      return stop.aborted ? { shown: "Stopped." } : reply;
    });
    if (forModel) waiting.set(id, [...(waiting.get(id) ?? []), forModel]);
    return forModel ? `${shown}\n\nThe model gets this with your next prompt.` : shown;
  }

  const subcommands = ["sources", "stats", "clear"];
  host.addCommand({ name: "gather", description: "Ask every context source at once", subcommands, run: command });
  for (const id of PRESET_IDS)
    host.addCommand({
      name: id,
      description: `Ask ${id} for context`,
      run: (args, session) => command(args, session, id),
    });
  // OMP has a /context of its own.
  if (host.name !== "pi") return;
  host.addCommand({
    name: "context",
    description: "A /sidecar subcommand, or else a query for /gather",
    subcommands: sidecar.subcommands,
    run: (args, session) => (sidecar.isCommand(args) ? sidecar.command(args, session) : command(args, session)),
  });
}
