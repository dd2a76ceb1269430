import type * as z from "zod";
import type { DecisionRequest } from "../../shared/api/decisions.ts";
import type { Candidate } from "../../shared/deciding/model.ts";
import { DEFAULT_SHORTLIST, type Pick, pickOf, type Scores, verdictOn } from "../../shared/deciding/verdict.ts";
import { SluiceError } from "../../shared/errors.ts";
import { cutMatches, shelfOf } from "../../shared/ranking/decide.ts";
import { rank } from "../../shared/ranking/rank.ts";
import type { Among } from "./search-index.ts";
import type { Store } from "./store.ts";

function asUnscored(error: unknown): Scores {
  if (error instanceof SluiceError) return { scores: [], failure: { message: error.message, isSetup: false } };
  throw error;
}

/** What a task needs, by the ranker, and by the team's model too if there is one. `caller` pays for its calls. */
export async function decide(
  { index, modelCalls }: Store,
  { task, candidates, useModel, ...cut }: z.infer<typeof DecisionRequest>,
  caller: string,
  among?: Among,
): Promise<{ picks: Pick<Candidate>[]; modelFailure?: string }> {
  const best = (limit: number) =>
    candidates ? rank([shelfOf(candidates)], task, limit) : index.rank(task, limit, among);
  if (!useModel || !modelCalls.isChosen) return { picks: cutMatches(await best(cut.limit), cut).map(pickOf) };

  const shortlist = Math.max(cut.limit, DEFAULT_SHORTLIST);
  const { picks, failure } = await verdictOn(await best(shortlist + 1), {
    score: (items) => modelCalls.score(task, items, caller).catch(asUnscored),
    shortlist,
    threshold: cut.threshold,
    failMode: "ranker",
    cut,
  });
  return { picks: picks.slice(0, cut.limit), modelFailure: failure };
}
