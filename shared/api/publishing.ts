import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { Problem } from "./errors.ts";
import { Revision, SnapshotId } from "./records.ts";
import { HomeId, Origin, Subscription } from "./subscriptions.ts";
import { Ownership } from "./teams.ts";
import { Testers, Trial } from "./trials.ts";

export const UploadResult = z
  .object({ snapshots: z.array(z.object({ snapshot: z.string(), error: Problem.optional() })) })
  .meta({ id: "UploadResult" });
export type UploadResult = z.infer<typeof UploadResult>;

const Change = z.object({
  name: RecordName,
  snapshot: SnapshotId,
  origin: Origin.extend({
    location: z.string().max(2000).optional().describe("Without a subscription: the repository or the folder."),
    home: HomeId.optional(),
  }).optional(),
  equivalents: z
    .array(SnapshotId)
    .max(8)
    .optional()
    .describe("Its content under other names or without its layout. Their revocation holds for it too."),
});

export const PublishRequest = z
  .object({
    base: Revision.describe("The revision read when the publish started. A record changed since then is a conflict."),
    dryRun: z.boolean().default(false),
    owner: Ownership.shape.owner.describe("The team that is to own these records. If absent, each keeps its own."),
    private: Ownership.shape.private.describe("Whether they are to be private. If absent, each stays as it is."),
    trial: Testers.optional().describe(
      "Submits the records and starts a trial of each. With no testers, for the caller.",
    ),
    subscription: Subscription.optional().describe("The upstream that these records mirror."),
    adopt: z.boolean().optional().describe("Lets a mirror take over records that came from elsewhere."),
    allowSecrets: z.boolean().optional().describe("Publishes records that hold what looks like a key."),
    force: z.boolean().optional().describe("Publishes older content although that undoes a later change or rollback."),
    prune: z
      .array(RecordName)
      .max(LIMITS.publishRecords)
      .optional()
      .describe("Records of the mirror that have left its upstream. They are removed until they return. Admins only."),
    records: z
      .array(Change)
      .max(LIMITS.publishRecords)
      .refine((records) => new Set(records.map(({ name }) => name)).size === records.length, "Give each name once"),
  })
  .meta({ id: "PublishRequest" });
export type PublishRequest = z.infer<typeof PublishRequest>;

const Warning = z.string().optional().describe("The earlier decisions that this goes against.");

const Replaced = z
  .object({ version: z.int(), publishedBy: z.string(), location: z.string(), ref: z.string() })
  .describe("The live version that this takes the place of, if that came from another origin.");
export type Replaced = z.infer<typeof Replaced>;

const Outcome = z.discriminatedUnion("status", [
  z.object({
    name: RecordName,
    status: z.enum(["new", "changed", "unchanged"]),
    version: z.int().positive(),
    uploaded: z.boolean().describe("Whether the Worker holds the snapshot. False only in a dry run."),
    warning: Warning,
    replaces: Replaced.optional(),
    ownership: Ownership.optional().describe("Its owner and privacy, if this publish sets or changes them."),
    withdrawn: z.int().optional().describe("The caller's submission that publishing the live content takes back."),
  }),
  z.object({
    name: RecordName,
    status: z.literal("pending"),
    review: z.int().optional().describe("The id under which it waits. A dry run may have none."),
    trial: Trial.optional(),
    reviewers: z.string().optional().describe("The team whose maintainers decide. With none, admins do."),
    uploaded: z.boolean(),
    warning: Warning,
    replaces: Replaced.optional(),
  }),
  z.object({
    name: RecordName,
    status: z.literal("refused"),
    error: Problem,
    held: z
      .literal(true)
      .optional()
      .describe("An admin keeps it out of the mirror, or another mirror has the same. The sync has not failed."),
    takenBy: RecordName.optional().describe("The other mirror that has the name."),
  }),
]);
export type Outcome = z.infer<typeof Outcome>;

export const PublishResult = z
  .object({
    revision: Revision,
    records: z.array(Outcome),
    pruned: z
      .array(RecordName)
      .optional()
      .describe("Those of `prune` that were still the mirror's, and unchanged since `base`."),
  })
  .meta({ id: "PublishResult" });
export type PublishResult = z.infer<typeof PublishResult>;
