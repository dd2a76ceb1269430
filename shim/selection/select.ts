import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import type { Turn } from "../session/turn.ts";
import type { LoadedSettings } from "../settings/load.ts";
import { listingTagOf } from "./advertisement.ts";
import { pickSkills } from "./pick.ts";

export interface Offer {
  record: CatalogRecord;
  why: string;
}

/** Bringing back every skill that a long session was ever offered would undo its compaction. */
const MAX_RESTORED = 36;

/** The latest offers that the model no longer sees, because of compaction or because a new version has a new location. */
export function lostOffers(catalog: Catalog, turn: Turn): Offer[] {
  return [...turn.history.advertised.values()].slice(-MAX_RESTORED).flatMap(({ name, why }) => {
    const record = catalog.get(name);
    return record && isAdvertisable(record) && !turn.sees(listingTagOf(record)) ? { record, why } : [];
  });
}

/** What to advertise with this prompt: the lost offers, and its own picks that the model does not see. */
export function selectSkills(task: string, catalog: Catalog, settings: LoadedSettings, turn: Turn): Offer[] {
  const lost = lostOffers(catalog, turn);
  const isKnown = (record: CatalogRecord) =>
    turn.history.advertised.has(record.name) &&
    (lost.some((offer) => offer.record.name === record.name) || turn.sees(listingTagOf(record)));
  return [...lost, ...pickSkills(task, catalog, settings).filter(({ record }) => !isKnown(record))];
}
