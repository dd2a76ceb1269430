import type { Context } from "hono";

/** Tags the reply, and says whether the client has it already. Cloudflare weakens tags as it compresses. */
export function isNotModified(c: Context, etag: string): boolean {
  c.header("ETag", etag);
  c.header("Cache-Control", "private, no-cache");
  const held = c.req.header("If-None-Match")?.split(",") ?? [];
  return held.some((tag) => [etag, `W/${etag}`, "*"].includes(tag.trim()));
}

export const notModified = { 304: { description: "`If-None-Match` holds the current `ETag`" } };
