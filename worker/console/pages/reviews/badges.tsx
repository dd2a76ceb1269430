import { isStale, labelOf, type Review } from "../../../../shared/api/reviews.ts";
import { isRunning } from "../../../../shared/api/trials.ts";
import { Badge } from "../../ui/values.tsx";

const TONES = { pending: "warn", approved: "good", rejected: "bad", superseded: "plain", withdrawn: "plain" } as const;

export const ReviewBadges = ({ review }: { review: Review }) => (
  <>
    <Badge tone={TONES[review.state]}>{review.state}</Badge>
    <Badge>{review.baseVersion ? `changes v${review.baseVersion}` : "new"}</Badge>
    {isRunning(review.trial) && <Badge tone="good">on trial as v{review.trial.version}</Badge>}
    {isStale(review) && review.nextVersion && <Badge tone="bad">out of date</Badge>}
    {review.erased && <Badge tone="bad">erased</Badge>}
  </>
);

export const FindingBadges = ({ review }: { review: Review }) => (
  <>
    {review.findingCounts?.map((found) => (
      <Badge tone={found.serious ? "bad" : "warn"}>{labelOf(found)}</Badge>
    ))}
  </>
);
