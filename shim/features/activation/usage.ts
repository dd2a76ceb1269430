// Which uses of team skills are counted.
import { TEAM } from "../../../shared/activation/lookup.ts";
import type { CatalogRecord } from "../../catalog/record.ts";
import { cachePathsIn, snapshotIn } from "../../catalog/snapshot-cache.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { type Choice, choiceOf } from "../../conversation/marker.ts";
import type { Activation } from "./activate.ts";

type Uses = Pick<Activation, "loaded" | "reused"> & { read: Choice[] };

/** `rest` follows a cache folder in a text. The entry file is at its top, or where the skill's layout has it. */
function opensEntry(rest: string, cached = ""): boolean {
  const entry = cached.slice(cached.indexOf("/")).toLowerCase();
  return rest
    .slice(0, 2 * entry.length)
    .replace(/[\\/]+/g, "/")
    .toLowerCase()
    .startsWith(entry);
}

/** Naming a skill again counts, though its text is not sent again. What a rule loads counts once. */
export function countUses({ team }: Workspace, { loaded, reused, read }: Uses, offered: CatalogRecord[]): void {
  const usage = team?.usage;
  if (!usage) return;
  const ofTeam = (records: CatalogRecord[]) => records.filter(({ source }) => source.id === TEAM);
  const named = [...loaded, ...reused].filter(({ ruleIds }) => ruleIds.length === 0);
  const byRule = loaded.filter(({ ruleIds }) => ruleIds.length > 0);
  usage.count("named", ofTeam(named.map(({ record }) => record)));
  usage.count("loaded", ofTeam(byRule.map(({ record }) => record)));
  usage.count("offered", ofTeam(offered));
  usage.count(
    "loaded",
    read.filter(({ source }) => source === TEAM),
  );
}

/** The skills whose entry file a tool call opens, and that the conversation did not hold yet. */
export function readsIn(call: string, conversation: Conversation): Choice[] {
  if (!/(?:SKILL|ROUTER|PROMPT)\.md/i.test(call)) return [];
  const { catalog } = conversation.workspace;
  const { advertised, named, loaded, read } = conversation.history;
  const entries = cachePathsIn(call).flatMap(({ folder, name, isTeam, rest }) => {
    const isIt = (choice?: Choice) =>
      choice?.source === TEAM &&
      snapshotIn(choice.cached ?? "") === snapshotIn(folder) &&
      opensEntry(rest, choice.cached);
    if (!isTeam || [loaded.get(name), ...read].some(isIt)) return [];
    const live = catalog.get(name, TEAM);
    return [advertised.get(name), live && choiceOf(live, "")].find(isIt) ?? [];
  });
  const ofTeam = new Map(entries.map((choice) => [choice.cached, choice])).values();
  const others = [...new Map([...named, ...advertised]).values()].filter(({ name, source }) => {
    const isHeld = [loaded.get(name), ...read].some((one) => one?.name === name && one.source === source);
    const record = source === TEAM || isHeld ? undefined : catalog.get(name);
    return record && call.includes(record.location);
  });
  return [...ofTeam, ...others].map((choice) => ({ ...choice, why: "read by the model" }));
}
