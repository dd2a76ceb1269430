// A skill's siblings are pulled with it, and go when no skill uses them.
import pMap from "p-map";
import type { Team } from "../../catalog/team/team.ts";
import type { Lock } from "./lockfile.ts";
import { LEAVE, type PullAction, type PullPlan, whyWithdrawn, write } from "./plan.ts";

const ASKED_AT_ONCE = 6;

/** Adds the siblings to a plan that has only what was asked for. */
export async function withSiblings(team: Team, lock: Lock, plan: PullPlan): Promise<PullPlan> {
  const actions = new Map<string, Promise<PullAction>>();
  const planned = new Map<string, PullAction>();
  async function ask(name: string): Promise<void> {
    actions.set(name, plan.actionFor(name));
    planned.set(name, await actions.get(name)!.catch(() => LEAVE));
  }
  await pMap(new Set(plan.names), ask, { concurrency: ASKED_AT_ONCE });
  const set = (name: string, action: PullAction) => actions.set(name, Promise.resolve(action));
  const isSibling = (name: string) => lock.skills.get(name)?.follows === "sibling";

  // Those that are written come first, so that a pull of one skill updates its siblings and no other's.
  const users = [...planned].filter(([name, { type }]) => type === "write" || (type === "leave" && !isSibling(name)));
  const kept = new Set(users.map(([name]) => name));
  for (const type of ["write", "leave"]) {
    const queue = users.filter(([, action]) => action.type === type);
    for (const [user, action] of queue) {
      const siblings = (action.type === "write" ? action.target : lock.skills.get(user))?.siblings ?? [];
      const missing: string[] = [];
      for (const name of siblings.filter((one) => !kept.has(one))) {
        const live = team.siblingOf(name, user);
        const isDropped = planned.get(name)?.type === "remove";
        if (action.type === "leave" && !isDropped) {
          queue.push([name, LEAVE]);
        } else if (live?.kind === "skill" && (!live.trial || live.trial.live)) {
          const next = await write(team, live, "sibling", isSibling(name) ? undefined : `${user} uses it.`);
          set(name, next);
          queue.push([name, next]);
        } else {
          const why = whyWithdrawn(team, { name }) ?? "The team has no such skill.";
          missing.push(`It uses ${name}, which cannot be pulled. ${why}`);
          continue;
        }
        kept.add(name);
      }
      if (action.type === "write" && missing.length > 0)
        set(user, { ...action, reason: [action.reason ?? [], missing].flat().join(" ") });
    }
  }
  for (const [name, locked] of lock.skills) {
    if (!isSibling(name) || kept.has(name) || planned.get(name)?.type !== "leave" || plan.named.has(name)) continue;
    const why =
      whyWithdrawn(team, locked) ?? (team.source.get(name) ? "No skill here uses it now." : "It has left the catalog.");
    set(name, { type: "remove", reason: why });
  }
  return { ...plan, names: [...actions.keys()], actionFor: (name) => actions.get(name) ?? plan.actionFor(name) };
}
