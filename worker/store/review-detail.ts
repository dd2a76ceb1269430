import type { Review, ReviewDetail } from "../../shared/api/reviews.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { findKeys } from "../../shared/checks/keys.ts";
import { contenderOf, findWarnings, theftFindings } from "../../shared/checks/warnings.ts";
import { changesBetween } from "../../shared/records/changes.ts";
import { entryIn } from "../../shared/records/entry.ts";
import type { Store } from "./store.ts";

/** A submission whose content the caller may see. Once that is revoked, only an admin may. */
export function readableReview({ reviews, history }: Store, id: number, caller: Caller): Review {
  const review = reviews.get(id, caller);
  if (caller.role !== "admin") history.assertNotRevoked(review.snapshot);
  return review;
}

/** A submission with its diff, and the checks run again here, since the submitter's client may have skipped them. */
export async function reviewDetail(store: Store, id: number, caller: Caller): Promise<ReviewDetail> {
  const review = readableReview(store, id, caller);
  const { name, state, liveVersion, baseVersion } = review;
  const against = state === "pending" ? liveVersion : baseVersion;
  const base = against && store.history.get(name, against).snapshot;
  if (base && caller.role !== "admin") store.history.assertNotRevoked(base);
  const files = await store.snapshots.files(review.snapshot);
  const { file, entry } = entryIn(files);
  const findings = [
    ...findKeys(files),
    ...findWarnings(files, file, entry, name),
    ...theftFindings(await store.thefts.by([contenderOf(name, entry)]), file, entry.lines.description),
  ];
  return { ...review, findings, changes: changesBetween(base ? await store.snapshots.files(base) : [], files) };
}
