import { type Pick, pickOf } from "../../../shared/deciding/verdict.ts";
import { isAdvertisable } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import type { Catalog, Filter } from "../../catalog/catalog.ts";
import type { CatalogRecord } from "../../catalog/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { allowListOf, type Scope } from "../../settings/load.ts";
import { type Invocation, isInProject } from "../../settings/places.ts";
import { type Decide, usesModel } from "./round.ts";

export type SkillPick = Pick<CatalogRecord>;

export interface SkillRound {
  picks: SkillPick[];
  /** Those that passed too, but not within the cap. */
  nextBest: SkillPick[];
  failure?: string;
}

const MIN_POOL = { withModel: 8, without: 25 };

function isSmallPool(catalog: Catalog, pool: Filter, minPool: number): boolean {
  let count = 0;
  for (const _ of catalog.records(pool)) if (++count >= minPool) return false;
  return count < minPool;
}

/** A list covers the skills of its own scope, and the team's, which are in neither. */
export const isInScope = ({ source, location }: CatalogRecord, scope: Scope, invocation: Invocation): boolean =>
  !source.isLocal || isInProject(invocation, location) === (scope === "project");

function alwaysAllowed({ catalog, settings, invocation }: Workspace): Map<string, SkillPick> {
  const picks = new Map<string, SkillPick>();
  for (const scope of ["global", "project"] as const) {
    for (const name of allowListOf(settings, "selection.alwaysAllowed", scope)) {
      const item = catalog.get(foldName(name));
      if (!item || !isAdvertisable(item) || !isInScope(item, scope, invocation)) continue;
      picks.set(item.name, { item, score: 1, why: `on the ${scope} always-allowed list` });
    }
  }
  return picks;
}

/** The skills that a task should be told about, best first, leaving out the names in `known`. */
export async function pickSkills(
  task: string,
  workspace: Workspace,
  { decide, known, pool }: { decide: Decide; known: Set<string>; pool: Filter },
): Promise<SkillRound> {
  const { catalog, settings } = workspace;
  const { values, origins } = settings;
  const pinned = alwaysAllowed(workspace);
  const pins = [...pinned.values()].filter(({ item }) => !known.has(item.name));
  const isNew = ({ name }: CatalogRecord) => !known.has(name) && !pinned.has(name);
  const rank = (limit: number) => catalog.rank(task, { limit, threshold: 0 }, pool);
  const capped = (picks: SkillPick[], cap: number) => ({
    picks: [...pins, ...picks.slice(0, cap)],
    nextBest: picks.slice(cap),
  });

  // A small pool is cheaper to show whole than to miss from.
  const minPool = values["selection.minPool"] ?? MIN_POOL[usesModel(values) ? "withModel" : "without"];
  if (isSmallPool(catalog, pool, minPool)) {
    const all = rank(minPool)
      .filter(({ item }) => isNew(item))
      .map(pickOf);
    const picks = all.map((pick) => ({
      ...pick,
      why: `${pick.why}; with fewer than ${minPool} skills, all are advertised`,
    }));
    return capped(picks, origins["selection.maxSkills"] ? values["selection.maxSkills"] : Infinity);
  }

  const cut = { threshold: values["selection.threshold"] };
  const { picks, isOpen, failure } = await decide({ task, rank, isNew, chosenBefore: known.size + pinned.size, cut });
  return { ...capped(picks, isOpen ? Infinity : values["selection.maxSkills"]), failure };
}
