import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import {
  Review,
  ReviewDetail,
  ReviewsPage,
  ReviewsQuery,
  VerdictRequest,
  VerdictResult,
} from "../../shared/api/reviews.ts";
import { Testers } from "../../shared/api/trials.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";
import { reviewDetail, reviewOf, reviewsPage } from "../store/review-detail.ts";
import { decide, withdraw } from "../store/verdicts.ts";

export const reviews = createRouter();

const params = z.object({ id: z.coerce.number().int() });

reviews.openapi(
  createRoute({
    method: "get",
    path: "/reviews",
    summary: "List submissions, newest first. Each person sees their own, and those that they decide",
    ...access("submit"),
    request: { query: ReviewsQuery },
    responses: { 200: jsonReply("One page", ReviewsPage), ...failures },
  }),
  async (c) => c.json(await reviewsPage(c.var.store, c.req.valid("query")), 200),
);

reviews.openapi(
  createRoute({
    method: "get",
    path: "/reviews/{id}",
    summary: "A submission, with its diff and what the checks find",
    ...access("submit"),
    request: { params },
    responses: { 200: jsonReply("The submission", ReviewDetail), ...failures },
  }),
  async (c) => c.json(await reviewDetail(c.var.store, c.req.valid("param").id), 200),
);

reviews.openapi(
  createRoute({
    method: "post",
    path: "/verdicts",
    summary: "Approve or reject submissions",
    ...access("maintain"),
    request: { body: jsonBody(VerdictRequest) },
    responses: { 200: jsonReply("The outcome for each, in the order sent", VerdictResult), ...failures },
  }),
  async (c) => c.json(await decide(c.var.store, c.req.valid("json")), 200),
);

reviews.openapi(
  createRoute({
    method: "post",
    path: "/reviews/{id}/withdraw",
    summary: "Take back a submission that is waiting",
    ...access("submit"),
    request: { params },
    responses: { 200: jsonReply("The submission", Review), ...failures },
  }),
  (c) => c.json(withdraw(c.var.store, c.req.valid("param").id), 200),
);

reviews.openapi(
  createRoute({
    method: "put",
    path: "/reviews/{id}/trial",
    summary: "Start a submission's trial, or change its testers. With none named, the caller joins it",
    ...access("submit"),
    request: { params, body: jsonBody(Testers) },
    responses: { 200: jsonReply("The submission", Review), ...failures },
  }),
  (c) => {
    const { id } = c.req.valid("param");
    c.var.store.trialControl.start(id, c.req.valid("json"));
    return c.json(reviewOf(c.var.store, id), 200);
  },
);

reviews.openapi(
  createRoute({
    method: "delete",
    path: "/reviews/{id}/trial",
    summary: "Withdraw a trial from its testers. The submission goes on waiting",
    ...access("submit"),
    request: { params },
    responses: { 200: jsonReply("The submission", Review), ...failures },
  }),
  (c) => {
    const { id } = c.req.valid("param");
    c.var.store.trialControl.stop(id);
    return c.json(reviewOf(c.var.store, id), 200);
  },
);
