import type { Problem } from "../../shared/api/errors.ts";
import { isStale, type Review, type VerdictRequest, type VerdictResult, whySingly } from "../../shared/api/reviews.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { revocationIn } from "./publish-rules.ts";
import { countFindings, reviewOf } from "./review-detail.ts";
import type { Proposal } from "./reviews.ts";
import type { Store } from "./store.ts";

type Terms = Omit<VerdictRequest, "ids">;

/** Approves or rejects submissions. One that cannot be decided does not hold back the rest. */
export async function decide(store: Store, { ids, ...request }: VerdictRequest, admin: Caller): Promise<VerdictResult> {
  const terms = { ...request, bulk: request.bulk || new Set(ids).size > 1 };
  if (terms.bulk && terms.verdict === "approve") {
    await countFindings(
      store,
      ids.flatMap((id) => store.reviews.find(id, admin) ?? []),
    );
  }
  const reviews = ids.map((id) => {
    try {
      const review = reviewOf(store, id, admin);
      const state = terms.verdict === "approve" ? "approved" : "rejected";
      return store.reviews.close(id, state, admin.name, terms.reason, (proposal) => ({
        id,
        name: review.name,
        version: carryOut(store, review, proposal, terms, admin.name),
      }));
    } catch (error) {
      if (!(error instanceof SluiceError)) throw error;
      return { id, error: { code: error.code as Problem["code"], message: error.message } };
    }
  });
  return { reviews };
}

/** Gives the version that is live after an approval. */
function carryOut(store: Store, review: Review, proposal: Proposal, terms: Terms, admin: string): number | undefined {
  const { records, history, subscriptions, publisher, audit } = store;
  const { id, name, snapshot, submittedBy } = review;
  const { verdict, reason, force, bulk } = terms;
  const detail = [`review ${id} from ${submittedBy}`, reason].filter(Boolean).join("; ");
  const live = records.find(name);
  if (verdict === "reject" || live?.snapshot === snapshot) {
    audit.note(admin, verdict, name, detail);
    return verdict === "approve" ? live?.version : undefined;
  }

  const revoked = revocationIn(history, name, snapshot);
  if (revoked) throw new SluiceError(revoked.code, revoked.message);
  if (isStale(review) && !force) {
    throw new SluiceError(
      "conflict",
      `"${name}" has changed since this was submitted, and approving would undo that. Look at the diff, then force it.`,
    );
  }
  const why = bulk && whySingly(review);
  if (why) throw new SluiceError("conflict", `"${name}" ${why}. Read review ${id}, and approve it on its own.`);
  if (proposal.source?.subscription) subscriptions.noteApproval(proposal.source.subscription, admin);
  return publisher.commit(proposal, { by: admin, detail });
}
