import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { ViewList, ViewName, ViewRequest } from "../../shared/api/views.ts";
import { KiB } from "../../shared/limits.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const views = createRouter();

const params = z.object({ name: ViewName });
const responses = { 200: jsonReply("Every View", ViewList), ...failures };

views.openapi(
  createRoute({ method: "get", path: "/views", summary: "List the Views", ...access("reader"), responses }),
  (c) => c.json({ views: c.env.store.views.list() }, 200),
);

views.openapi(
  createRoute({
    method: "put",
    path: "/views/{name}",
    summary: "Create or replace a View",
    ...access("admin", 64 * KiB),
    request: { params, body: jsonBody(ViewRequest) },
    responses,
  }),
  (c) => c.json({ views: c.env.store.views.save({ ...c.req.valid("param"), ...c.req.valid("json") }) }, 200),
);

views.openapi(
  createRoute({
    method: "delete",
    path: "/views/{name}",
    summary: "Remove a View",
    ...access("admin"),
    request: { params },
    responses,
  }),
  (c) => c.json({ views: c.env.store.views.remove(c.req.valid("param").name) }, 200),
);
