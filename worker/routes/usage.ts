import { createRoute } from "@hono/zod-openapi";
import { SavingsReport } from "../../shared/api/savings.ts";
import { UsageBatch, UsageQuery, UsageReport } from "../../shared/api/usage.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const usage = createRouter();

usage.openapi(
  createRoute({
    method: "post",
    path: "/usage",
    summary: "Add a batch of counts",
    ...access("read"),
    request: { body: jsonBody(UsageBatch) },
    responses: { 204: { description: "Counted" }, ...failures },
  }),
  (c) => {
    c.var.store.usage.add(c.req.valid("json"));
    return c.body(null, 204);
  },
);

usage.openapi(
  createRoute({
    method: "get",
    path: "/usage",
    summary: "Use by day and by version, and the records that nobody used",
    ...access("read"),
    request: { query: UsageQuery },
    responses: { 200: jsonReply("The report", UsageReport), ...failures },
  }),
  (c) => {
    const query = c.req.valid("query");
    if (query.name) c.var.store.history.assertKnown(query.name);
    return c.json(c.var.store.usage.report(query), 200);
  },
);

usage.openapi(
  createRoute({
    method: "get",
    path: "/savings",
    summary: "The team's bytes of text kept out of context, and those that Sluice added",
    ...access("read"),
    request: { query: UsageQuery.pick({ days: true }) },
    responses: { 200: jsonReply("The report", SavingsReport), ...failures },
  }),
  (c) => c.json(c.var.store.usage.savings(c.req.valid("query").days), 200),
);
