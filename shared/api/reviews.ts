import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { Finding } from "./checks.ts";
import { Problem } from "./errors.ts";
import { PageQuery, Reason, Version } from "./governance.ts";
import { SnapshotId } from "./records.ts";
import { describeOwnership, Ownership } from "./teams.ts";
import { Comparison, Trial } from "./trials.ts";

export const REVIEW_STATES = ["pending", "approved", "rejected", "superseded", "withdrawn"] as const;

export const FindingCount = z.object({ check: Finding.shape.check, count: z.int(), serious: z.boolean() });
export type FindingCount = z.infer<typeof FindingCount>;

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
    author: z.string().nullish().describe("The id of the account that it belongs to."),
    ...Ownership.shape,
    reviewers: z.string().nullish().describe("The team whose maintainers decide. With none, admins do."),
    canDecide: z.boolean().optional().describe("Whether the caller may approve or reject it."),
    decidedAt: z.iso.datetime().nullable(),
    decidedBy: z.string().nullable(),
    reason: z.string(),
    replaces: z.int().nullable().describe("The one before it, if that was superseded or withdrawn."),
    nextVersion: Version.nullable().describe("What would be live if it were approved now."),
    warnings: z.array(z.string()).describe("The earlier decisions that approving it would go against."),
    findingCounts: z
      .array(FindingCount)
      .nullable()
      .describe(
        "What the checks find in its files, if they have run. Prompt theft and near copies are only in the detail.",
      ),
    erased: z.boolean(),
    trial: Trial.optional().describe("Its last trial, if it has had one."),
  })
  .meta({ id: "Review" });
export type Review = z.infer<typeof Review>;

/** Whether approving would undo a change that its author never saw. */
export const isStale = ({ state, baseVersion, liveVersion }: Review): boolean =>
  state === "pending" && baseVersion !== liveVersion;

/** Why a submission cannot be approved among others, as words to follow its name. */
export function whySingly({ findingCounts, warnings }: Review): string | undefined {
  if (!findingCounts) return "could not be checked";
  if (findingCounts.some(({ serious }) => serious)) return "has serious findings";
  if (warnings.length > 0) return "goes against an earlier decision";
}

const CHECK_LABELS: Record<Finding["check"], string> = {
  secret: "key",
  password: "password",
  invisible: "invisible text",
  hidden: "hidden text",
  unshown: "not shown",
  link: "link",
  placeholder: "unfilled placeholder",
  unusable: "unusable file",
  spec: "spec",
  theft: "prompt theft",
  copy: "near copy",
  example: "own prompt",
};

export const labelOf = ({ check, count = 1 }: { check: Finding["check"]; count?: number }): string =>
  count > 1 ? `${CHECK_LABELS[check]} ×${count}` : CHECK_LABELS[check];

export const describeReviewers = ({ reviewers }: Pick<Review, "reviewers">): string =>
  reviewers ? `the maintainers of ${reviewers}` : "an admin";

/** Who decides a waiting submission, and the owner and privacy that it asks for. */
export function describeTerms(review: Review): string {
  const ownership = review.owner && describeOwnership(review);
  const asked = [ownership, review.private === false && "visible to everyone"].filter(Boolean).join(" and ");
  const waits = review.state === "pending" && `It is for ${describeReviewers(review)} to decide.`;
  return [waits, asked && `It asks to be ${asked}.`].filter(Boolean).join(" ");
}

/** What approving a waiting submission would do. */
export function describeApproval({ name, liveVersion, nextVersion }: Review): string {
  if (!nextVersion) return "It cannot be approved, since it is revoked.";
  if (nextVersion === liveVersion)
    return `Approving changes nothing: version ${liveVersion} of ${name} has this content.`;
  return `Approving makes it live as version ${nextVersion} of ${name}${liveVersion ? `, in place of version ${liveVersion}` : ""}.`;
}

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
    comparison: Comparison.optional().describe("While it is on trial, its use beside the live version's."),
    findings: z.array(Finding),
    changes: z.array(FileChange).describe("Against the live version, or once decided, against `baseVersion`."),
    noDiff: z
      .string()
      .optional()
      .describe("Why `changes` is empty, when a side is erased, or is withheld from a contributor."),
  })
  .meta({ id: "ReviewDetail" });
export type ReviewDetail = z.infer<typeof ReviewDetail>;

export const VerdictRequest = z
  .object({
    ids: z.array(z.int()).max(LIMITS.publishRecords),
    verdict: z.enum(["approve", "reject"]),
    reason: Reason,
    force: z.boolean().default(false).describe("Approve even if the record has changed since the submission."),
    bulk: z
      .boolean()
      .default(false)
      .describe("Approves none that has serious findings or warnings. It always holds for several ids."),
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
