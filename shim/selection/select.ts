import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import type { Turn } from "../session/turn.ts";
import type { Settings } from "../settings/schema.ts";
import { listingTagOf } from "./advertisement.ts";
import { pickSkills } from "./pick.ts";

export interface Offer {
  record: CatalogRecord;
  why: string;
}

/**
 * What to advertise with this prompt: its picks that are new to the branch, and the earlier ones that the model
 * no longer sees, because of compaction or because a new version has a new location.
 */
export function selectSkills(task: string, catalog: Catalog, settings: Settings, turn: Turn): Offer[] {
  const { advertised } = turn.history;
  const fresh = pickSkills(task, catalog, settings).filter(({ record }) => !advertised.has(record.name));
  const lost = [...advertised.values()].flatMap(({ name, why }) => {
    const record = catalog.get(name);
    return record && isAdvertisable(record) && !turn.sees(listingTagOf(record)) ? { record, why } : [];
  });
  return [...fresh, ...lost];
}
