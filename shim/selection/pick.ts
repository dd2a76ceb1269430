import { whyOf } from "../../shared/ranking/decide.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import type { LoadedSettings } from "../settings/load.ts";

export interface Pick {
  record: CatalogRecord;
  score: number;
  why: string;
}

function isSmallPool(catalog: Catalog, minPool: number): boolean {
  let count = 0;
  for (const _ of catalog.records(isAdvertisable)) if (++count >= minPool) return false;
  return count < minPool;
}

/** The skills that a task should be told about, best first. A small pool is cheaper to show whole than to miss from. */
export function pickSkills(task: string, catalog: Catalog, { values: settings, origins }: LoadedSettings): Pick[] {
  const minPool = settings["selection.minPool"] ?? 25;
  const isWhole = isSmallPool(catalog, minPool);
  const cut = isWhole
    ? { limit: origins["selection.maxSkills"] ? settings["selection.maxSkills"] : minPool, threshold: 0 }
    : { limit: settings["selection.maxSkills"], threshold: settings["selection.threshold"] };
  return catalog.rank(task, cut, isAdvertisable).map((match) => ({
    record: match.item,
    score: match.score,
    why: isWhole ? `${whyOf(match)}; with fewer than ${minPool} skills, all are advertised` : whyOf(match),
  }));
}
