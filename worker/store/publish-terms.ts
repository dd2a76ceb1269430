// Who is to own and see a record that is published, and whose decision the publish is.
import type { Problem } from "../../shared/api/errors.ts";
import type { PublishRequest } from "../../shared/api/publishing.ts";
import type { Ownership } from "../../shared/api/teams.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { authorize, can } from "../access/can.ts";
import { amended, assertOwnedIfPrivate } from "./ownerships.ts";
import { type Current, nameTaken, notInTeam } from "./publish-rules.ts";
import type { Tables } from "./tables.ts";

export interface Terms {
  /** What the name has now. */
  held: Ownership;
  /** What the publish asks for. What this leaves out stays as it is. */
  asked: Ownership;
  /** What the name would have. */
  next: Ownership;
  /** The maintainers of this owner decide. */
  decided: Ownership;
}

export function termsOf(
  { ownerships, reviews, subscriptions }: Tables,
  caller: Principal,
  request: PublishRequest,
  name: string,
  current?: Current,
): Terms {
  const { subscription } = request;
  const held = ownerships.of(name);
  const isNew = !current && !held.owner;
  // A private mirror's text stays private under a name that was public.
  const isTakenOver = subscription?.private && !(current && subscriptions.owns(subscription, name, current));
  const given = ((isNew || isTakenOver) && subscription) || request;
  // As with a record, forgetting a flag must not reveal what its author submitted as private.
  const last = reviews.lastOf(name, caller.id);
  const isForOthers = last?.owner !== held.owner && (isNew || !can(caller, "maintain", held));
  const isStillPrivate = last?.private && last.state !== "approved" && isForOthers && given.private === undefined;
  const earlier = last?.state === "pending" || isStillPrivate ? last : undefined;
  const asked = { owner: given.owner ?? earlier?.owner, private: given.private ?? earlier?.private };
  const next = amended(held, asked);
  if (asked.private) asked.owner = next.owner;
  return { held, asked, next, decided: isNew ? next : held };
}

/** Why the caller cannot have these terms for one name. It throws if they could hold for no name of the request. */
export function objectionTo(
  { held, next }: Terms,
  caller: Principal,
  request: PublishRequest,
  name: string,
): Problem | undefined {
  if (!can(caller, "read", held)) return nameTaken(name);
  const wouldChangeHands = request.subscription?.private && held.private && held.owner !== next.owner;
  if (wouldChangeHands && request.owner === undefined) return nameTaken(name);
  assertOwnedIfPrivate(name, next);
  if (request.private) authorize(caller, "submit", next);
  if (!can(caller, "submit", next)) return notInTeam(name, next);
}
