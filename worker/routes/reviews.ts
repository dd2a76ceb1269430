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
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";
import { reviewDetail, reviewsPage } from "../store/review-detail.ts";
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
