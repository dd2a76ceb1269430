import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";

export const Version = z.int().positive();
export const REASON_CHARS = 500;
export const Reason = z.string().trim().max(REASON_CHARS).default("");

export const RollbackRequest = z
  .object({ to: Version.optional().describe("By default, the last good version before the live one."), reason: Reason })
  .meta({ id: "RollbackRequest" });
export type RollbackRequest = z.infer<typeof RollbackRequest>;

export const RevokeRequest = z
  .object({ version: Version.optional().describe("Without it, the name and all its versions."), reason: Reason })
  .meta({ id: "RevokeRequest" });
export type RevokeRequest = z.infer<typeof RevokeRequest>;

export const ReasonRequest = z.object({ reason: Reason }).meta({ id: "ReasonRequest" });
export type ReasonRequest = z.infer<typeof ReasonRequest>;

export const EraseRequest = z.object({ version: Version, reason: Reason }).meta({ id: "EraseRequest" });

export const Action = z.enum(["rollback", "revoke", "unrevoke", "remove", "erase"]);
export type Action = z.infer<typeof Action>;

/** What a maintainer does to a record or to a submission. A rollback's `version` is the one to go back to. */
export const Change = z
  .union([
    z.object({ action: Action, name: RecordName, version: Version.optional() }),
    z.object({ action: z.literal("erase"), review: z.int() }),
  ])
  .meta({ id: "Change" });
export type Change = z.infer<typeof Change>;

const LiveVersion = z.object({
  name: RecordName,
  version: Version.nullable().describe("The live version after the change, if there is one."),
  restores: Version.optional().describe("The version whose content a rollback brought back."),
});
export type LiveVersion = z.infer<typeof LiveVersion>;

const Effect = LiveVersion.extend({
  before: Version.nullable().describe("The live version before the change."),
  versions: z.array(Version).describe("Those whose content the change revokes, erases or lets be served again."),
});
export type Effect = z.infer<typeof Effect>;

/** Clients that are generated from the OpenAPI document know it as `Standing`. */
export const Outcome = Effect.extend({
  others: z.array(Effect).describe("The other records that have that content."),
  reviews: z.array(z.int()).describe("The waiting submissions that an erasure rejects."),
  remaining: z
    .array(z.object({ name: RecordName, version: Version.nullable() }))
    .describe("The revocations that still hold for content that was unrevoked."),
  isRepeat: z.boolean().describe("It was done already, and nothing changes."),
}).meta({ id: "Standing" });
export type Outcome = z.infer<typeof Outcome>;

export const PageQuery = {
  before: z.coerce.number().int().positive().optional().describe("List only ids below this one."),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageRecords).default(100),
};

export const AuditQuery = z.object({ ...PageQuery, target: z.string().optional(), actor: z.string().optional() });
export type AuditQuery = z.infer<typeof AuditQuery>;

export const AuditEntry = z
  .object({
    id: z.int(),
    at: z.iso.datetime(),
    actor: z.string().describe("The name of the person or job."),
    account: z.string().nullish().describe("Their id, which tells apart those who have had one name."),
    action: z.string(),
    target: z.string(),
    detail: z.string(),
  })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;

export const AuditPage = z.object({ entries: z.array(AuditEntry), more: z.boolean() }).meta({ id: "AuditPage" });
export type AuditPage = z.infer<typeof AuditPage>;
