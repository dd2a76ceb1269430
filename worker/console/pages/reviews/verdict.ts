import { VerdictRequest } from "../../../../shared/api/reviews.ts";
import { SluiceError } from "../../../../shared/errors.ts";
import { plural } from "../../../../shared/text.ts";
import type { Flash } from "../../../store/sessions.ts";
import { decide } from "../../../store/verdicts.ts";
import { type Draft, parse } from "../../http/input.ts";
import type { PageContext } from "../../http/session.ts";

/** Decides submissions as a form asks, and says how it went. It throws if none could be decided. */
export async function applyVerdict(
  c: PageContext,
  ids: number[],
  { verdict, reason }: Draft["values"] = {},
  terms: Partial<Pick<VerdictRequest, "force" | "bulk">>,
): Promise<Flash> {
  if (ids.length === 0) throw new SluiceError("invalid_request", "Select at least one submission.");
  const request = parse(VerdictRequest, { ids, verdict, reason, ...terms });
  const { reviews } = await decide(c.var.store, request);
  const failures = reviews.flatMap(({ error }) => error?.message ?? []);
  const [first, ...others] = reviews.filter(({ error }) => !error);
  if (!first) throw new SluiceError(reviews[0]!.error!.code, failures.join(" "));

  const subject = others.length > 0 ? plural(others.length + 1, "submission") : first.name;
  const live = others.length > 0 ? "They are live." : `Version ${first.version} is live.`;
  return { message: request.verdict === "approve" ? `Approved ${subject}. ${live}` : `Rejected ${subject}.`, failures };
}
