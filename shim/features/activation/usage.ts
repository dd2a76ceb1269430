// Which uses of team skills are counted.
import type { Catalog } from "../../catalog/catalog.ts";
import { toRecord } from "../../catalog/holding.ts";
import { cachePathsIn, snapshotIn } from "../../catalog/snapshot-cache.ts";
import type { CatalogRecord } from "../../catalog/source.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { type Choice, choiceOf } from "../../conversation/marker.ts";
import type { Activation } from "./activate.ts";

const ENTRY_IN_FOLDER = /^[\\/]+(?:SKILL|ROUTER|PROMPT)\.md/i;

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

/** The skills whose entry file a tool call opens, and that the conversation did not hold yet. */
export function readsIn(call: string, conversation: Conversation): Choice[] {
  if (!/(?:SKILL|ROUTER|PROMPT)\.md/i.test(call)) return [];
  const { catalog } = conversation.workspace;
  const { advertised, loaded, read } = conversation.history;
  const entries = cachePathsIn(call).filter(({ isTeam, rest }) => isTeam && ENTRY_IN_FOLDER.test(rest));
  const folders = new Map(entries.map(({ folder, name }) => [folder, name]));
  const { team } = catalog;
  const ofTeam = [...folders].flatMap(([folder, name]) => {
    const isIt = (choice?: Choice) =>
      choice?.source === "team" && snapshotIn(choice.cached ?? "") === snapshotIn(folder);
    if (!team || [loaded.get(name), ...read].some(isIt)) return [];
    const row = team.get(name);
    return [advertised.get(name), row && choiceOf(toRecord({ source: team, row }), "")].find(isIt) ?? [];
  });
  const others = [...advertised.values()].filter(({ name, source }) => {
    const isHeld = [loaded.get(name), ...read].some((one) => one?.name === name && one.source === source);
    const record = source === "team" || isHeld ? undefined : catalog.get(name);
    return record && call.includes(record.location);
  });
  return [...ofTeam, ...others].map((choice) => ({ ...choice, why: "read by the model" }));
}

export const countReads = ({ team }: Catalog, reads: Choice[]): void =>
  team?.usage?.count(
    "loaded",
    reads.filter(({ source }) => source === team.id),
  );
