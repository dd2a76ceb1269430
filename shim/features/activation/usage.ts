// Which uses of team skills are counted.
import type { Catalog } from "../../catalog/catalog.ts";
import { toRecord } from "../../catalog/holding.ts";
import { snapshotIn } from "../../catalog/snapshot-cache.ts";
import type { CatalogRecord } from "../../catalog/source.ts";
import { choiceOf } from "../../conversation/conversation.ts";
import type { Choice, History } from "../../conversation/marker.ts";
import type { Activation } from "./activate.ts";

const ENTRY_IN_CACHE = /snapshots[\\/]+(([\p{L}\p{M}\p{N}-]+)-[0-9a-f]{12})[\\/]+(?:SKILL|ROUTER|PROMPT)\.md/giu;

/** Naming a skill again counts, though its text is not sent again. What a rule loads counts once. */
export function countPrompt(
  { team }: Catalog,
  { loaded, reused }: Pick<Activation, "loaded" | "reused">,
  offered: CatalogRecord[],
): void {
  const ofTeam = (records: CatalogRecord[]) => records.filter(({ source }) => source === team);
  const named = [...loaded, ...reused].filter(({ ruleIds }) => ruleIds.length === 0);
  const byRule = loaded.filter(({ ruleIds }) => ruleIds.length > 0);
  team?.usage?.count("named", ofTeam(named.map(({ record }) => record)));
  team?.usage?.count("loaded", ofTeam(byRule.map(({ record }) => record)));
  team?.usage?.count("offered", ofTeam(offered));
}

/** Counts and gives the team skills whose entry file a tool call opens, and that the conversation did not hold yet. */
export function countReads({ team }: Catalog, call: string, history: () => History): Choice[] {
  const folders = new Map(call.matchAll(ENTRY_IN_CACHE).map(([, folder = "", name = ""]) => [folder, name]));
  if (!team || folders.size === 0) return [];
  const { advertised, loaded, read } = history();
  const reads = [...folders].flatMap(([folder, name]) => {
    const isIt = (choice?: Choice) =>
      choice?.source === team.id && snapshotIn(choice.cached ?? "") === snapshotIn(folder);
    if ([loaded.get(name), ...read].some(isIt)) return [];
    const row = team.get(name);
    const choice = [advertised.get(name), row && choiceOf(toRecord({ source: team, row }), "")].find(isIt);
    return choice ? [{ ...choice, why: "read by the model" }] : [];
  });
  team.usage?.count("loaded", reads);
  return reads;
}
