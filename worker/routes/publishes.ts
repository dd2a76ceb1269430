import { createRoute } from "@hono/zod-openapi";
import { TheftList, TheftRequest } from "../../shared/api/checks.ts";
import { PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const publishes = createRouter();

publishes.openapi(
  createRoute({
    method: "post",
    path: "/publishes",
    summary: "Make uploaded snapshots the live versions of their names, or submit them for review",
    ...access("submit"),
    request: { body: jsonBody(PublishRequest) },
    responses: { 200: jsonReply("The outcome for each record, in the order sent", PublishResult), ...failures },
  }),
  (c) => c.json(c.var.store.publisher.publish(c.req.valid("json")), 200),
);

publishes.openapi(
  createRoute({
    method: "post",
    path: "/thefts",
    summary: "Find the example prompts that these descriptions would take from other skills",
    ...access("submit"),
    request: { body: jsonBody(TheftRequest) },
    responses: { 200: jsonReply("The prompts at stake", TheftList), ...failures },
  }),
  async (c) => c.json({ thefts: await c.var.store.thefts.by(c.req.valid("json").records) }, 200),
);
