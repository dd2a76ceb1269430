import { parseModelName } from "../../../shared/deciding/backends.ts";
import type { Candidate } from "../../../shared/deciding/model.ts";
import { type Question, type Selection, select } from "../../../shared/selection/select.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { lazily } from "../../lib/lazily.ts";
import type { Settings } from "../../settings/schema.ts";
import type { HostModels } from "./scorer.ts";

export type Selector = <T extends Candidate>(question: Question<T>) => Promise<Selection<T>>;

const loadScorer = lazily(() => import("./scorer.ts"));

export const usesModel = (settings: Settings): boolean => parseModelName(settings["decision.model"]).backend !== "none";

/** `select`, with the model that the user has chosen, if any. */
export function selectorOf(workspace: Workspace, access: { models?: HostModels; signal?: AbortSignal }): Selector {
  const { values } = workspace.settings;
  if (!usesModel(values)) return select;
  return async (question) => {
    const selection = await select(question, {
      score: async (candidates) => (await loadScorer()).score(workspace, question.task, candidates, access),
      shortlist: values["decision.shortlist"],
      threshold: values["decision.threshold"],
      failMode: values["decision.failMode"],
    });
    return access.signal?.aborted ? { picks: [], nextBest: [], isOpen: false } : selection;
  };
}
