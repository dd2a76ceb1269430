import { Hono } from "hono";
import {
  describeTerms,
  isStale,
  REVIEW_STATES,
  type Review,
  ReviewsQuery,
  whySingly,
} from "../../../../shared/api/reviews.ts";
import { allow } from "../../../http/auth.ts";
import type { ApiEnv } from "../../../http/router.ts";
import { reviewsPage } from "../../../store/review-detail.ts";
import { type Draft, listOf, query, submit } from "../../http/input.ts";
import { confirm, may, type PageContext } from "../../http/session.ts";
import { href } from "../../paths.ts";
import { ErrorNotice, Message } from "../../ui/notice.tsx";
import { Card, Empty, Heading, Tabs } from "../../ui/page.tsx";
import { LogPager, PAGE_SIZE } from "../../ui/pager.tsx";
import { Summary } from "../../ui/record-list.tsx";
import { Lines, Time } from "../../ui/values.tsx";
import { FindingBadges, ReviewBadges } from "./badges.tsx";
import { Fate } from "./fate.tsx";
import { applyVerdict } from "./verdict.ts";
import { VerdictFields } from "./verdict-fields.tsx";

const LABELS = {
  pending: "Waiting",
  approved: "Approved",
  rejected: "Rejected",
  superseded: "Superseded",
  withdrawn: "Withdrawn",
  all: "All",
};

/** Why the queue leaves a submission to its own page. */
const whyApart = (review: Review) => whySingly(review) ?? (isStale(review) ? "is out of date" : undefined);

const isSelectable = (review: Review) => review.canDecide && !whyApart(review);

/** `selected` is absent where nothing can be decided. */
const Row = ({ review, selected }: { review: Review; selected?: string[] }) => (
  <li>
    {selected && (
      <input
        type="checkbox"
        name="ids"
        value={review.id}
        checked={isSelectable(review) && selected.includes(String(review.id))}
        disabled={!isSelectable(review)}
        aria-label={`Select ${review.name}`}
      />
    )}
    <div>
      <div class="line">
        <a class="name" href={href(["reviews", review.id])}>
          {review.name}
        </a>
        <ReviewBadges review={review} />
        <FindingBadges review={review} />
      </div>
      <Summary text={review.description} />
      {review.warnings.map((warning) => (
        <p class="caution">
          <Message text={warning} />
        </p>
      ))}
      <Fate review={review} />
      <p class="quiet">
        #{review.id} from {review.submittedBy}, <Time at={review.submittedAt} />
        {describeTerms(review) && ` · ${describeTerms(review).slice(0, -1)}`}
        {review.reason && <Lines text={` · ${review.decidedBy}: ${review.reason}`} />}
        {review.nextVersion && ` · v${review.nextVersion} will be live if it is approved`}
        {selected && review.canDecide && whyApart(review) && ` · It ${whyApart(review)}, so open it to decide`}
      </p>
    </div>
  </li>
);

const NoReviews = ({ state }: ReviewsQuery) => (
  <Empty title={state === "pending" ? "Nothing is waiting" : "No such submissions"}>
    <p>
      When a contributor runs <code>sluice publish</code>, the change waits here. No agent gets it until its maintainers
      or an admin approve, except on trial.
    </p>
  </Empty>
);

async function queuePage(c: PageContext, filters: ReviewsQuery, { values, error }: Draft = {}) {
  const { reviews, more } = await reviewsPage(c.var.store, { ...filters, limit: PAGE_SIZE });
  const canDecide = may(c, "maintain") && filters.state === "pending" && reviews.length > 0;
  const tabs = [...REVIEW_STATES, "all" as const].map((state) => ({
    label: LABELS[state],
    href: href(["reviews"], { state }),
    isCurrent: state === filters.state,
  }));
  const selectAll = (
    <label class="check">
      <input type="checkbox" aria-label="Select all" data-select-all hidden /> Submissions
    </label>
  );
  return c.render(
    <>
      <Heading
        title="Reviews"
        lead={
          may(c, "maintain")
            ? "Open a submission to see its diff and what the checks found."
            : "Your submissions, and what became of them."
        }
      />
      <Tabs label="State" tabs={tabs} />
      <ErrorNotice error={error} />
      {/* After Back a browser restores ticks by position, and the rows may have moved. */}
      <form method="post" action={href(["reviews"], { before: filters.before })} autocomplete="off">
        <Card title={canDecide && selectAll}>
          {reviews.length === 0 && <NoReviews {...filters} />}
          <ul class="rows">
            {reviews.map((review) => (
              <Row review={review} selected={canDecide ? listOf(values?.ids) : undefined} />
            ))}
          </ul>
          {canDecide && (
            <footer>
              <VerdictFields reason={values?.reason} suffix=" selected" />
            </footer>
          )}
        </Card>
      </form>
      <LogPager more={more} last={reviews.at(-1)?.id} />
    </>,
    { title: "Reviews" },
  );
}

export const queue = new Hono<ApiEnv>().basePath("/reviews");

queue.get("/", allow("submit"), query(ReviewsQuery), (c) => queuePage(c, c.req.valid("query")));

// There is no forcing in bulk: each submission that is out of date has a diff to be read first.
queue.post("/", allow("maintain"), query(ReviewsQuery), (c) =>
  submit(
    c,
    async (values) =>
      confirm(c, href(["reviews"]), await applyVerdict(c, listOf(values.ids).map(Number), values, { bulk: true })),
    (draft) => queuePage(c, c.req.valid("query"), draft),
  ),
);
