// Plays conversations to the selector in this process, which is quick enough to fit weights by.
import { selectWithoutModel } from "../../shared/selection/select.ts";
import { renderAdvertisement } from "../../shim/features/selection/advertisement.ts";
import { situationsOf } from "./cases.ts";

/** As long as a usual location in the cache. */
const locationOf = (name) => `/home/developer/.sluice/cache/snapshots/${name}-0123456789ab/SKILL.md`;

/** `ask` makes the selector's question from a situation, the pool and what the model has been told of. */
export function replay(conversation, pool, ask, isBrief = true) {
  const told = { inFull: new Set(), byName: new Set() };
  return situationsOf(conversation).map((situation) => {
    const { picks } = selectWithoutModel(ask(situation, pool, told));
    for (const { item, nameOnly } of picks) told[nameOnly ? "byName" : "inFull"].add(item.name);
    const listed = picks.map(({ item, nameOnly }) => ({
      item: { ...item, location: locationOf(item.name) },
      nameOnly,
      isBrief,
    }));
    return {
      full: picks.flatMap(({ item, nameOnly }) => (nameOnly ? [] : item.id)),
      named: picks.flatMap(({ item, nameOnly }) => (nameOnly ? item.id : [])),
      chars: picks.length > 0 ? renderAdvertisement(listed, "absolute").length : 0,
    };
  });
}
