import { Hono } from "hono";
import { viewFilter } from "../../shared/api/views.ts";
import { clip } from "../../shared/text.ts";
import type { ApiEnv } from "../http/router.ts";
import { isPortable, sharedSkills } from "../store/shared-skills.ts";
import { noSuchSnapshot } from "../store/snapshots.ts";

const SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json";
const DESCRIPTION_CHARS = 1024;
/** A revoked link must stop working at once, and no search engine should list one. */
const PRIVATE = { "Cache-Control": "no-store", "X-Robots-Tag": "noindex" };

/** The Agent Skills discovery index of a shared View. The key in the path is all the access that it needs. */
export const sharedIndex = new Hono<ApiEnv>().basePath("/shared/:key/.well-known/agent-skills");

sharedIndex.get("/index.json", async (c) => {
  const { store, view } = c.env.gate.withLink(c.req.param("key"));
  const records = sharedSkills(store, view);
  const digests = await store.linkArchives.digestsOf(records);
  const skills = records.flatMap(({ name, description, snapshot }, at) => {
    const url = `${name}/${snapshot}.tar.gz`;
    const entry = { name, description: clip(description, DESCRIPTION_CHARS), type: "archive", url };
    return digests[at] ? { ...entry, digest: `sha256:${digests[at]}` } : [];
  });
  return c.json({ $schema: SCHEMA, skills }, 200, PRIVATE);
});

sharedIndex.get("/:name/:file", async (c) => {
  const { key, name, file } = c.req.param();
  const { store, view } = c.env.gate.withLink(key);
  const { views, records, linkArchives } = store;
  const includes = viewFilter(views.get(view));
  const record = records.find(name);
  if (!record || file !== `${record.snapshot}.tar.gz` || !includes(record) || !isPortable(record))
    throw noSuchSnapshot(file);
  return new Response(await linkArchives.body(record), { headers: { ...PRIVATE, "Content-Type": "application/gzip" } });
});
