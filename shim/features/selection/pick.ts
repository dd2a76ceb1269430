import type { Situation } from "../../../shared/evidence/evidence.ts";
import { isAdvertisable } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import { offerQuestion, type Told } from "../../../shared/selection/offers.ts";
import type { Filter } from "../../catalog/catalog.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { allowListOf, type Scope } from "../../settings/load.ts";
import { type Invocation, isInProject } from "../../settings/places.ts";
import type { Listed } from "./advertisement.ts";
import { type Selector, usesModel } from "./selector.ts";

export interface Offer extends Listed {
  /** Absent for one that comes back. */
  score?: number;
  why: string;
}

/** A list covers the skills of its own scope, and the team's, which are in neither. */
export const isInScope = ({ source, location }: CatalogRecord, scope: Scope, invocation: Invocation): boolean =>
  !source.isLocal || isInProject(invocation, location) === (scope === "project");

function alwaysAllowed({ catalog, settings, invocation }: Workspace): Map<string, Offer> {
  const picks = new Map<string, Offer>();
  for (const scope of ["global", "project"] as const) {
    for (const name of allowListOf(settings, "selection.alwaysAllowed", scope)) {
      const item = catalog.get(foldName(name));
      if (!item || !isAdvertisable(item) || !isInScope(item, scope, invocation)) continue;
      picks.set(item.name, { item, score: 1, why: `on the ${scope} always-allowed list` });
    }
  }
  return picks;
}

/** The skills that the model should be told about, best first. */
export async function pickSkills(
  situation: Situation,
  workspace: Workspace,
  { select, told, filter }: { select: Selector; told: Told; filter: Filter },
): Promise<{ picks: Offer[]; nextBest: Offer[] }> {
  const { values, origins } = workspace.settings;
  const allowed = alwaysAllowed(workspace);
  const question = offerQuestion(
    situation,
    workspace.catalog.pool(filter),
    { ...told, inFull: told.inFull.union(allowed) },
    {
      hasModel: usesModel(values),
      threshold: values["selection.threshold"],
      maxSkills: origins["selection.maxSkills"] ? values["selection.maxSkills"] : undefined,
      minPool: values["selection.minPool"],
    },
  );
  const { picks, nextBest, isWholePool } = await select(question);
  const offerOf = (pick: Offer): Offer => ({ ...pick, isBrief: !isWholePool });
  return {
    picks: [...allowed.values().filter(({ item }) => !told.inFull.has(item.name)), ...picks.map(offerOf)],
    nextBest: nextBest.map(offerOf),
  };
}
