import { createRoute } from "@hono/zod-openapi";
import type { MiddlewareHandler } from "hono";
import * as z from "zod";
import { UploadResult } from "../../shared/api/publishing.ts";
import { SnapshotId } from "../../shared/api/records.ts";
import { SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { isNotModified, notModified } from "../http/conditional.ts";
import { problemOf } from "../http/errors.ts";
import { access, archiveReply, binary, createRouter, failures, jsonReply } from "../http/router.ts";
import { noSuchSnapshot } from "../store/snapshots.ts";

export const snapshots = createRouter();

const Parts = z.array(z.tuple([SnapshotId, z.instanceof(File)])).max(LIMITS.uploadArchives);

let bytesArriving = 0;

/** Uploads are held in memory, and all requests share the object's 128 MB. */
const withinMemory: MiddlewareHandler = async (c, next) => {
  const bytes = Math.min(Number(c.req.header("Content-Length") ?? Infinity), LIMITS.uploadBytes);
  if (bytesArriving + bytes > LIMITS.uploadBytes) {
    throw new SluiceError("busy", "Other uploads are in progress. Try again in a moment.");
  }
  bytesArriving += bytes;
  await next().finally(() => {
    bytesArriving -= bytes;
  });
};

const uploadAccess = access("submit", LIMITS.uploadBytes);

snapshots.openapi(
  createRoute({
    method: "post",
    path: "/snapshots",
    summary: "Upload snapshots, which stay out of the catalog until a publish names them",
    description: uploadAccess.description,
    middleware: [withinMemory, ...uploadAccess.middleware],
    request: {
      body: {
        description: "One gzipped tar file a part. The part's name is the snapshot's id.",
        // Not a zod schema, whose validator would keep a second copy of the body.
        content: { "multipart/form-data": { schema: { type: "object", additionalProperties: binary } } },
      },
    },
    responses: { 200: jsonReply("The outcome for each part", UploadResult), ...failures },
  }),
  async (c) => {
    const form = await c.req.raw.formData().catch(() => undefined);
    const { data: parts } = Parts.safeParse(form && [...form]);
    if (!parts) {
      throw new SluiceError(
        "invalid_request",
        `Send multipart/form-data with up to ${LIMITS.uploadArchives} files, each under its snapshot's id.`,
      );
    }
    const errors = await c.var.store.snapshots.add(parts);
    const outcomes = parts.map(([id]) => ({
      snapshot: id,
      error: errors.has(id) ? problemOf(errors.get(id)) : undefined,
    }));
    return c.json({ snapshots: outcomes }, 200);
  },
);

snapshots.openapi(
  createRoute({
    method: "get",
    path: "/snapshots/{id}",
    summary: "Download a snapshot of a live record, unless it is revoked",
    ...access("read"),
    request: { params: z.object({ id: SnapshotId }) },
    responses: {
      200: archiveReply,
      ...notModified,
      ...failures,
    },
  }),
  async (c) => {
    const { id } = c.req.valid("param");
    const { history, records, snapshots } = c.var.store;
    history.assertNotRevoked(id);
    // What was removed, waits for review, or was only uploaded, is for no agent to see.
    if (!records.serves(id)) throw noSuchSnapshot(id);
    const archive = await snapshots.download(id);
    if (!isNotModified(c, `"${id}"`)) return c.body(archive.body, 200, { "Content-Type": "application/gzip" });
    await archive.body.cancel();
    return c.body(null, 304);
  },
);
