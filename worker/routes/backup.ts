import { createRoute } from "@hono/zod-openapi";
import * as z from "zod";
import { BackupPage, Part, RestoreRequest, RestoreResult, SnapshotIds, StageRequest } from "../../shared/api/backup.ts";
import { SnapshotId } from "../../shared/api/records.ts";
import { access, archiveReply, createRouter, failures, jsonBody, jsonReply } from "../http/router.ts";

export const backup = createRouter();

const restoreId = z.object({ id: z.uuid() });

backup.openapi(
  createRoute({
    method: "get",
    path: "/backup/{part}",
    summary: "One page of one part of a backup",
    ...access("administer"),
    request: { params: z.object({ part: Part }), query: z.object({ after: z.string().optional() }) },
    responses: { 200: jsonReply("The rows", BackupPage), ...failures },
  }),
  (c) => c.json(c.var.store.admin.backup.page(c.req.valid("param").part, c.req.valid("query").after), 200),
);

backup.openapi(
  createRoute({
    method: "get",
    path: "/backup/snapshots/{id}",
    summary: "Download any snapshot, even one that is revoked or waits for review",
    ...access("administer"),
    request: { params: z.object({ id: SnapshotId }) },
    responses: { 200: archiveReply, ...failures },
  }),
  async (c) => {
    const { body } = await c.var.store.snapshots.download(c.req.valid("param").id);
    return c.body(body, 200, { "Content-Type": "application/gzip" });
  },
);

backup.openapi(
  createRoute({
    method: "post",
    path: "/backup/missing",
    summary: "Which of these snapshots the Worker lacks and has not erased",
    ...access("administer"),
    request: { body: jsonBody(SnapshotIds) },
    responses: { 200: jsonReply("Those to upload", SnapshotIds), ...failures },
  }),
  (c) => {
    const { snapshots } = c.var.store;
    const isMissing = (id: string) => !snapshots.has(id) && !snapshots.isErased(id);
    return c.json({ snapshots: c.req.valid("json").snapshots.filter(isMissing) }, 200);
  },
);

backup.openapi(
  createRoute({
    method: "put",
    path: "/restores/{id}/{part}",
    summary: "Stage rows for a restore, which changes nothing yet",
    ...access("administer"),
    request: { params: restoreId.extend({ part: Part }), body: jsonBody(StageRequest) },
    responses: { 204: { description: "Staged" }, ...failures },
  }),
  (c) => {
    const { id, part } = c.req.valid("param");
    c.var.store.admin.restorer.stage(id, part, c.req.valid("json"));
    return c.body(null, 204);
  },
);

backup.openapi(
  createRoute({
    method: "post",
    path: "/restores/{id}",
    summary: "Replace the catalog with what was staged",
    ...access("administer"),
    request: { params: restoreId, body: jsonBody(RestoreRequest) },
    responses: { 200: jsonReply("The new head", RestoreResult), ...failures },
  }),
  (c) => {
    const { admin, records, principal } = c.var.store;
    const { notes } = admin.restorer.restore(c.req.valid("param").id, c.req.valid("json"), principal.name);
    return c.json({ ...records.head(), notes }, 200);
  },
);
