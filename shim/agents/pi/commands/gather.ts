import * as z from "zod";
import { isOld } from "../../../catalog/source.ts";
import type { OutsideSource } from "../../../features/gather/sources.ts";
import { describeSources, outsideSources } from "../../../features/gather/sources.ts";
import { lazily } from "../../../lib/lazily.ts";
import { PRESET_IDS } from "../../../settings/gather-sources.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import type { SidecarAccess } from "./sidecar.ts";

const loadGathering = lazily(() => import("../../../features/gather/requests.ts"));

/** Joins gathering to the host. With no outside source installed there is no tool, and no prompt is looked at. */
export function wireGather({ host, workspaceOf, signal: lifetime }: Runtime, sidecar: SidecarAccess): void {
  /** By session, what a command found and the model has not been given. */
  const waiting = new Map<string, string[]>();
  let hasTool = false;
  /** The PATH is not searched again for every prompt. */
  let found: { settings: unknown; at: number; sources: OutsideSource[] } | undefined;

  async function settingOf(session: Session, stop?: AbortSignal) {
    const workspace = await workspaceOf(session);
    const signal = AbortSignal.any([lifetime, stop ?? []].flat());
    return { workspace, sessionId: session.id, storage: sidecar.storageFor(workspace, session), signal };
  }

  async function installedIn(session: Session) {
    const { settings, invocation } = await workspaceOf(session);
    if (found?.settings !== settings || isOld(found.at)) {
      found = { settings, at: Date.now(), sources: outsideSources(settings.values, invocation.env) };
    }
    const installed = found.sources.filter(({ isInstalled }) => isInstalled);
    if (installed.length === 0 || hasTool) return installed;
    hasTool = true;
    host.addTool({
      name: "context_gather",
      label: "Gather context",
      description: `Ask outside sources, in parallel: ${describeSources(installed)}, catalog, sidecar. briefing gives background on a topic.`,
      input: z.object({
        query: z.string(),
        sources: z.array(z.string()).optional(),
        refresh: z.boolean().optional(),
        briefing: z.boolean().optional(),
      }),
      run: async (request, current, stop) =>
        (await (await loadGathering()).gatherFor(request, await settingOf(current, stop))).forModel,
    });
    return installed;
  }

  host.onSessionStart(async (session) => void (await installedIn(session)));
  host.onPrompt({
    async addTo(prompt, session) {
      const installed = await installedIn(session);
      const byIntent =
        installed.length > 0
          ? await (await loadGathering()).forPrompt(prompt, installed, await settingOf(session))
          : "";
      const text = [...(waiting.get(session.id)?.splice(0) ?? []), byIntent].filter(Boolean).join("\n\n");
      return text ? { text } : undefined;
    },
  });

  async function command(args: string, session: Session, source?: string): Promise<string> {
    const { id } = session;
    const { runCommand } = await loadGathering();
    const { shown, forModel } = await session.whileBusy("Gathering", async (stop) => {
      const reply = await runCommand(args, await settingOf(session, stop), source);
      return stop.aborted ? { shown: "Stopped." } : reply;
    });
    if (forModel) waiting.set(id, [...(waiting.get(id) ?? []), forModel]);
    return forModel ? `${shown}\n\nThe model gets this with your next prompt.` : shown;
  }

  const subcommands = ["sources", "stats", "clear"];
  host.addCommand({ name: "gather", description: "Ask every context source at once", subcommands, run: command });
  for (const id of PRESET_IDS) {
    host.addCommand({
      name: id,
      description: `Ask ${id} for context`,
      subcommands: [],
      run: (args, session) => command(args, session, id),
    });
  }
  // OMP has a /context of its own.
  if (host.name !== "pi") return;
  host.addCommand({
    name: "context",
    description: "A /sidecar subcommand, or else a query for /gather",
    subcommands: sidecar.subcommands,
    run: (args, session) => (sidecar.isCommand(args) ? sidecar.command(args, session) : command(args, session)),
  });
}
