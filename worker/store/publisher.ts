import type { Problem } from "../../shared/api/errors.ts";
import type { Outcome, PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import { describeReviewers } from "../../shared/api/reviews.ts";
import type { StoredOrigin, Subscription } from "../../shared/api/subscriptions.ts";
import { describeOwnership, type Ownership } from "../../shared/api/teams.ts";
import type { Principal } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import { can, isSecondPerson } from "../access/can.ts";
import type { Core } from "./core.ts";
import type { Database } from "./database.ts";
import { amended, assertOwnedIfPrivate, isSameOwnership } from "./ownerships.ts";
import type { Precedent } from "./precedents.ts";
import {
  type Current,
  claimOn,
  faultIn,
  holdOnMirror,
  raceFor,
  replacedBy,
  revocationIn,
  type Stored,
  staleness,
  whyUnreviewable,
} from "./publish-rules.ts";
import { objectionTo, termsOf } from "./publish-terms.ts";
import type { Proposal, Submission } from "./reviews.ts";
import type { Store } from "./store.ts";

type Change = PublishRequest["records"][number];

function originOf({ origin }: Change, subscription?: Subscription): StoredOrigin | undefined {
  const location = subscription ? (subscription.database ?? subscription.location) : origin?.location;
  if (!location) return undefined;
  const { ref = "", version = "", plugins, home } = origin ?? {};
  return { location, home, ref, version, plugins, byHand: subscription ? undefined : true };
}

/** The one way into the catalog: a maintainer's publish goes live, and anyone else's when a maintainer approves it. */
export class Publisher {
  readonly #db: Database;
  readonly #core: Core;
  readonly #visible: Store;
  readonly #caller: Principal;

  constructor(core: Core, visible: Store) {
    this.#db = core.db;
    this.#core = core;
    this.#visible = visible;
    this.#caller = visible.principal;
  }

  publish(request: PublishRequest): PublishResult {
    const { records, subscriptions, teams } = this.#core;
    const caller = this.#caller;
    if (request.base > records.head().revision) {
      throw new SluiceError("conflict", "`base` is ahead of the catalog. Read the revision again, then publish.");
    }
    const { dryRun, prune, owner } = request;
    const isAdmin = can(caller, "administer");
    if (prune && !isAdmin) throw new SluiceError("forbidden", "Only an admin's token can prune.");
    if (owner && !isAdmin) teams.assertKnown(owner);
    if (request.subscription) subscriptions.assertUnclaimed(request.subscription);
    const subscription = request.subscription && this.#withOwnership(request.subscription, request);
    return this.#db.transaction(() => {
      if (owner && !dryRun) teams.create(owner, caller);
      // Anyone else who could change a mirror's branch would get past review at an admin's next sync.
      if (subscription && !dryRun && isAdmin) subscriptions.noteSync(subscription, caller.name);
      const outcomes = request.records.map((change) => this.#take(change, { ...request, subscription }));
      const pruned = prune?.filter((name) => this.#prune(name, request, caller.name));
      return { revision: records.head().revision, records: outcomes, pruned };
    });
  }

  #withOwnership(sent: Subscription, asked: Ownership): Subscription {
    const { subscriptions } = this.#core;
    if (!can(this.#caller, "read", subscriptions.withOwnership(sent, {})))
      throw new SluiceError("conflict", `"${sent.name}" is taken. Give this one another name with --as.`);
    subscriptions.assertScoped(sent);
    const subscription = subscriptions.withOwnership(sent, asked);
    assertOwnedIfPrivate(subscription.name, subscription);
    return subscription;
  }

  #current(name: string): Current | undefined {
    return this.#db.first<Current>(
      `SELECT live.version, records.snapshot, revision, upstream, live.restores, live.published_by AS publishedBy,
         first.origin, coalesce(first.published_by, live.published_by) AS author
       FROM records JOIN versions AS live USING (name, version)
       LEFT JOIN versions AS first ON first.name = live.name AND first.version = coalesce(live.restores, live.version)
       WHERE records.name = ?`,
      name,
    );
  }

  #stored(snapshot: string): Stored | undefined {
    return this.#db.first<Stored>("SELECT declared_name AS declared, secrets FROM snapshots WHERE id = ?", snapshot);
  }

  /** Why this content cannot have the name. Of a hidden record's revocation it gives neither the name nor the reason. */
  #revocation(name: string, snapshot: string): Problem | undefined {
    if (!revocationIn(this.#core.history, name, snapshot) || !this.#visible.snapshots.reaches(snapshot))
      return undefined;
    const unexplained: Problem = { code: "revoked", message: "This content is revoked. Change it." };
    return revocationIn(this.#visible.history, name, snapshot) ?? unexplained;
  }

  #take(change: Change, request: PublishRequest): Outcome {
    const { history, reviews, subscriptions, precedents: past } = this.#core;
    const caller = this.#caller;
    const { name, snapshot } = change;
    const { dryRun, subscription, adopt, force } = request;
    const refused = (error: Problem, held?: true): Outcome => ({ name, status: "refused", error, held });
    const current = this.#current(name);
    const terms = termsOf(this.#core, caller, request, name, current);
    const unallowed = objectionTo(terms, caller, request, name);
    if (unallowed) return refused(unallowed);
    const { held, asked, next, decided } = terms;
    const maintains = subscription ? can(caller, "administer") : can(caller, "maintain", decided);
    const isDirect = maintains && !this.#core.needsSecondPerson && !request.trial;
    const ownership = isSameOwnership(held, next) ? undefined : next;
    if (subscription && current?.snapshot && !adopt && !subscriptions.owns(subscription, name, current)) {
      return claimOn(name, snapshot, current);
    }
    const required = maintains && this.#visible.governance.whyNotHide(name, next);
    if (required) return refused({ code: "forbidden", message: required });
    if (current?.snapshot === snapshot) {
      const isAsked = request.owner !== undefined || request.private !== undefined;
      if (!ownership || !isAsked) return this.#keep(change, current, request, maintains);
      if (maintains) return this.#keep(change, current, request, maintains, ownership);
      const deciders = describeReviewers({ reviewers: held.owner });
      return refused({ code: "forbidden", message: `Only ${deciders} can change who owns or sees "${name}".` });
    }

    const precedents = past.against(name, snapshot, caller.name);
    const revoked =
      revocationIn(this.#visible.history, name, snapshot) ??
      this.#revocation(name, snapshot) ??
      change.equivalents?.map((id) => revocationIn(this.#visible.history, name, id)).find(Boolean);
    const hold = subscription && (revoked ?? holdOnMirror(name, this.#binding(name, precedents, request), current));
    if (hold) return refused(hold, true);
    const stored = this.#visible.snapshots.reaches(snapshot) ? this.#stored(snapshot) : undefined;
    const error =
      revoked ??
      raceFor(name, current, request.base) ??
      (subscription || force ? undefined : staleness(precedents, caller.name, isDirect)) ??
      faultIn(name, stored, request);
    if (error) return refused(error);

    const uploaded = stored !== undefined;
    const warning = precedents.map(({ message }) => message).join(" ") || undefined;
    const origin = originOf(change, subscription);
    const isOwn = subscription && current && subscriptions.owns(subscription, name, current);
    const replaces = origin && current && !isOwn ? replacedBy(origin, current, caller.name) : undefined;
    const proposal = {
      name,
      snapshot,
      source: origin && { subscription, origin: JSON.stringify(origin) },
      asked,
      submittedBy: caller.name,
      baseVersion: current?.snapshot ? current.version : null,
    };
    if (!isDirect) {
      const barred = whyUnreviewable(name, asked, decided) ?? this.#whyNoTrial(proposal, decided, request);
      if (barred) return refused(barred);
      const review = dryRun ? undefined : reviews.submit(proposal, caller);
      return {
        name,
        status: "pending",
        review,
        trial: review && request.trial ? this.#visible.trialControl.start(review, request.trial) : undefined,
        reviewers: decided.owner,
        uploaded,
        warning,
        replaces,
      };
    }
    const version = dryRun ? history.next(name, snapshot) : this.#publishNow(proposal);
    return { name, status: current?.snapshot ? "changed" : "new", version, uploaded, warning, replaces, ownership };
  }

  #whyNoTrial({ name, snapshot, asked }: Proposal, decided: Ownership, { trial }: PublishRequest): Problem | undefined {
    const terms = { name, snapshot, ...asked, author: this.#caller.id, reviewers: decided.owner };
    try {
      if (trial) this.#visible.trialControl.check(terms, trial);
    } catch (error) {
      if (!(error instanceof SluiceError)) throw error;
      return { code: error.code as Problem["code"], message: error.message };
    }
  }

  /** It closes its author's submission, which waited for a trial's sake, or for want of an owner. */
  #publishNow(proposal: Proposal): number {
    const { reviews } = this.#core;
    const waiting = reviews.waiting(proposal.name, this.#caller.id);
    const earlier = waiting && reviews.get(waiting.id);
    if (!earlier) return this.#commit(proposal);
    const state = earlier.snapshot === proposal.snapshot ? "approved" : "superseded";
    return reviews.close(earlier.id, state, this.#caller.name, "", () => this.#commit(proposal));
  }

  /** Those that hold against this sync. A removal gives way only to another upstream, which adopts the name. */
  #binding(name: string, precedents: Precedent[], { subscription, adopt, force }: PublishRequest): Precedent[] {
    return precedents.filter(({ kind }) =>
      kind === "removal" ? !adopt || this.#core.subscriptions.hasBrought(subscription!, name) : !force,
    );
  }

  /** Publishing what is live takes back the edit that its author had submitted. */
  #keep(change: Change, current: Current, request: PublishRequest, maintains: boolean, ownership?: Ownership): Outcome {
    const { reviews, ownerships } = this.#core;
    const { dryRun, subscription } = request;
    const caller = this.#caller;
    const { name } = change;
    const waiting = reviews.waiting(name, caller.id);
    const withdrawn = waiting && waiting.mirror === (subscription?.name ?? null) ? waiting.id : undefined;
    if (withdrawn && !dryRun) reviews.withdraw(withdrawn, caller.name);
    if (!dryRun && maintains) {
      if (ownership) ownerships.set(name, ownership, caller.name);
      if (subscription) this.#restamp(change, current, subscription, caller.name);
      if (subscription || !current.upstream) this.#notePlugins(name, current, originOf(change, subscription));
    }
    return { name, status: "unchanged", version: current.version, uploaded: true, withdrawn, ownership };
  }

  /** The record keeps its upstream, which tells this from an admin's removal, so that it can return. */
  #prune(name: string, { subscription, base, dryRun }: PublishRequest, actor: string): boolean {
    const current = this.#current(name);
    if (!current?.snapshot || current.upstream !== subscription?.name || current.revision > base) return false;
    if (dryRun) return true;
    this.#core.governor.remove(name, actor);
    this.#db.all("UPDATE records SET upstream = ? WHERE name = ?", current.upstream, name);
    return true;
  }

  /** Why the caller cannot approve a submission, if they cannot. */
  whyNotApprove(
    { author, reviewers }: Pick<Submission, "author" | "reviewers">,
    act = "approve it",
  ): string | undefined {
    if (!can(this.#caller, "maintain", { owner: reviewers ?? undefined }))
      return `It is for ${describeReviewers({ reviewers })} to decide.`;
    if (this.#core.needsSecondPerson && !isSecondPerson(this.#caller, this.#core.accounts.peopleBehind(author ?? "")))
      return `Every publish here needs a second person. Ask another maintainer or admin to ${act}.`;
  }

  /** The earlier decisions that making a submission live would go against, or its revocation. */
  objectionsTo({ name, snapshot, submittedBy }: Submission): { revoked?: Problem; precedents: Precedent[] } {
    const revoked = this.#revocation(name, snapshot);
    return { revoked, precedents: revoked ? [] : this.#core.precedents.against(name, snapshot, submittedBy) };
  }

  /** Makes a submission live, once `whyNotApprove` and `objectionsTo` have been heard. */
  approve(proposal: Proposal, detail: string): number {
    const { subscriptions, ownerships } = this.#core;
    const { name, asked, source: { subscription } = {} } = proposal;
    const required = this.#visible.governance.whyNotHide(name, amended(ownerships.of(name), asked));
    if (required) throw new SluiceError("forbidden", required);
    if (subscription && can(this.#caller, "administer")) subscriptions.noteApproval(subscription, this.#caller.name);
    else if (subscription) this.#assertOwnMirror(name, subscription);
    return this.#commit(proposal, { by: this.#caller.name, detail });
  }

  /** A mirror's record joins its Router and is a sibling of its skills, so a team adds only to its own mirrors. */
  #assertOwnMirror(name: string, subscription: Subscription): void {
    const { subscriptions, records } = this.#core;
    const isOwn =
      records.upstreamOf(name) === subscription.name ||
      can(this.#caller, "maintain", subscriptions.withOwnership(subscription, {}));
    const isKnown = subscriptions.isKnown(subscription);
    if (isKnown && isOwn) return;
    const act = isKnown ? `add "${name}" to` : "set up";
    throw new SluiceError("forbidden", `Approving it would ${act} the mirror ${subscription.name}. Ask an admin.`);
  }

  /** Makes it live as the next version. */
  #commit({ name, snapshot, source, submittedBy, asked }: Proposal, approval?: { by: string; detail: string }): number {
    const { history, records, ownerships, audit } = this.#core;
    const ownership = amended(ownerships.of(name), asked);
    const isGiven = !records.has(name) && ownership.owner;
    ownerships.set(name, ownership, this.#caller.name);
    const version = history.add({
      name,
      snapshot,
      publishedBy: submittedBy,
      origin: source?.origin,
      approvedBy: approval?.by,
    });
    records.set(name, version, source?.subscription?.name);
    this.#core.trials.endFor({ name, version, snapshot }, this.#caller.name);
    const override = Boolean(this.#stored(snapshot)?.secrets) && "key check overridden";
    audit.note(
      approval?.by ?? submittedBy,
      approval ? "approve" : "publish",
      name,
      `version ${version}`,
      isGiven && describeOwnership(ownership),
      override,
      approval?.detail,
    );
    return version;
  }

  /** A skill can join or leave a plugin with no change of its own. The new revision tells machines. */
  #notePlugins(name: string, { version, restores, origin }: Current, next?: StoredOrigin): void {
    const before: StoredOrigin | undefined = JSON.parse(origin ?? "null") ?? undefined;
    if (!next || restores || String(before?.plugins) === String(next.plugins)) return;
    const update = "UPDATE versions SET origin = json_patch(coalesce(origin, ?), ?) WHERE name = ? AND version = ?";
    this.#db.all(update, JSON.stringify(next), JSON.stringify({ plugins: next.plugins ?? null }), name, version);
    this.#core.records.set(name, version, this.#core.records.upstreamOf(name));
  }

  /** The same content at a later upstream version need not be fetched again. A commit stays the one that brought it. */
  #restamp(change: Change, { version, upstream }: Current, subscription: Subscription, actor: string): void {
    const { name } = change;
    const isAdopted = upstream !== subscription.name;
    if (isAdopted) {
      this.#core.records.set(name, version, subscription.name);
      this.#core.audit.note(actor, "adopt", name, `by the mirror ${subscription.name}`);
    }
    const keepsCommit = !isAdopted && subscription.type === "git";
    const origin = keepsCommit ? "json_set(origin, '$.ref', ?)" : "?";
    const value = keepsCommit ? (change.origin?.ref ?? "") : JSON.stringify(originOf(change, subscription));
    this.#db.all(`UPDATE versions SET origin = ${origin} WHERE name = ? AND version = ?`, value, name, version);
  }
}
