import { createRoute } from "@hono/zod-openapi";
import { Decision, DecisionRequest, ScoresReply, ScoresRequest } from "../../shared/api/decisions.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";
import { decide } from "../store/decide.ts";

export const decisions = createRouter();

decisions.openapi(
  createRoute({
    method: "post",
    path: "/decisions",
    summary: "Pick what a task needs from the catalog, or from the given candidates",
    ...access("read"),
    request: { body: jsonBody(DecisionRequest) },
    responses: { 200: jsonReply("The picks, best first", Decision), ...failures },
  }),
  async (c) => {
    const request = c.req.valid("json");
    const { picks, failure: modelFailure } = await decide(c.var.store, request);
    const required = request.repository ? [...c.var.store.lookups.scopingIn(request.repository).required] : undefined;
    return c.json(
      { picks: picks.map(({ item, score, why }) => ({ name: item.name, score, why })), required, modelFailure },
      200,
    );
  },
);

decisions.openapi(
  createRoute({
    method: "post",
    path: "/scores",
    summary: "Have the team's decision model score candidates",
    ...access("read"),
    request: { body: jsonBody(ScoresRequest) },
    responses: { 200: jsonReply("A score for each candidate, in the order sent", ScoresReply), ...failures },
  }),
  async (c) => {
    const { task, candidates, timeoutMs } = c.req.valid("json");
    return c.json(await c.var.store.modelCalls.score(task, candidates, c.var.store.principal.id, timeoutMs), 200);
  },
);
