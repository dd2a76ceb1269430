import type { Child } from "hono/jsx";
import { useRequestContext } from "hono/jsx-renderer";
import type { Review } from "../../../../shared/api/reviews.ts";
import type { ApiEnv } from "../../../http/router.ts";
import type { Store } from "../../../store/store.ts";
import { href, recordHref } from "../../paths.ts";

const RIVALS_NAMED = 10;

const ReviewLink = ({ id }: { id: number }) => <a href={href(["reviews", id])}>#{id}</a>;

function whileWaiting({ reviews, history, records }: Store, { id, name }: Review): Child[] {
  const { submissions } = reviews.page({ name, state: "pending", limit: RIVALS_NAMED });
  const rivals = submissions.filter((other) => other.id !== id);
  const gone = history.newest(name) && !records.find(name) && (records.isRemoved(name) ? "removed" : "revoked");
  return [
    ...rivals.map((rival) => (
      <>
        It has a rival for this name: <ReviewLink id={rival.id} /> from {rival.submittedBy}.
      </>
    )),
    gone && (
      <>
        The record <a href={recordHref(name, "history")}>was {gone}</a>, and no version is live.
      </>
    ),
  ];
}

function sinceApproval({ history, records }: Store, { name, snapshot, baseVersion }: Review): Child {
  const next = history.after(name, baseVersion ?? 0, snapshot);
  if (records.find(name)?.snapshot === snapshot || !history.newest(name)) return undefined;
  const what = history.isRevoked(snapshot)
    ? "revoked"
    : next
      ? `${next.restores ? "rolled back" : "replaced"} in version ${next.version}`
      : records.isRemoved(name) && "removed";
  return (
    what && (
      <>
        It has since been <a href={recordHref(name, "history")}>{what}</a>.
      </>
    )
  );
}

function successorOf({ reviews }: Store, { id }: Review): Child {
  const next = reviews.successorOf(id);
  return (
    next && (
      <>
        Its place was taken by <ReviewLink id={next} />.
      </>
    )
  );
}

/** What has happened around a submission that its state does not say. */
export function Fate({ review }: { review: Review }) {
  const store = useRequestContext<ApiEnv>().var.store.published;
  const lines = [
    ...(review.state === "pending" ? whileWaiting(store, review) : []),
    review.state === "approved" && sinceApproval(store, review),
    review.state === "superseded" && successorOf(store, review),
  ];
  return (
    <>
      {lines.filter(Boolean).map((line) => (
        <p class="caution">{line}</p>
      ))}
    </>
  );
}
