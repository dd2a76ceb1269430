import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { NewShare, Share, ShareList, ViewList, ViewName, ViewPreview, ViewRequest } from "../../shared/api/views.ts";
import { KiB } from "../../shared/limits.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";
import { previewView, shareView } from "../store/shared-skills.ts";

export const views = createRouter();

const params = z.object({ name: ViewName });
const responses = { 200: jsonReply("Every View", ViewList), ...failures };

views.openapi(
  createRoute({ method: "get", path: "/views", summary: "List the Views", ...access("read"), responses }),
  (c) => c.json({ views: c.var.store.views.list() }, 200),
);

views.openapi(
  createRoute({
    method: "put",
    path: "/views/{name}",
    summary: "Create or replace a View",
    ...access("administer", 64 * KiB),
    request: { params, body: jsonBody(ViewRequest) },
    responses,
  }),
  (c) =>
    c.json(
      {
        views: c.var.store.views.save({ ...c.req.valid("param"), ...c.req.valid("json") }, c.var.store.principal.name),
      },
      200,
    ),
);

views.openapi(
  createRoute({
    method: "post",
    path: "/views/{name}/preview",
    summary: "What a View's links would serve if it were saved so",
    ...access("administer", 64 * KiB),
    request: { params, body: jsonBody(ViewRequest) },
    responses: { 200: jsonReply("What they would serve", ViewPreview), ...failures },
  }),
  (c) => c.json(previewView(c.var.store, { ...c.req.valid("param"), ...c.req.valid("json") }), 200),
);

views.openapi(
  createRoute({
    method: "delete",
    path: "/views/{name}",
    summary: "Remove a View",
    ...access("administer"),
    request: { params },
    responses,
  }),
  (c) => c.json({ views: c.var.store.views.remove(c.req.valid("param").name, c.var.store.principal.name) }, 200),
);

views.openapi(
  createRoute({
    method: "post",
    path: "/views/{name}/shares",
    summary: "Make a read-only link to a View",
    ...access("administer"),
    request: { params },
    responses: { 201: jsonReply("The link", NewShare), ...failures },
  }),
  (c) =>
    c.json(shareView(c.var.store, c.req.valid("param").name), 201, {
      "Cache-Control": "no-store",
    }),
);

views.openapi(
  createRoute({
    method: "get",
    path: "/shares",
    summary: "List the links to Views, revoked ones included",
    ...access("administer"),
    responses: { 200: jsonReply("The links, without their keys", ShareList), ...failures },
  }),
  (c) => c.json({ shares: c.var.store.shares.list() }, 200),
);

views.openapi(
  createRoute({
    method: "delete",
    path: "/shares/{id}",
    summary: "Revoke a link",
    ...access("administer"),
    request: { params: z.object({ id: z.coerce.number().int() }) },
    responses: { 200: jsonReply("The revoked link", Share), ...failures },
  }),
  (c) => c.json(c.var.store.shares.revoke(c.req.valid("param").id, c.var.store.principal.name), 200),
);
