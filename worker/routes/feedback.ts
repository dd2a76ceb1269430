import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { Feedback, FeedbackList, FeedbackQuery, FeedbackRequest } from "../../shared/api/feedback.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const feedback = createRouter();

const one = { 200: jsonReply("The feedback", Feedback), ...failures };

feedback.openapi(
  createRoute({
    method: "post",
    path: "/feedback",
    summary: "Mark a record helpful or not, or ask for a skill",
    ...access("read"),
    request: { body: jsonBody(FeedbackRequest) },
    responses: one,
  }),
  (c) => c.json(c.var.store.feedback.send(c.req.valid("json")), 200),
);

feedback.openapi(
  createRoute({
    method: "get",
    path: "/feedback",
    summary: "The feedback that is for the caller, and their own",
    ...access("read"),
    request: { query: FeedbackQuery },
    responses: { 200: jsonReply("One page", FeedbackList), ...failures },
  }),
  (c) => c.json(c.var.store.feedback.list(c.req.valid("query")), 200),
);

feedback.openapi(
  createRoute({
    method: "post",
    path: "/feedback/{id}/done",
    summary: "Mark feedback as dealt with",
    ...access("maintain"),
    request: { params: z.object({ id: z.string().max(100) }) },
    responses: one,
  }),
  (c) => c.json(c.var.store.feedback.markDone(c.req.valid("param").id), 200),
);
