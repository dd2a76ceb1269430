import { createRoute } from "@hono/zod-openapi";
import { Decision, DecisionRequest, ScoresReply, ScoresRequest } from "../../shared/api/decisions.ts";
import type { Candidate } from "../../shared/deciding/model.ts";
import { DEFAULT_SHORTLIST, type Pick, pickOf, type Scores, verdictOn } from "../../shared/deciding/verdict.ts";
import { SluiceError } from "../../shared/errors.ts";
import { cutMatches, shelfOf } from "../../shared/ranking/decide.ts";
import { rank } from "../../shared/ranking/rank.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const decisions = createRouter();

const summarize = ({ item, score, why }: Pick<Candidate>) => ({ name: item.name, score, why });

function asUnscored(error: unknown): Scores {
  if (error instanceof SluiceError) return { scores: [], failure: { message: error.message, isSetup: false } };
  throw error;
}

decisions.openapi(
  createRoute({
    method: "post",
    path: "/decisions",
    summary: "Pick what a task needs from the catalog, or from the given candidates",
    ...access("reader"),
    request: { body: jsonBody(DecisionRequest) },
    responses: { 200: jsonReply("The picks, best first", Decision), ...failures },
  }),
  async (c) => {
    const { task, candidates, useModel, ...cut } = c.req.valid("json");
    const { index, modelCalls } = c.env.store;
    const best = (limit: number) => (candidates ? rank([shelfOf(candidates)], task, limit) : index.rank(task, limit));
    if (!useModel || !modelCalls.isChosen) {
      return c.json({ picks: cutMatches(best(cut.limit), cut).map(pickOf).map(summarize) }, 200);
    }

    const shortlist = Math.max(cut.limit, DEFAULT_SHORTLIST);
    const { picks, failure } = await verdictOn(best(shortlist + 1), {
      score: (items) => modelCalls.score(task, items, c.get("caller").name).catch(asUnscored),
      shortlist,
      threshold: cut.threshold,
      failMode: "ranker",
      cut,
    });
    return c.json({ picks: picks.slice(0, cut.limit).map(summarize), modelFailure: failure }, 200);
  },
);

decisions.openapi(
  createRoute({
    method: "post",
    path: "/scores",
    summary: "Have the team's decision model score candidates",
    ...access("reader"),
    request: { body: jsonBody(ScoresRequest) },
    responses: { 200: jsonReply("A score for each candidate, in the order sent", ScoresReply), ...failures },
  }),
  async (c) => {
    const { task, candidates, timeoutMs } = c.req.valid("json");
    return c.json(await c.env.store.modelCalls.score(task, candidates, c.get("caller").name, timeoutMs), 200);
  },
);
