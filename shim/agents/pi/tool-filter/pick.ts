import { rank, shelfOf } from "../../../../shared/ranking/rank.ts";
import { cutAt } from "../../../../shared/selection/judge.ts";
import type { Selector } from "../../../features/selection/selector.ts";
import type { Settings } from "../../../settings/schema.ts";
import type { Unit } from "./access.ts";

export interface Grant {
  name: string;
  why: string;
}

export interface ToolRound {
  grants: Grant[];
  /** Those that passed too, but not within the cap. */
  nextBest?: Grant[];
  hasFailed?: boolean;
}

/** A missing tool stops a task where a missing skill does not, so relevance may fall further. */
const FALL_OFF = 0.25;

/** One server's tools all have its name, and may be the whole pool. */
const unseenBeside = ({ length }: Unit[]): number => 2 * length + 32;

export const grantAll = (units: { name: string }[], why: string): Grant[] => units.map(({ name }) => ({ name, why }));

/** What the user asks for by its exact name needs no score. */
export function namedIn(prompt: string, units: Unit[]): Unit[] {
  const words = new Set(prompt.match(/[\w-]+/g));
  return units.filter(({ tools }) => tools.some(({ name, group }) => words.has(name) || words.has(group)));
}

/** Picks among `candidates`, the units that are not enabled yet. */
export async function pickTools(
  task: string,
  units: Unit[],
  candidates: Unit[],
  settings: Settings,
  select: Selector,
): Promise<ToolRound> {
  if (candidates.length === 0) return { grants: [] };
  const least = settings["tools.minCandidates"];
  if (units.length < least) return { grants: grantAll(candidates, `with fewer than ${least}, all are enabled`) };

  const selection = await select({
    task,
    rank: (limit) => rank([shelfOf(units)], task, limit, unseenBeside(units)),
    known: { size: units.length - candidates.length, has: (unit) => !candidates.includes(unit) },
    limit: settings["tools.maxAdded"],
    judge: cutAt({ threshold: settings["tools.threshold"], fallOff: FALL_OFF }),
  });
  const { picks, nextBest, declined = [], isOpen, failure } = selection;
  const undecided = candidates.filter((unit) => !declined.includes(unit));
  if (isOpen) return { grants: grantAll(undecided, "the model failed, and failMode is open") };
  const grantsOf = (some: typeof picks) => some.map(({ item, why }) => ({ name: item.name, why }));
  return { grants: grantsOf(picks), nextBest: grantsOf(nextBest), hasFailed: failure !== undefined };
}
