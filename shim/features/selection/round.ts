import { parseModelName } from "../../../shared/deciding/backends.ts";
import type { Candidate } from "../../../shared/deciding/model.ts";
import { pickOf, rankerPicks, type Verdict, verdictOn } from "../../../shared/deciding/verdict.ts";
import type { Cut } from "../../../shared/ranking/decide.ts";
import type { Match } from "../../../shared/ranking/rank.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { lazily } from "../../lib/lazily.ts";
import type { Settings } from "../../settings/schema.ts";
import type { HostModels } from "./scorer.ts";

export interface Question<T> {
  task: string;
  /** The ranker's best, those chosen before included, since relevance falls off from the best of all. */
  rank(limit: number): Match<T>[];
  isNew(item: T): boolean;
  /** At least as many as are not new. */
  chosenBefore: number;
  cut: Omit<Cut, "limit">;
}

export type Decide = <T extends Candidate>(question: Question<T>) => Promise<Verdict<T>>;

/** Enough for the next few rounds of tool calls. */
const LEAST_RANKED = 50;

const loadScorer = lazily(() => import("./scorer.ts"));

export const usesModel = (settings: Settings): boolean => parseModelName(settings["decision.model"]).backend !== "none";

/** Decides by the ranker, and by the model too if the user has chosen one. */
export function decider(workspace: Workspace, access: { models?: HostModels; signal?: AbortSignal } = {}): Decide {
  const { values } = workspace.settings;
  return async ({ task, rank, isNew, chosenBefore, cut }) => {
    const shortlist = values["decision.shortlist"];
    const matches = rank(chosenBefore + Math.max(shortlist, LEAST_RANKED) + 1);
    if (!usesModel(values) || task.trim() === "") {
      const picks = rankerPicks(matches, cut).filter(({ item }) => isNew(item));
      return { picks: picks.map(pickOf), isOpen: false };
    }
    const { score } = await loadScorer();
    const verdict = await verdictOn(matches, {
      score: (candidates) => score(workspace, task, candidates, access),
      shortlist,
      threshold: values["decision.threshold"],
      failMode: values["decision.failMode"],
      cut,
      isNew,
    });
    return access.signal?.aborted ? { picks: [], isOpen: false } : verdict;
  };
}
