import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { KINDS } from "../records/kinds.ts";
import { Layout } from "../records/layout.ts";
import { RecordName } from "../records/names.ts";
import { Revocation } from "../records/revocation.ts";
import { Traits } from "../records/traits.ts";
import { RepositoryScope } from "./scopes.ts";
import { Origin, StoredOrigin } from "./subscriptions.ts";
import { Ownership } from "./teams.ts";
import { TeamView } from "./views.ts";

export const SnapshotId = z
  .string()
  .regex(/^[0-9a-f]{64}$/)
  .describe("The SHA-256 of the snapshot's manifest.");

export const Revision = z.int().nonnegative();

export const TeamRecord = z
  .object({
    name: RecordName,
    kind: z.enum(KINDS),
    description: z.string(),
    version: z.int().positive(),
    snapshot: SnapshotId,
    entryFile: z
      .string()
      .regex(/^[A-Za-z]+\.[Mm][Dd]$/)
      .describe("The file of the snapshot that holds the instructions."),
    manualOnly: z.boolean().describe("Loads only when named, and is never advertised."),
    signature: z
      .string()
      .describe("For ranking: the body's most frequent terms with their counts, then the terms of each example."),
    upstream: z.string().optional().describe("The subscription that it is mirrored from."),
    plugins: Origin.shape.plugins,
    restores: z.int().optional().describe("The version whose content a rollback brought back."),
    trial: z
      .object({ review: z.int(), live: z.int().optional().describe("The version that others get, if any.") })
      .optional()
      .describe("Present if the caller has this version as a tester, and it still waits for approval."),
    layout: Layout.optional(),
    adapted: z.boolean().optional().describe("Whether a copy differs from the snapshot, in its paths or placeholders."),
    ...Ownership.shape,
    ...Traits.shape,
  })
  .meta({ id: "Record" });
export type TeamRecord = z.infer<typeof TeamRecord>;

const CatalogId = z
  .string()
  .describe(
    "Changes when the Worker's storage is replaced, or what the caller may see changes. Revisions count within it.",
  );

/** It is sent and stored as `era`. */
const Epoch = z
  .string()
  .describe("The revision's epoch. Storage that is rewound uses revision numbers again, but in a new epoch.");

export const CatalogHead = z.object({ catalog: CatalogId, era: Epoch, revision: Revision }).meta({ id: "Catalog" });
export type CatalogHead = z.infer<typeof CatalogHead>;

export const RecordsQuery = z.object({
  since: z.coerce.number().int().nonnegative().default(0).describe("List only what changed after this revision."),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageRecords).default(LIMITS.pageRecords),
});

/** What is sent whole whenever any of it has changed. Each start reads it, so `z.lazy` puts off the lists' schemas. */
export const Policy = z.object({
  views: z.array(z.lazy(() => TeamView)),
  revocations: z
    .array(z.lazy(() => Revocation))
    .describe("Revoked content, under each name and version that has had it."),
  unrevoked: z.array(SnapshotId).default([]).describe("Content whose revocation was lifted."),
  rollbacks: z.array(z.object({ name: RecordName, version: z.int(), restores: z.int() })),
  scopes: z.array(z.lazy(() => RepositoryScope)).default([]),
});
export type Policy = z.infer<typeof Policy>;

export const RecordsPage = z
  .object({
    catalog: CatalogId,
    era: Epoch,
    continues: z.string().describe("The epoch of `since`. A reader who holds another `era` must start again from 0."),
    revision: Revision.describe("What this page brings the reader up to: the next request's `since`."),
    more: z.boolean(),
    records: z.array(TeamRecord),
    removed: z.array(RecordName),
    policy: Policy.optional().describe("Every View, revocation, rollback and scope, if any has changed after `since`."),
  })
  .meta({ id: "RecordsPage" });
export type RecordsPage = z.infer<typeof RecordsPage>;

export const VersionsQuery = z.object({
  before: z.coerce.number().int().positive().optional().describe("List only versions below this one."),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageRecords).default(100),
});

export const VersionsPage = z
  .object({
    versions: z.array(
      z.object({
        version: z.int().positive(),
        snapshot: SnapshotId,
        publishedAt: z.iso.datetime(),
        publishedBy: z.string(),
        approvedBy: z.string().optional(),
        restores: z.int().optional().describe("The version whose content a rollback brought back."),
        revoked: z.string().optional().describe("The reason, if it is revoked."),
        erased: z.boolean().optional().describe("Its files are gone for good."),
        trial: z.boolean().optional().describe("The caller has it as a tester."),
        origin: StoredOrigin.optional(),
      }),
    ),
    more: z.boolean(),
  })
  .meta({ id: "VersionsPage" });
export type VersionsPage = z.infer<typeof VersionsPage>;

/** The entity tag of every listing at one state of the catalog. */
export const etagOf = ({ catalog, era: epoch, revision }: CatalogHead): string => `"${catalog}.${epoch}.${revision}"`;
