import { isAdvertisable } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import { offerQuestion } from "../../../shared/selection/offers.ts";
import type { Picked } from "../../../shared/selection/picks.ts";
import type { Filter } from "../../catalog/catalog.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { allowListOf, type Scope } from "../../settings/load.ts";
import { type Invocation, isInProject } from "../../settings/places.ts";
import { type Selector, usesModel } from "./selector.ts";

type SkillPick = Picked<CatalogRecord>;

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
  { select, known, pool }: { select: Selector; known: Set<string>; pool: Filter },
): Promise<{ picks: SkillPick[]; nextBest: SkillPick[] }> {
  const { values, origins } = workspace.settings;
  const allowed = alwaysAllowed(workspace);
  const { picks, nextBest } = await select(
    offerQuestion(task, (limit) => workspace.catalog.rank(task, limit, pool), known.union(allowed), {
      hasModel: usesModel(values),
      threshold: values["selection.threshold"],
      maxSkills: origins["selection.maxSkills"] ? values["selection.maxSkills"] : undefined,
      minPool: values["selection.minPool"],
    }),
  );
  return { picks: [...allowed.values().filter(({ item }) => !known.has(item.name)), ...picks], nextBest };
}
