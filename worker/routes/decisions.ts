import { createRoute } from "@hono/zod-openapi";
import { Decision, DecisionRequest } from "../../shared/api/decisions.ts";
import { decide, shelfOf, whyOf } from "../../shared/ranking/decide.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const decisions = createRouter();

decisions.openapi(
  createRoute({
    method: "post",
    path: "/decisions",
    summary: "Pick what a task needs from the catalog, or from the given candidates",
    ...access("reader"),
    request: { body: jsonBody(DecisionRequest) },
    responses: { 200: jsonReply("The picks, best first", Decision), ...failures },
  }),
  (c) => {
    const { task, candidates, ...cut } = c.req.valid("json");
    const matches = candidates ? decide([shelfOf(candidates)], task, cut) : c.env.store.index.decide(task, cut);
    const picks = matches.map((match) => ({ name: match.item.name, score: match.score, why: whyOf(match) }));
    return c.json({ picks }, 200);
  },
);
