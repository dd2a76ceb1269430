import { createRoute } from "@hono/zod-openapi";
import { CheckRequest, CheckResult, TheftList, TheftRequest } from "../../shared/api/checks.ts";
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
  async (c) => c.json({ thefts: (await c.var.store.checks.prompts(c.req.valid("json"))).thefts }, 200),
);

publishes.openapi(
  createRoute({
    method: "post",
    path: "/checks",
    summary: "Try records against the catalog: their near copies, the prompts that they would take, and their own",
    ...access("read"),
    request: { body: jsonBody(CheckRequest) },
    responses: { 200: jsonReply("What was found", CheckResult), ...failures },
  }),
  async (c) => c.json(await c.var.store.checks.of(c.req.valid("json")), 200),
);
