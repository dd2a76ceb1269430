// What a source's own `command` prints. docs/notion.md describes the protocol.
import * as z from "zod";
import { entryFileOf, KINDS } from "../../../shared/records/kinds.ts";

const Digest = z.string().regex(/^[\da-f]{64}$/);
const Uuid = z.guid();

const InTable = z.strictObject({ database_id: z.string(), data_source_id: z.string() });
const Locator = z.discriminatedUnion("type", [
  InTable.extend({ type: z.literal("notion_page"), page_id: Uuid }),
  InTable.extend({ type: z.literal("notion_subscription"), subscription_id: Uuid, target_database_id: z.string() }),
]);

export const CommandRecord = z
  .strictObject({
    id: z.string(),
    kind: z.enum(KINDS),
    locator: Locator,
    name: z.string(),
    alias: z.string(),
    description: z.string(),
    default_context: z.boolean(),
    entrypoint: z.string(),
    ref: z.string().startsWith("skill://"),
    upstream: z.object({ repo: z.string() }).optional(),
  })
  .refine(({ kind, entrypoint }) => entrypoint === entryFileOf(kind))
  .refine(
    ({ id, locator }) =>
      id === `${locator.type}:${locator.type === "notion_page" ? locator.page_id : locator.subscription_id}`,
  );
export type CommandRecord = z.infer<typeof CommandRecord>;

/** The keys of the protocol before this one. */
const notLegacy = { skills: z.never().optional(), skill: z.never().optional() };

export const Failed = z.object({ ok: z.literal(false), error: z.object({ code: z.string() }) });

export const Listed = z
  .object({
    ...notLegacy,
    ok: z.literal(true),
    scope: Digest,
    count: z.int(),
    records: z.array(CommandRecord),
    coverage: z.object({
      exhaustive: z.boolean(),
      search_index_limited: z.boolean(),
      failed_sources: z.array(z.unknown()),
    }),
  })
  .refine(({ count, records }) => count === records.length);

export const ViewsListed = z.object({
  ok: z.literal(true),
  views: z.array(z.object({ id: z.string().regex(/^\w[\w-]*$/), name: z.string() })),
});

const Pinned = z.object({
  ...notLegacy,
  ok: z.literal(true),
  record: CommandRecord,
  scope: Digest,
  snapshot_id: z.string().regex(/^s_[\da-f]{64}$/),
  version_id: z.string(),
  entrypoint: z.string(),
  ref: z.string(),
});

export const Read = Pinned.extend({ content: z.string(), has_more: z.literal(false) });
export type Read = z.infer<typeof Read>;

export const Exported = Pinned.extend({
  operation: z.literal("export"),
  files: z.array(
    z.object({
      path: z.string(),
      bytes: z.int(),
      hash: Digest,
      role: z.enum(["entrypoint", "manifest", "source_bundle", "resource"]),
    }),
  ),
});
export type Exported = z.infer<typeof Exported>;

const Packed = z.object({ format: z.literal("ntn-skills"), main: z.string() });

/** Version 1 has no `kind`, and means a skill. */
export const Manifest = z.discriminatedUnion("version", [
  Packed.extend({ version: z.literal(2), kind: z.enum(KINDS) }),
  Packed.extend({ version: z.literal(1), kind: z.literal("skill").default("skill") }),
]);
