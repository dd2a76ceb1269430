import { type Finding, isSerious } from "../../shared/api/checks.ts";
import type { FindingCount, Review, ReviewDetail, ReviewsPage, ReviewsQuery } from "../../shared/api/reviews.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { findKeys } from "../../shared/checks/keys.ts";
import { contenderOf, findWarnings, theftFindings } from "../../shared/checks/warnings.ts";
import { SluiceError } from "../../shared/errors.ts";
import { changesBetween } from "../../shared/records/changes.ts";
import { entryIn } from "../../shared/records/entry.ts";
import type { SnapshotFile } from "../../shared/records/snapshot.ts";
import { revocationIn } from "./publish-rules.ts";
import type { Submission } from "./reviews.ts";
import type { Store } from "./store.ts";

const isErased = ({ history }: Store, snapshot: string): boolean => history.revocationOf(snapshot)?.erased === true;

/** The checks run again here, since the submitter's client may have skipped them. */
function findingsIn(files: SnapshotFile[], name: string): Finding[] {
  const { file, entry } = entryIn(files);
  return [...findKeys(files), ...findWarnings(files, file, entry, name)];
}

const countsOf = (findings: Finding[]): FindingCount[] =>
  [...Map.groupBy(findings, ({ check }) => check)].map(([check, list]) => ({
    check,
    count: list.length,
    serious: list.some(isSerious),
  }));

/** Checks the waiting submissions that have no counts yet, so that each archive is unpacked for that only once. */
export async function countFindings(store: Store, submissions: Submission[]): Promise<void> {
  for (const { name, snapshot, state } of submissions) {
    if (state !== "pending" || store.reviews.findingCounts(name, snapshot)) continue;
    try {
      store.reviews.noteFindings(name, snapshot, countsOf(findingsIn(await store.snapshots.files(snapshot), name)));
    } catch (error) {
      // One whose archive is lost stays without counts, which keeps it out of any bulk approval.
      if (!(error instanceof SluiceError)) throw error;
    }
  }
}

/** Adds what the checks found, and what approving it now would do. */
export function assess(store: Store, submission: Submission): Review {
  const { history, records, reviews, publisher } = store;
  const { name, snapshot, state, submittedBy, liveVersion } = submission;
  const erased = isErased(store, snapshot);
  const review = { ...submission, erased, findingCounts: reviews.findingCounts(name, snapshot) };
  if (state !== "pending") return { ...review, nextVersion: null, warnings: [] };
  if (records.find(name)?.snapshot === snapshot) return { ...review, nextVersion: liveVersion, warnings: [] };
  const revoked = revocationIn(history, name, snapshot);
  const objections = revoked ? [revoked] : publisher.precedents.against(name, snapshot, submittedBy);
  return {
    ...review,
    nextVersion: revoked ? null : history.latest(name) + 1,
    warnings: objections.map(({ message }) => message),
  };
}

export async function reviewsPage(store: Store, query: ReviewsQuery, caller: Caller): Promise<ReviewsPage> {
  const { submissions, more } = store.reviews.page(query, caller);
  await countFindings(store, submissions);
  return { reviews: submissions.map((submission) => assess(store, submission)), more };
}

/** A submission whose content the caller may see. Once that is revoked, only an admin may; an erased one has none. */
export function readableReview(store: Store, id: number, caller: Caller): Review {
  const review = assess(store, store.reviews.get(id, caller));
  if (caller.role !== "admin" && !review.erased) store.history.assertNotRevoked(review.snapshot);
  return review;
}

/** A submission with its diff, and all that the checks find. */
export async function reviewDetail(store: Store, id: number, caller: Caller): Promise<ReviewDetail> {
  const review = readableReview(store, id, caller);
  if (review.erased)
    return { ...review, findings: [], changes: [], noDiff: "An admin erased this submission's files." };

  const { name, snapshot, state, liveVersion, baseVersion } = review;
  const against = state === "pending" ? liveVersion : baseVersion;
  const base = against ? store.history.get(name, against).snapshot : undefined;
  const isBaseErased = base !== undefined && isErased(store, base);
  if (base && !isBaseErased && caller.role !== "admin") store.history.assertNotRevoked(base);
  const files = await store.snapshots.files(snapshot);
  const { file, entry } = entryIn(files);
  const inFiles = findingsIn(files, name);
  const thefts = theftFindings(await store.thefts.by([contenderOf(name, entry)]), file, entry.lines.description);
  const checked = { ...review, findingCounts: countsOf(inFiles), findings: [...inFiles, ...thefts] };
  if (isBaseErased) {
    return { ...checked, changes: [], noDiff: `An admin erased version ${against}, which this was a change to.` };
  }
  return { ...checked, changes: changesBetween(base ? await store.snapshots.files(base) : [], files) };
}
