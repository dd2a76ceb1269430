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

/** Why the caller cannot have these files. Anyone can submit a snapshot's id, so having done so is no right to them. */
function withheld(
  { history, records }: Store,
  snapshot: string,
  { role }: Caller,
): "erased" | "revoked" | "removed" | undefined {
  if (history.revocationOf(snapshot)?.erased) return "erased";
  if (role === "admin") return undefined;
  if (history.isRevoked(snapshot)) return "revoked";
  if (history.servedAs(snapshot).length > 0 && !records.serves(snapshot)) return "removed";
}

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
export function assess(store: Store, submission: Submission, caller: Caller): Review {
  const { history, records, reviews, publisher } = store;
  const { name, snapshot, state, submittedBy, liveVersion } = submission;
  const why = withheld(store, snapshot, caller);
  const review = {
    ...submission,
    description: why ? "" : submission.description,
    erased: why === "erased",
    findingCounts: why ? null : reviews.findingCounts(name, snapshot),
  };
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
  return { reviews: submissions.map((submission) => assess(store, submission, caller)), more };
}

export const reviewOf = (store: Store, id: number, caller: Caller): Review =>
  assess(store, store.reviews.get(id, caller), caller);

/** A submission's files, if the caller may see them. */
export async function filesOf(store: Store, { snapshot }: Review, caller: Caller): Promise<SnapshotFile[]> {
  const why = withheld(store, snapshot, caller);
  if (!why) return store.snapshots.files(snapshot);
  store.history.assertNotRevoked(snapshot);
  throw new SluiceError("not_found", `An admin ${why} this content.`);
}

/** A submission with its diff, and all that the checks find. */
export async function reviewDetail(store: Store, id: number, caller: Caller): Promise<ReviewDetail> {
  const review = reviewOf(store, id, caller);
  const { name, snapshot, state, liveVersion, baseVersion } = review;
  const why = withheld(store, snapshot, caller);
  if (why && why !== "revoked")
    return { ...review, findings: [], changes: [], noDiff: `An admin ${why} this content.` };

  const files = await filesOf(store, review, caller);
  const { file, entry } = entryIn(files);
  const inFiles = findingsIn(files, name);
  const thefts = theftFindings(await store.thefts.by([contenderOf(name, entry)]), file, entry.lines.description);
  const checked = { ...review, findingCounts: countsOf(inFiles), findings: [...inFiles, ...thefts] };

  const against = state === "pending" ? liveVersion : baseVersion;
  const base = against && store.history.get(name, against).snapshot;
  const whyNoBase = base && withheld(store, base, caller);
  if (whyNoBase) {
    return { ...checked, changes: [], noDiff: `An admin ${whyNoBase} version ${against}, which this was a change to.` };
  }
  return { ...checked, changes: changesBetween(base ? await store.snapshots.files(base) : [], files) };
}
