import { isAdvertisable } from "../../../shared/records/kinds.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { activeViews, poolOf } from "../../catalog/views.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { listingTagOf } from "./advertisement.ts";
import { pickSkills } from "./pick.ts";
import type { Selector } from "./selector.ts";

export interface Offer {
  item: CatalogRecord;
  /** Absent for one that comes back. */
  score?: number;
  why: string;
}

/** Bringing back every skill that a long session was ever offered would undo its compaction. */
const MAX_RESTORED = 36;

/**
 * What has become of a branch's offers. `lost` are the latest that the model no longer sees, because of compaction or
 * because a new version has a new location. They come back without being scored. `known` names those and the rest.
 */
export function earlierOffers({ workspace, history, sees }: Conversation): { lost: Offer[]; known: Set<string> } {
  const lost: Offer[] = [];
  const known = new Set<string>();
  const choices = [...history.advertised.values()];
  for (const [at, { name, why }] of choices.entries()) {
    const item = workspace.catalog.get(name);
    if (!item || !isAdvertisable(item)) continue;
    const isSeen = sees(listingTagOf(item, pathModeOf(workspace)));
    const isRecent = at >= choices.length - MAX_RESTORED;
    if (!isSeen && isRecent) lost.push({ item, why });
    if (isSeen || isRecent) known.add(name);
  }
  return { lost, known };
}

/** The task's own picks, then the lost offers. `skipped` names what the model has in another way. */
export async function offersFor(
  task: string,
  conversation: Conversation,
  select: Selector,
  skipped: ReadonlySet<string>,
): Promise<{ offers: Offer[]; nextBest: Offer[] }> {
  const { workspace, notices } = conversation;
  const views = await activeViews(workspace.catalog, conversation.views);
  for (const { problem } of views) if (problem) notices.once(problem);
  const { lost, known } = earlierOffers(conversation);
  const { picks, nextBest } = await pickSkills(task, workspace, {
    select,
    known: known.union(skipped),
    pool: poolOf(workspace.catalog, views),
  });
  return { offers: [...picks, ...lost.filter(({ item }) => !skipped.has(item.name))], nextBest };
}
