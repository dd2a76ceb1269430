import type * as z from "zod";
import type { DecisionRequest } from "../../shared/api/decisions.ts";
import type { Candidate, Scores } from "../../shared/deciding/model.ts";
import { SluiceError } from "../../shared/errors.ts";
import { rank, shelfOf } from "../../shared/ranking/rank.ts";
import { cutAt, DEFAULT_THRESHOLD, LIKELY } from "../../shared/selection/judge.ts";
import { DEFAULT_SHORTLIST, type ModelStage } from "../../shared/selection/model-stage.ts";
import { offerQuestion } from "../../shared/selection/offers.ts";
import { type Question, type Selection, select } from "../../shared/selection/select.ts";
import type { Store } from "./store.ts";

function asUnscored(error: unknown): Scores {
  if (error instanceof SluiceError) return { scores: [], failure: { message: error.message, isSetup: false } };
  throw error;
}

/** The team's model as the selector's second stage, if there is one. */
export function teamModel(
  { modelCalls, principal }: Store,
  task: string,
  options: { threshold: number; shortlist: number },
): ModelStage<Candidate> | undefined {
  if (!modelCalls.isChosen) return undefined;
  return {
    ...options,
    failMode: "ranker",
    score: (items) => modelCalls.score(task, items, principal.id).catch(asUnscored),
  };
}

type Request = z.infer<typeof DecisionRequest>;

/** The catalog's skills are judged as for an agent. Other candidates may be anything, so only their words count. */
async function questionOf(
  store: Store,
  { task, candidates, limit, threshold, repository }: Request,
): Promise<Question<Candidate>> {
  if (candidates)
    return {
      task,
      rank: (count) => rank([shelfOf(candidates)], task, count),
      judge: cutAt({ threshold: threshold ?? DEFAULT_THRESHOLD }),
      limit,
    };
  const settings = { threshold, maxSkills: limit, minPool: 0, hasModel: false };
  const pool = await store.index.pool({ without: store.lookups.scopingIn(repository).without });
  const question = offerQuestion({ prompt: task }, pool, { inFull: new Set() }, settings);
  // A decision has only full offers, and no match below the threshold has a say in those.
  const isLikely = ({ score }: { score: number }) => score >= (threshold ?? LIKELY);
  return {
    ...question,
    judge: (matches) => question.judge(matches.filter(isLikely)).filter(({ nameOnly }) => !nameOnly),
  };
}

/** Answers `POST /v1/decisions`. */
export async function decide(store: Store, request: Request): Promise<Selection<Candidate>> {
  const { task, useModel, limit, threshold = DEFAULT_THRESHOLD } = request;
  const shortlist = Math.max(limit, DEFAULT_SHORTLIST);
  const model = useModel ? teamModel(store, task, { threshold, shortlist }) : undefined;
  return select(await questionOf(store, request), model);
}
