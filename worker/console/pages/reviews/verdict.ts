import { VerdictRequest } from "../../../../shared/api/reviews.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { plural } from "../../../../shared/text.ts";
import type { Flash } from "../../../store/sessions.ts";
import { type Draft, parse } from "../../http/input.ts";
import type { PageContext } from "../../http/session.ts";

/** Decides submissions as a form asks, and says how it went. It throws if none could be decided. */
export function applyVerdict(c: PageContext, ids: number[], { verdict, reason, force }: Draft["values"] = {}): Flash {
  if (ids.length === 0) throw new SluiceError("invalid_request", "Select at least one submission.");
  const request = parse(VerdictRequest, { ids, verdict, reason, force: Boolean(force) });
  const { reviews } = c.env.store.publisher.decide(request, c.get("caller").name);
  const failures = reviews.flatMap(({ error }) => error?.message ?? []);
  const [first, ...others] = reviews.filter(({ error }) => !error);
  if (!first) throw new SluiceError(reviews[0]!.error!.code, failures.join(" "));

  const subject = others.length > 0 ? plural(others.length + 1, "submission") : first.name;
  const live = others.length > 0 ? "They are live." : `Version ${first.version} is live.`;
  return { message: request.verdict === "approve" ? `Approved ${subject}. ${live}` : `Rejected ${subject}.`, failures };
}
