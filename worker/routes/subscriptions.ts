import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { MirroredList, SubscriptionList } from "../../shared/api/subscriptions.ts";
import { RecordName } from "../../shared/records/names.ts";
import { access, createRouter, failures, jsonReply } from "../http/router.ts";

export const subscriptions = createRouter();

subscriptions.openapi(
  createRoute({
    method: "get",
    path: "/subscriptions",
    summary: "List the upstreams that records are mirrored from",
    ...access("read"),
    responses: { 200: jsonReply("Every subscription", SubscriptionList), ...failures },
  }),
  (c) => c.json({ subscriptions: c.var.store.published.subscriptions.list() }, 200),
);

subscriptions.openapi(
  createRoute({
    method: "get",
    path: "/subscriptions/{name}/records",
    summary: "The live records of one upstream, and where each came from",
    ...access("read"),
    request: { params: z.object({ name: RecordName }) },
    responses: { 200: jsonReply("Its records", MirroredList), ...failures },
  }),
  (c) => c.json({ records: c.var.store.published.subscriptions.mirrored(c.req.valid("param").name) }, 200),
);
