import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { AuditPage, AuditQuery, RevokeRequest, RollbackRequest, Standing } from "../../shared/api/governance.ts";
import { RecordName } from "../../shared/records/names.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const governance = createRouter();

const params = z.object({ name: RecordName });
const standing = jsonReply("What is live now", Standing);

governance.openapi(
  createRoute({
    method: "post",
    path: "/records/{name}/rollback",
    summary: "Publish an earlier version again",
    ...access("admin"),
    request: { params, body: jsonBody(RollbackRequest) },
    responses: { 200: standing, ...failures },
  }),
  (c) =>
    c.json(c.env.store.governor.rollback(c.req.valid("param").name, c.req.valid("json"), c.get("caller").name), 200),
);

governance.openapi(
  createRoute({
    method: "post",
    path: "/records/{name}/revoke",
    summary: "Stop serving a name or one version, and tell the sessions that hold it",
    ...access("admin"),
    request: { params, body: jsonBody(RevokeRequest) },
    responses: { 200: standing, ...failures },
  }),
  (c) => c.json(c.env.store.governor.revoke(c.req.valid("param").name, c.req.valid("json"), c.get("caller").name), 200),
);

governance.openapi(
  createRoute({
    method: "post",
    path: "/records/{name}/unrevoke",
    summary: "Lift a revocation",
    ...access("admin"),
    request: { params, body: jsonBody(RevokeRequest) },
    responses: { 200: standing, ...failures },
  }),
  (c) =>
    c.json(c.env.store.governor.unrevoke(c.req.valid("param").name, c.req.valid("json"), c.get("caller").name), 200),
);

governance.openapi(
  createRoute({
    method: "get",
    path: "/audit",
    summary: "Every change, newest first",
    ...access("admin"),
    request: { query: AuditQuery },
    responses: { 200: jsonReply("One page", AuditPage), ...failures },
  }),
  (c) => c.json(c.env.store.audit.page(c.req.valid("query")), 200),
);
