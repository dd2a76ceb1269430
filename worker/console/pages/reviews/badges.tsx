import { isStale, type Review } from "../../../../shared/api/reviews.ts";
import { Badge } from "../../ui/values.tsx";

const TONES = { pending: "warn", approved: "good", rejected: "bad", superseded: "plain" } as const;

export const ReviewBadges = ({ review }: { review: Review }) => (
  <>
    <Badge tone={TONES[review.state]}>{review.state}</Badge>
    <Badge>{review.baseVersion ? `changes v${review.baseVersion}` : "new"}</Badge>
    {isStale(review) && <Badge tone="bad">out of date</Badge>}
  </>
);
