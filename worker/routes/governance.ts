import { createRoute } from "@hono/zod-openapi";
import type { Context } from "hono";
import * as z from "zod";
import {
  AuditPage,
  AuditQuery,
  Change,
  EraseRequest,
  Outcome,
  ReasonRequest,
  RevokeRequest,
  RollbackRequest,
} from "../../shared/api/governance.ts";
import { Ownership, OwnershipRequest } from "../../shared/api/teams.ts";
import { RecordName } from "../../shared/records/names.ts";
import { type ApiEnv, access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const governance = createRouter();

const params = z.object({ name: RecordName });
const responses = { 200: jsonReply("What is live after the change", Outcome), ...failures };

const changing = <Body extends z.ZodType>(action: string, summary: string, body: Body) =>
  createRoute({
    method: "post",
    path: `/records/{name}/${action}`,
    summary,
    ...access(action === "erase" ? "administer" : "maintain"),
    request: { params, body: jsonBody(body) },
    responses,
  });

const make = async (c: Context<ApiEnv>, change: Change, reason: string) =>
  c.json(await c.var.store.governance.make(change, reason), 200);

governance.openapi(changing("rollback", "Publish an earlier version again", RollbackRequest), (c) => {
  const { to, reason } = c.req.valid("json");
  return make(c, { action: "rollback", ...c.req.valid("param"), version: to }, reason);
});

for (const [action, summary, body] of [
  ["revoke", "Stop serving a name or one version, and tell the sessions that hold it", RevokeRequest],
  ["unrevoke", "Lift a revocation", RevokeRequest],
  ["erase", "Delete a version's files for good", EraseRequest],
] as const) {
  governance.openapi(changing(action, summary, body), (c) => {
    const { version, reason } = c.req.valid("json");
    return make(c, { action, ...c.req.valid("param"), version }, reason);
  });
}

governance.openapi(changing("remove", "Remove a record, with a reason", ReasonRequest), (c) =>
  make(c, { action: "remove", ...c.req.valid("param") }, c.req.valid("json").reason),
);

governance.openapi(
  createRoute({
    method: "put",
    path: "/records/{name}/owner",
    summary: "Give a record to a team, or make it private or public",
    ...access("maintain"),
    request: { params, body: jsonBody(OwnershipRequest) },
    responses: { 200: jsonReply("Its owner and privacy", Ownership), ...failures },
  }),
  (c) => c.json(c.var.store.governance.setOwnership(c.req.valid("param").name, c.req.valid("json")), 200),
);

governance.openapi(
  createRoute({
    method: "post",
    path: "/reviews/{id}/erase",
    summary: "Delete a submission's files for good",
    ...access("administer"),
    request: { params: z.object({ id: z.coerce.number().int() }), body: jsonBody(ReasonRequest) },
    responses,
  }),
  (c) => make(c, { action: "erase", review: c.req.valid("param").id }, c.req.valid("json").reason),
);

governance.openapi(
  createRoute({
    method: "post",
    path: "/previews",
    summary: "What one of those changes would do, without making it",
    ...access("maintain"),
    request: { body: jsonBody(Change) },
    responses,
  }),
  (c) => c.json(c.var.store.governance.preview(c.req.valid("json")), 200),
);

governance.openapi(
  createRoute({
    method: "get",
    path: "/audit",
    summary: "Every change, newest first",
    ...access("administer"),
    request: { query: AuditQuery },
    responses: { 200: jsonReply("One page", AuditPage), ...failures },
  }),
  (c) => c.json(c.var.store.audit.page(c.req.valid("query")), 200),
);
