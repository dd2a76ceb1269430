import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { ReviewDetail, ReviewsPage, ReviewsQuery, VerdictRequest, VerdictResult } from "../../shared/api/reviews.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";
import { reviewDetail } from "../store/review-detail.ts";

export const reviews = createRouter();

reviews.openapi(
  createRoute({
    method: "get",
    path: "/reviews",
    summary: "List submissions, newest first. A contributor sees only their own",
    ...access("contributor"),
    request: { query: ReviewsQuery },
    responses: { 200: jsonReply("One page", ReviewsPage), ...failures },
  }),
  (c) => c.json(c.env.store.reviews.page(c.req.valid("query"), c.get("caller")), 200),
);

reviews.openapi(
  createRoute({
    method: "get",
    path: "/reviews/{id}",
    summary: "A submission, with its diff and what the checks find",
    ...access("contributor"),
    request: { params: z.object({ id: z.coerce.number().int() }) },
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
  (c) => c.json(c.env.store.publisher.decide(c.req.valid("json"), c.get("caller").name), 200),
);
