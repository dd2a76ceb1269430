import type { Problem } from "../../shared/api/errors.ts";
import { isStale, type Review, type VerdictRequest, type VerdictResult, whySingly } from "../../shared/api/reviews.ts";
import { SluiceError } from "../../shared/errors.ts";
import { authorize } from "../access/can.ts";
import { countFindings, reviewOf } from "./review-detail.ts";
import type { Proposal } from "./reviews.ts";
import type { Store } from "./store.ts";

type Terms = Omit<VerdictRequest, "ids">;

/** Approves or rejects submissions. One that cannot be decided does not hold back the rest. */
export async function decide({ published: store }: Store, { ids, ...request }: VerdictRequest): Promise<VerdictResult> {
  const terms = { ...request, bulk: request.bulk || new Set(ids).size > 1 };
  if (terms.bulk && terms.verdict === "approve") {
    await countFindings(
      store,
      ids.flatMap((id) => store.reviews.find(id) ?? []),
    );
  }
  const reviews = ids.map((id) => {
    try {
      const review = reviewOf(store, id);
      authorize(store.principal, "maintain", { owner: review.reviewers ?? undefined });
      const state = terms.verdict === "approve" ? "approved" : "rejected";
      return store.reviews.close(id, state, store.principal.name, terms.reason, (proposal) => ({
        id,
        name: review.name,
        version: carryOut(store, review, proposal, terms),
      }));
    } catch (error) {
      if (!(error instanceof SluiceError)) throw error;
      return { id, error: { code: error.code as Problem["code"], message: error.message } };
    }
  });
  return { reviews };
}

/** Gives the version that is live after an approval. */
function carryOut(store: Store, review: Review, proposal: Proposal, terms: Terms): number | undefined {
  const { records, publisher, audit, principal } = store;
  const { id, name, snapshot, submittedBy } = review;
  const { verdict, reason, force, bulk } = terms;
  const detail = [`review ${id} from ${submittedBy}`, reason].filter(Boolean).join("; ");
  const live = records.find(name);
  if (verdict === "reject" || live?.snapshot === snapshot) {
    audit.note(principal.name, verdict, name, detail);
    return verdict === "approve" ? live?.version : undefined;
  }

  const whyNot = publisher.whyNotApprove(review);
  if (whyNot) throw new SluiceError("forbidden", whyNot);
  const { revoked } = publisher.objectionsTo(review);
  if (revoked) throw new SluiceError(revoked.code, revoked.message);
  if (isStale(review) && !force) {
    throw new SluiceError(
      "conflict",
      `"${name}" has changed since this was submitted, and approving would undo that. Look at the diff, then force it.`,
    );
  }
  const why = bulk && whySingly(review);
  if (why) throw new SluiceError("conflict", `"${name}" ${why}. Read review ${id}, and approve it on its own.`);
  return publisher.approve(proposal, isStale(review) ? `forced; ${detail}` : detail);
}

/** Only its author takes a submission back. Its reviewers reject it. */
export function withdraw({ published: store }: Store, id: number): Review {
  const { principal, reviews } = store;
  if (reviews.get(id).author !== principal.id) authorize(principal, "administer");
  reviews.withdraw(id, principal.name);
  return reviewOf(store, id);
}
