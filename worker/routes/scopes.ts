import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { RepositoryScope, ScopeList, ScopeRequest } from "../../shared/api/scopes.ts";
import { RecordName } from "../../shared/records/names.ts";
import { access, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const scopes = createRouter();

const params = z.object({ name: RecordName });
const responses = { 200: jsonReply("Where it is offered, and required", RepositoryScope), ...failures };

scopes.openapi(
  createRoute({
    method: "get",
    path: "/scopes",
    summary: "The records that are limited to some repositories, or required in them",
    ...access("read"),
    responses: { 200: jsonReply("All of them", ScopeList), ...failures },
  }),
  (c) => c.json({ scopes: c.var.store.scopes.list() }, 200),
);

scopes.openapi(
  createRoute({
    method: "get",
    path: "/records/{name}/scope",
    summary: "The repositories that a record is limited to, or required in",
    ...access("read"),
    request: { params },
    responses,
  }),
  (c) => {
    const { name } = c.req.valid("param");
    c.var.store.history.assertKnown(name);
    return c.json(c.var.store.scopes.of(name), 200);
  },
);

scopes.openapi(
  createRoute({
    method: "put",
    path: "/records/{name}/scope",
    summary: "Limit a record to some repositories, or require it in them",
    ...access("maintain"),
    request: { params, body: jsonBody(ScopeRequest) },
    responses,
  }),
  (c) => c.json(c.var.store.governance.setScope(c.req.valid("param").name, c.req.valid("json")), 200),
);
