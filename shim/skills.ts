import { homedir } from "node:os";
import { activate } from "./activation/activate.ts";
import type { Workspace } from "./catalog/workspace.ts";
import type { Addition } from "./host/host.ts";
import type { Session } from "./host/session.ts";
import { renderAdvertisement } from "./selection/advertisement.ts";
import type { Decisions } from "./selection/decisions.ts";
import { pickSkills } from "./selection/pick.ts";
import { skillSearchTool } from "./selection/search-tool.ts";
import { earlierOffers, type Offer } from "./selection/select.ts";
import { type Choice, MARKER_FORMAT, type Marker } from "./session/marker.ts";
import type { Services } from "./session/services.ts";
import { choiceOf, turnOf } from "./session/turn.ts";
import { inBackground } from "./waiting.ts";

const GUIDANCE = `Skills are written procedures for particular tasks. Those that may suit a request are listed after it in \
<sluice-skills>, and stay available. If one fits, read the file at its location before you start. If none fits and a \
skill would help, call skill_search. A <sluice-loaded> block holds in full what the user named with $name: follow it, \
and do not read it again. Paths in a skill are relative to the folder of its location.`;

/** Joins `$name` loading and automatic selection to the host's events. */
export function wireSkills({ host, notices, workspaceOf, signal }: Services, decisions: Decisions): void {
  let isInUse = false;
  let hasHostSkills = false;
  let nextBest: Offer[] = [];

  /** With no source and no skills there is no tool and no guidance. Once there are, both stay. */
  async function open(session: Session): Promise<Workspace> {
    const workspace = await workspaceOf(session);
    hasHostSkills ||= host.skillPaths().length > 0;
    if (!isInUse && (hasHostSkills || workspace.catalog.sources.some(({ id }) => id !== "host"))) {
      isInUse = true;
      host.addTool(skillSearchTool(async (current) => (await workspaceOf(current)).catalog));
    }
    return workspace;
  }

  function additionOf(blocks: string[], loaded: Choice[], offers: Offer[]): Addition | undefined {
    const records = offers.map(({ item }) => item);
    const texts = [...blocks, ...(offers.length > 0 ? [renderAdvertisement(records)] : [])];
    if (texts.length === 0) return undefined;
    inBackground(signal, () => Promise.allSettled(records.map((record) => record.source.isLocal || record.open())));
    const advertised = offers.map(({ item, why }) => choiceOf(item, why));
    return { text: texts.join("\n\n"), marker: { format: MARKER_FORMAT, loaded, advertised } satisfies Marker };
  }

  async function addTo(prompt: string, session: Session): Promise<Addition | undefined> {
    const workspace = await open(session);
    const { catalog, settings } = workspace;
    nextBest = [];
    await catalog.prepare();

    const turn = turnOf(session, (message) => notices.once(session, message));
    if (turn.history.unreadable > 0)
      turn.warn("A newer Sluice made choices in this conversation. Upgrade to keep them.");
    const { blocks, loaded, failures, covered, prose } = await activate(prompt, catalog, turn);
    for (const failure of failures) session.tell(`Sluice: ${failure}`, "warning");
    notices.review(session, workspace);
    // A subagent is given its task whole, and no skills.
    const selects = settings.values["selection.enabled"] && host.canReadFiles() && !host.subagents.isChild;
    if (!selects) return additionOf(blocks, loaded, []);

    const { lost, known } = earlierOffers(catalog, turn);
    const decide = decisions.about("skills", workspace, session);
    const round = await pickSkills(prose, workspace, decide, new Set([...known, ...covered]));
    nextBest = round.nextBest;
    return additionOf(blocks, loaded, [...lost.filter(({ item }) => !covered.has(item.name)), ...round.picks]);
  }

  host.onSessionStart(async (session) => {
    const { catalog } = await open(session);
    inBackground(signal, () => catalog.prepare());
  });

  host.onPrompt({
    addTo,
    async addBetweenTurns(session) {
      const { values } = (await workspaceOf(session)).settings;
      if (values["selection.cadence"] !== "tool-round") return undefined;
      return additionOf([], [], nextBest.splice(0, values["selection.maxSkills"]));
    },
    async restore(prompts, session) {
      const { catalog } = await open(session);
      const turn = turnOf(session, (message) => notices.once(session, message));
      const { blocks, covered } = await activate(prompts.join("\n\n"), catalog, turn);
      const lost = earlierOffers(catalog, turn).lost.filter(({ item }) => !covered.has(item.name));
      return additionOf(
        blocks.filter((block) => !turn.sees(block)),
        [],
        lost,
      )?.text;
    },
    async systemPrompt(session) {
      const { values } = (await open(session)).settings;
      return isInUse
        ? { guidance: GUIDANCE, dropsHostSkills: hasHostSkills && values["selection.enabled"] }
        : undefined;
    },
  });

  // A check in the background ends after its prompt has gone, so its outcome is told when the run ends.
  host.onRunEnd(async (session) => notices.review(session, await workspaceOf(session)));

  // An advertised snapshot may still be on its way, so a tool call that touches one waits for it.
  host.beforeToolCall(async (_, { path, command }, session) => {
    const { team } = (await workspaceOf(session)).catalog;
    const text = `${path} ${command}`.replaceAll("~/", () => `${homedir()}/`);
    await team?.ensureMentioned(text);
  });
}
