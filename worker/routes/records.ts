import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { formatPage } from "../../shared/api/page-lines.ts";
import {
  CatalogHead,
  etagOf,
  RecordsPage,
  RecordsQuery,
  TeamRecord,
  VersionsPage,
  VersionsQuery,
} from "../../shared/api/records.ts";
import { RecordName } from "../../shared/records/names.ts";
import { isNotModified, notModified } from "../http/conditional.ts";
import { access, createRouter, failures, jsonReply } from "../http/router.ts";
import { noteMachine } from "./machines.ts";

export const records = createRouter();

const params = z.object({ name: RecordName });

records.openapi(
  createRoute({
    method: "get",
    path: "/catalog",
    summary: "The catalog's current revision",
    ...access("read"),
    responses: { 200: jsonReply("The head", CatalogHead), ...failures },
  }),
  (c) => c.json(c.var.store.records.head(), 200),
);

records.openapi(
  createRoute({
    method: "get",
    path: "/records",
    summary: "List records, or what changed since a revision, oldest change first",
    ...access("read"),
    request: { query: RecordsQuery },
    responses: { 200: jsonReply("One page", RecordsPage), ...notModified, ...failures },
  }),
  (c) => {
    const { since, limit } = c.req.valid("query");
    const { records, views, history, revocations } = c.var.store;
    const head = records.head();
    noteMachine(c, head);
    if (isNotModified(c, etagOf(head))) return c.body(null, 304);
    // The tag is the page's own revision, so a client that has more pages to fetch never gets a 304.
    const page = records.page(since, limit);
    const policy = records.hasPolicyChangedSince(since)
      ? {
          views: views.list(),
          ...revocations.policy(),
          rollbacks: history.rollbacks(),
          scopes: c.var.store.scopes.list(),
        }
      : undefined;
    const headers = { "Content-Type": "application/json", ETag: etagOf(page) };
    // The route's type knows JSON only from `c.json`, which has no say in the layout.
    return c.body(formatPage({ ...page, policy }), 200, headers) as never;
  },
);

records.openapi(
  createRoute({
    method: "get",
    path: "/records/{name}",
    summary: "A record's live version",
    ...access("read"),
    request: { params },
    responses: { 200: jsonReply("The record", TeamRecord), ...failures },
  }),
  (c) => c.json(c.var.store.records.get(c.req.valid("param").name), 200),
);

records.openapi(
  createRoute({
    method: "get",
    path: "/records/{name}/versions",
    summary: "A record's history, newest first",
    ...access("read"),
    request: { params, query: VersionsQuery },
    responses: { 200: jsonReply("One page", VersionsPage), ...failures },
  }),
  (c) => c.json(c.var.store.history.page(c.req.valid("param").name, c.req.valid("query")), 200),
);

records.openapi(
  createRoute({
    method: "get",
    path: "/records/{name}/versions/{version}",
    summary: "A live record as it was at one version",
    ...access("read"),
    request: { params: params.extend({ version: z.coerce.number().int().positive() }) },
    responses: { 200: jsonReply("The record", TeamRecord), ...failures },
  }),
  (c) => {
    const { name, version } = c.req.valid("param");
    return c.json(c.var.store.records.at(name, version), 200);
  },
);

records.openapi(
  createRoute({
    method: "delete",
    path: "/records/{name}",
    summary: "Remove a record from the catalog, keeping its history",
    ...access("maintain"),
    request: { params },
    responses: { 200: jsonReply("The head after the removal", CatalogHead), ...failures },
  }),
  async (c) => {
    const { governance, records } = c.var.store;
    await governance.make({ action: "remove", ...c.req.valid("param") }, "");
    return c.json(records.head(), 200);
  },
);
