import { isAdvertisable } from "../../../shared/records/kinds.ts";
import type { Session } from "../../agents/pi/host/session.ts";
import type { Runtime } from "../../agents/pi/runtime.ts";
import { viewChoicesOf } from "../../agents/pi/view-choice.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import type { CatalogRecord } from "../../catalog/source.ts";
import { activeViews, poolOf } from "../../catalog/views.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Turn } from "../../conversation/conversation.ts";
import type { Settings } from "../../settings/schema.ts";
import { listingTagOf } from "./advertisement.ts";
import type { Decisions } from "./decisions.ts";
import { pickSkills } from "./pick.ts";

export interface Offer {
  item: CatalogRecord;
  why: string;
}

/** Bringing back every skill that a long session was ever offered would undo its compaction. */
const MAX_RESTORED = 36;

/**
 * What has become of a branch's offers. `lost` are the latest that the model no longer sees, because of compaction or
 * because a new version has a new location. They come back without being scored. `known` names those and the rest.
 */
export function earlierOffers(catalog: Catalog, turn: Turn): { lost: Offer[]; known: Set<string> } {
  const lost: Offer[] = [];
  const known = new Set<string>();
  const choices = [...turn.history.advertised.values()];
  for (const [at, { name, why }] of choices.entries()) {
    const item = catalog.get(name);
    if (!item || !isAdvertisable(item)) continue;
    const isSeen = turn.sees(listingTagOf(item, turn.pathMode));
    const isRecent = at >= choices.length - MAX_RESTORED;
    if (!isSeen && isRecent) lost.push({ item, why });
    if (isSeen || isRecent) known.add(name);
  }
  return { lost, known };
}

/** Chooses what a session is told of, prompt by prompt. */
export class SkillSelection {
  readonly #runtime: Runtime;
  readonly #decisions: Decisions;
  #nextBest: Offer[] = [];

  constructor(services: Runtime, decisions: Decisions) {
    this.#runtime = services;
    this.#decisions = decisions;
  }

  /** The lost offers, and the task's own picks. `covered` names what the model has in full. */
  async forPrompt(
    task: string,
    workspace: Workspace,
    session: Session,
    turn: Turn,
    covered: Set<string>,
  ): Promise<Offer[]> {
    const { host, notices } = this.#runtime;
    const { catalog, settings } = workspace;
    this.#nextBest = [];
    // A subagent is given its task whole, and no skills.
    if (!settings.values["selection.enabled"] || !host.canReadFiles() || host.subagents.isChild) return [];

    const views = await activeViews(catalog, viewChoicesOf(session));
    for (const { problem } of views) if (problem) notices.once(session, problem);
    const { lost, known } = earlierOffers(catalog, turn);
    const decide = this.#decisions.about("skills", workspace, session);
    const round = await pickSkills(task, workspace, { decide, known: known.union(covered), pool: poolOf(views) });
    this.#nextBest = round.nextBest;
    return [...lost.filter(({ item }) => !covered.has(item.name)), ...round.picks];
  }

  betweenTurns(settings: Settings): Offer[] {
    return settings["selection.cadence"] === "tool-round"
      ? this.#nextBest.splice(0, settings["selection.maxSkills"])
      : [];
  }
}
