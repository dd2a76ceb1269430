import { type Finding, isSerious } from "../../shared/api/checks.ts";
import type { FindingCount, Review, ReviewDetail, ReviewsPage, ReviewsQuery } from "../../shared/api/reviews.ts";
import { describeOwnership } from "../../shared/api/teams.ts";
import { contenderOf, overlapFindings } from "../../shared/checks/contenders.ts";
import { findKeys } from "../../shared/checks/keys.ts";
import { findWarnings } from "../../shared/checks/warnings.ts";
import { SluiceError } from "../../shared/errors.ts";
import { changesBetween } from "../../shared/records/changes.ts";
import { entryIn } from "../../shared/records/entry.ts";
import type { SnapshotFile } from "../../shared/records/snapshot.ts";
import { can } from "../access/can.ts";
import { amended, isSameOwnership } from "./ownerships.ts";
import type { Submission } from "./reviews.ts";
import type { Store } from "./store.ts";

/** Why the caller cannot have these files. Anyone can submit the id of one that was served, so having done so is no right to them. */
export function withheld(
  { history, records, governance, principal }: Store,
  snapshot: string,
): "erased" | "revoked" | "removed" | undefined {
  if (history.revocationOf(snapshot)?.erased) return "erased";
  const served = history
    .servedAs(snapshot)
    .filter(({ name, version }) => !history.triedVersions(name).includes(version));
  const decides = history.servedAs(snapshot).some(({ name }) => governance.maintains(name));
  if (can(principal, "administer") || decides) return undefined;
  if (history.isRevoked(snapshot)) return "revoked";
  if (served.length > 0 && !records.serves(snapshot)) return "removed";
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
function assess({ published: store }: Store, submission: Submission): Review {
  const { history, records, reviews, trials, publisher } = store;
  const { name, snapshot, state, liveVersion } = submission;
  const why = withheld(store, snapshot);
  const review = {
    ...submission,
    description: why ? "" : submission.description,
    trial: trials.of(submission),
    erased: why === "erased",
    canDecide: state === "pending" && !publisher.whyNotApprove(submission),
    findingCounts: why ? null : reviews.findingCounts(name, snapshot),
  };
  if (state !== "pending") return { ...review, nextVersion: null, warnings: [] };
  if (records.find(name)?.snapshot === snapshot) return { ...review, nextVersion: liveVersion, warnings: [] };
  const { revoked, precedents } = publisher.objectionsTo(submission);
  return {
    ...review,
    nextVersion: revoked ? null : history.next(name, snapshot),
    warnings: [...(revoked ? [revoked] : precedents).map(({ message }) => message), ...transferBy(store, submission)],
  };
}

/** A change of owner or privacy is in no diff, so it is said apart. */
function transferBy({ records, ownerships }: Store, { name, owner, private: isPrivate }: Submission): string[] {
  const held = ownerships.of(name);
  const next = amended(held, { owner, private: isPrivate });
  if (!records.has(name) || isSameOwnership(held, next)) return [];
  const reveals = held.private && !next.private ? " Everyone would see it, earlier versions included." : "";
  return [`"${name}" is ${describeOwnership(held)}, and would be ${describeOwnership(next)}.${reveals}`];
}

export async function reviewsPage(store: Store, query: ReviewsQuery): Promise<ReviewsPage> {
  const { submissions, more } = store.reviews.page(query);
  await countFindings(store, submissions);
  return { reviews: submissions.map((submission) => assess(store, submission)), more };
}

export const reviewOf = (store: Store, id: number): Review => assess(store, store.reviews.get(id));

/** A submission's files, if the caller may see them. */
export async function filesOf({ published: store }: Store, { snapshot }: Review): Promise<SnapshotFile[]> {
  const why = withheld(store, snapshot);
  if (!why) return store.snapshots.files(snapshot);
  store.history.assertNotRevoked(snapshot);
  throw new SluiceError("not_found", `This content was ${why}.`);
}

/** A submission with its diff, or that of `only` one file, and all that the checks find. */
export async function reviewDetail({ published: store }: Store, id: number, only?: string): Promise<ReviewDetail> {
  const assessed = reviewOf(store, id);
  const review = { ...assessed, comparison: store.trialControl.compare(assessed) };
  const { name, snapshot, state, liveVersion, baseVersion } = review;
  const why = withheld(store, snapshot);
  if (why && why !== "revoked") return { ...review, findings: [], changes: [], noDiff: `This content was ${why}.` };

  const files = await filesOf(store, review);
  const read = entryIn(files);
  const inFiles = findingsIn(files, name);
  const compared = await store.checks.of({ records: [contenderOf(name, read)] });
  const overlaps = overlapFindings(compared, read.file, read.entry.lines.description);
  const checked = { ...review, findingCounts: countsOf(inFiles), findings: [...inFiles, ...overlaps] };

  const against = state === "pending" ? liveVersion : baseVersion;
  const base = against && store.history.get(name, against).snapshot;
  const whyNoBase = base && withheld(store, base);
  if (whyNoBase) {
    return { ...checked, changes: [], noDiff: `Version ${against}, which this was a change to, was ${whyNoBase}.` };
  }
  return { ...checked, changes: changesBetween(base ? await store.snapshots.files(base) : [], files, only) };
}
