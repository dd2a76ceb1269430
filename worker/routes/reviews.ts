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
import { assess, reviewDetail, reviewsPage } from "../store/review-detail.ts";
import { decide } from "../store/verdicts.ts";

export const reviews = createRouter();

const params = z.object({ id: z.coerce.number().int() });

reviews.openapi(
  createRoute({
    method: "get",
    path: "/reviews",
    summary: "List submissions, newest first. A contributor sees only their own",
    ...access("contributor"),
    request: { query: ReviewsQuery },
    responses: { 200: jsonReply("One page", ReviewsPage), ...failures },
  }),
  async (c) => c.json(await reviewsPage(c.env.store, c.req.valid("query"), c.get("caller")), 200),
);

reviews.openapi(
  createRoute({
    method: "get",
    path: "/reviews/{id}",
    summary: "A submission, with its diff and what the checks find",
    ...access("contributor"),
    request: { params },
    responses: { 200: jsonReply("The submission", ReviewDetail), ...failures },
  }),
  async (c) => c.json(await reviewDetail(c.env.store, c.req.valid("param").id, c.get("caller")), 200),
);

reviews.openapi(
  createRoute({
    method: "post",
    path: "/verdicts",
    summary: "Approve or reject submissions",
    ...access("admin"),
    request: { body: jsonBody(VerdictRequest) },
    responses: { 200: jsonReply("The outcome for each, in the order sent", VerdictResult), ...failures },
  }),
  async (c) => c.json(await decide(c.env.store, c.req.valid("json"), c.get("caller")), 200),
);

reviews.openapi(
  createRoute({
    method: "post",
    path: "/reviews/{id}/withdraw",
    summary: "Take back a submission that is waiting",
    ...access("contributor"),
    request: { params },
    responses: { 200: jsonReply("The submission", Review), ...failures },
  }),
  (c) => {
    const { store } = c.env;
    const caller = c.get("caller");
    return c.json(assess(store, store.reviews.withdraw(c.req.valid("param").id, caller), caller), 200);
  },
);
