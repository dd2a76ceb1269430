import { createRoute } from "@hono/zod-openapi";
import { HealthQuery, HealthReport } from "../../shared/api/health.ts";
import { access, createRouter, failures, jsonReply } from "../http/router.ts";

export const health = createRouter();

health.openapi(
  createRoute({
    method: "get",
    path: "/health",
    summary: "Near copies, skills that take or fail prompts, and those that are seldom read or dead",
    ...access("read"),
    request: { query: HealthQuery },
    responses: { 200: jsonReply("The report", HealthReport), ...failures },
  }),
  async (c) => c.json(await c.var.store.health.report(c.req.valid("query")), 200),
);
