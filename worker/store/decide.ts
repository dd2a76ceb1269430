import type * as z from "zod";
import type { DecisionRequest } from "../../shared/api/decisions.ts";
import type { Candidate, Scores } from "../../shared/deciding/model.ts";
import { SluiceError } from "../../shared/errors.ts";
import { rank, shelfOf } from "../../shared/ranking/rank.ts";
import { DEFAULT_SHORTLIST, type ModelStage } from "../../shared/selection/model-stage.ts";
import { type Selection, select } from "../../shared/selection/select.ts";
import type { Store } from "./store.ts";

function asUnscored(error: unknown): Scores {
  if (error instanceof SluiceError) return { scores: [], failure: { message: error.message, isSetup: false } };
  throw error;
}

/** The team's model as the selector's second stage, if there is one. `caller` pays for its calls. */
export function teamModel(
  { modelCalls }: Store,
  task: string,
  caller: string,
  options: { threshold: number; shortlist: number },
): ModelStage<Candidate> | undefined {
  if (!modelCalls.isChosen) return undefined;
  return { ...options, failMode: "ranker", score: (items) => modelCalls.score(task, items, caller).catch(asUnscored) };
}

/** Answers `POST /v1/decisions`. */
export async function decide(
  store: Store,
  { task, candidates, useModel, limit, threshold }: z.infer<typeof DecisionRequest>,
  caller: string,
): Promise<Selection<Candidate>> {
  const best = candidates
    ? (count: number) => rank([shelfOf(candidates)], task, count)
    : await store.index.ranker(task);
  const shortlist = Math.max(limit, DEFAULT_SHORTLIST);
  const model = useModel ? teamModel(store, task, caller, { threshold, shortlist }) : undefined;
  return select({ task, rank: best, cut: { threshold }, limit }, model);
}
