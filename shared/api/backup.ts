import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { FeedbackId, FeedbackKind } from "./feedback.ts";
import { Version } from "./governance.ts";
import { CatalogHead, SnapshotId } from "./records.ts";
import { REVIEW_STATES } from "./reviews.ts";
import { Patterns } from "./scopes.ts";
import { Origin, Subscription } from "./subscriptions.ts";
import { TeamName } from "./teams.ts";
import { AccountKind, Role } from "./tokens.ts";
import { ViewName, ViewRequest } from "./views.ts";

export const BACKUP_FORMAT = 3;

const time = z.iso.datetime();
const text = z.string();
const bit = z.literal([0, 1]);
const count = z.int().nonnegative();
/** An earlier format has names alone, and the Worker works out the ids. */
const accountId = text.nullable().default(null);

const jsonOf = (schema: z.ZodType) =>
  text.refine((json) => {
    try {
      return schema.safeParse(JSON.parse(json)).success;
    } catch {
      return false;
    }
  }, "Must be the JSON that Sluice wrote");

/** The rows of a backup. What can be worked out from a snapshot, such as its description and the index, is left out. */
export const BACKUP_ROWS = {
  versions: z
    .object({
      name: RecordName,
      version: Version,
      snapshot: SnapshotId,
      published_at: time,
      published_by: text,
      origin: jsonOf(Origin).nullable(),
      approved_by: text.nullable(),
      restores: Version.nullable(),
      follows_removal: bit,
    })
    .refine(({ version, restores }) => (restores ?? 0) < version, "A rollback must restore an earlier version"),
  records: z.object({
    name: RecordName,
    version: Version,
    snapshot: SnapshotId.nullable(),
    revision: Version,
    upstream: text.nullable(),
    restores: Version.nullable(),
    is_removed: bit,
  }),
  dropped_versions: z.object({ name: RecordName, version: Version, snapshot: SnapshotId }),
  revocations: z.object({
    name: RecordName,
    version: count,
    snapshot: SnapshotId,
    reason: text,
    revoked_at: time,
    revoked_by: text,
  }),
  erasures: z.object({
    snapshot: SnapshotId,
    name: RecordName,
    version: Version.nullable(),
    reason: text,
    erased_at: time,
    erased_by: text,
  }),
  reviews: z.object({
    id: Version,
    name: RecordName,
    snapshot: SnapshotId,
    base_version: Version.nullable(),
    mirror: jsonOf(z.object({ subscription: Subscription.optional(), origin: jsonOf(Origin) })).nullable(),
    state: z.enum(REVIEW_STATES),
    submitted_at: time,
    submitted_by: text,
    decided_at: time.nullable(),
    decided_by: text.nullable(),
    reason: text,
    author: accountId,
    owner: TeamName.nullable().default(null),
    is_private: bit.nullable().default(null),
  }),
  trials: z.object({
    name: RecordName,
    version: Version,
    snapshot: SnapshotId,
    review: Version,
    owner: TeamName.nullable(),
    is_private: bit,
    started_at: time,
    started_by: text,
    ended_at: time.nullable(),
  }),
  ownerships: z.object({ name: RecordName, owner: TeamName.nullable(), is_private: bit }),
  scopes: z.object({ name: RecordName, only_in: jsonOf(Patterns), required_in: jsonOf(Patterns) }),
  teams: z.object({ name: TeamName }),
  accounts: z.object({ id: text, name: text, kind: AccountKind, created_at: time, closed_at: time.nullable() }),
  members: z.object({ account: text, team: TeamName, from_provider: bit, is_maintainer: bit }),
  identities: z.object({ issuer: text, subject: text, account: text }),
  last_ids: z.object({ name: z.literal("reviews"), seq: count }),
  subscriptions: z.object({ name: RecordName, definition: jsonOf(Subscription), synced_at: time }),
  views: z.object({ name: ViewName, filter: jsonOf(ViewRequest), is_default: bit }),
  shares: z.object({
    hash: text,
    view: text,
    created_at: time,
    created_by: text,
    revoked_at: time.nullable(),
    maker: accountId,
  }),
  tokens: z.object({
    hash: text,
    name: text,
    role: Role,
    created_at: time,
    expires_at: time.nullable(),
    revoked_at: time.nullable(),
    account: accountId,
    maker: accountId,
  }),
  audit: z.object({ at: time, actor: text, action: text, target: text, detail: text, account: accountId }),
  feedback: z.object({
    id: FeedbackId,
    kind: FeedbackKind,
    name: RecordName.nullable(),
    version: Version.nullable(),
    team: TeamName.nullable(),
    note: text,
    author: text,
    sent_at: time,
    sent_by: text,
    done_at: time.nullable(),
    done_by: text.nullable(),
  }),
  savings: z.object({
    day: z.iso.date(),
    output_baseline: count,
    output_added: count,
    skills_baseline: count,
    skills_added: count,
    tools_added: count,
  }),
  usage: z.object({
    day: z.iso.date(),
    name: RecordName,
    version: Version,
    offered: count,
    loaded: count,
    named: count,
  }),
};

export type Part = keyof typeof BACKUP_ROWS;
export const PARTS = Object.keys(BACKUP_ROWS) as Part[];
export const Part = z.enum(PARTS);

const Rows = z.array(z.record(text, z.union([text, z.number(), z.null()]))).max(LIMITS.pageRecords);
export type Rows = z.infer<typeof Rows>;

export const BackupPage = z
  .object({
    format: z.int(),
    mark: text.describe("Changes with the catalog. Pages with different marks do not belong together."),
    rows: Rows,
    next: text.optional().describe("The next page's `after`."),
  })
  .meta({ id: "BackupPage" });
export type BackupPage = z.infer<typeof BackupPage>;

export const StageRequest = z
  .object({ offset: count.describe("How many of the part's rows come before these."), rows: Rows })
  .meta({ id: "StageRequest" });
export type StageRequest = z.infer<typeof StageRequest>;

export const RestoreRequest = z
  .object({
    format: z.int(),
    counts: z.record(Part, count).describe("How many rows of each part were staged."),
    replace: z.boolean().default(false).describe("Goes on even if the catalog is not empty."),
  })
  .meta({ id: "RestoreRequest" });
export type RestoreRequest = z.infer<typeof RestoreRequest>;

export const RestoreResult = CatalogHead.extend({
  notes: z.array(text).describe("Where the outcome differs from the backup."),
}).meta({ id: "RestoreResult" });
export type RestoreResult = z.infer<typeof RestoreResult>;

export const SnapshotIds = z
  .object({ snapshots: z.array(SnapshotId).max(LIMITS.pageRecords) })
  .meta({ id: "SnapshotIds" });
