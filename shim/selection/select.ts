import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import type { Turn } from "../session/turn.ts";
import { listingTagOf } from "./advertisement.ts";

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
    const isSeen = turn.sees(listingTagOf(item));
    const isRecent = at >= choices.length - MAX_RESTORED;
    if (!isSeen && isRecent) lost.push({ item, why });
    if (isSeen || isRecent) known.add(name);
  }
  return { lost, known };
}
