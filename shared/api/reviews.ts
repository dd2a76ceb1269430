import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { Finding } from "./checks.ts";
import { Problem } from "./errors.ts";
import { PageQuery, Reason, Version } from "./governance.ts";
import { SnapshotId } from "./records.ts";

export const REVIEW_STATES = ["pending", "approved", "rejected", "superseded"] as const;

export const Review = z
  .object({
    id: z.int(),
    name: RecordName,
    description: z.string(),
    snapshot: SnapshotId,
    state: z.enum(REVIEW_STATES),
    baseVersion: Version.nullable().describe("What was live when it was submitted."),
    liveVersion: Version.nullable(),
    upstream: z.string().nullable().describe("Where it is mirrored from."),
    submittedAt: z.iso.datetime(),
    submittedBy: z.string(),
    decidedAt: z.iso.datetime().nullable(),
    decidedBy: z.string().nullable(),
    reason: z.string(),
  })
  .meta({ id: "Review" });
export type Review = z.infer<typeof Review>;

/** Whether approving would undo a change that its author never saw. */
export const isStale = ({ state, baseVersion, liveVersion }: Review): boolean =>
  state === "pending" && baseVersion !== liveVersion;

export const ReviewsQuery = z.object({
  ...PageQuery,
  state: z.enum([...REVIEW_STATES, "all"]).default("pending"),
  name: RecordName.optional(),
});
export type ReviewsQuery = z.infer<typeof ReviewsQuery>;

export const ReviewsPage = z.object({ reviews: z.array(Review), more: z.boolean() }).meta({ id: "ReviewsPage" });
export type ReviewsPage = z.infer<typeof ReviewsPage>;

export const FileChange = z
  .object({
    path: z.string(),
    change: z.enum(["added", "removed", "changed"]),
    note: z.string().optional().describe("What the hunks do not show, such as a binary file or a new mode."),
    hunks: z.array(z.object({ oldStart: z.int(), newStart: z.int(), lines: z.array(z.string()) })),
  })
  .meta({ id: "FileChange" });
export type FileChange = z.infer<typeof FileChange>;

export const ReviewDetail = z
  .object({
    ...Review.shape,
    findings: z.array(Finding),
    changes: z.array(FileChange).describe("Against the live version, or once decided, against `baseVersion`."),
  })
  .meta({ id: "ReviewDetail" });
export type ReviewDetail = z.infer<typeof ReviewDetail>;

export const VerdictRequest = z
  .object({
    ids: z.array(z.int()).max(LIMITS.publishRecords),
    verdict: z.enum(["approve", "reject"]),
    reason: Reason,
    force: z.boolean().default(false).describe("Approve even if the record has changed since the submission."),
  })
  .meta({ id: "VerdictRequest" });
export type VerdictRequest = z.infer<typeof VerdictRequest>;

export const VerdictResult = z
  .object({
    reviews: z.array(
      z.object({ id: z.int(), name: z.string().optional(), version: Version.optional(), error: Problem.optional() }),
    ),
  })
  .meta({ id: "VerdictResult" });
export type VerdictResult = z.infer<typeof VerdictResult>;
