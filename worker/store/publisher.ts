import type { Problem } from "../../shared/api/errors.ts";
import type { Outcome, PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import type { StoredOrigin, Subscription } from "../../shared/api/subscriptions.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";
import { type Precedent, Precedents } from "./precedents.ts";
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
} from "./publish-rules.ts";
import type { Proposal } from "./reviews.ts";
import type { Store } from "./store.ts";

type Change = PublishRequest["records"][number];
type Parts = Pick<Store, "records" | "history" | "subscriptions" | "reviews" | "governor" | "audit">;

function originOf({ origin }: Change, subscription?: Subscription): StoredOrigin | undefined {
  const location = subscription ? (subscription.database ?? subscription.location) : origin?.location;
  if (!location) return undefined;
  const { ref = "", version = "", plugins } = origin ?? {};
  return { location, ref, version, plugins, byHand: subscription ? undefined : true };
}

/** The one way into the catalog: an admin's publish goes live, and a contributor's when an admin approves it. */
export class Publisher {
  readonly precedents: Precedents;
  readonly #db: Database;
  readonly #store: Parts;

  constructor(db: Database, store: Parts) {
    this.precedents = new Precedents(db, store.history);
    this.#db = db;
    this.#store = store;
  }

  publish(request: PublishRequest, caller: Caller): PublishResult {
    const { records, subscriptions } = this.#store;
    if (request.base > records.head().revision) {
      throw new SluiceError("conflict", "`base` is ahead of the catalog. Read the revision again, then publish.");
    }
    const { subscription, dryRun, prune } = request;
    if (prune && caller.role !== "admin") throw new SluiceError("forbidden", "Only an admin's token can prune.");
    if (subscription) subscriptions.assertUnclaimed(subscription);
    if (subscription) subscriptions.assertScoped(subscription);
    return this.#db.transaction(() => {
      // A contributor who could change a mirror's branch would get past review at an admin's next sync.
      if (subscription && !dryRun && caller.role === "admin") subscriptions.noteSync(subscription, caller.name);
      const outcomes = request.records.map((change) => this.#take(change, request, caller));
      const pruned = prune?.filter((name) => this.#prune(name, request, caller.name));
      return { revision: records.head().revision, records: outcomes, pruned };
    });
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

  #take(change: Change, request: PublishRequest, caller: Caller): Outcome {
    const { history, reviews, subscriptions } = this.#store;
    const { name, snapshot } = change;
    const { dryRun, subscription, adopt, force } = request;
    const refused = (error: Problem, held?: true): Outcome => ({ name, status: "refused", error, held });
    const current = this.#current(name);
    if (subscription && current?.snapshot && !adopt && !subscriptions.owns(subscription, name, current)) {
      return claimOn(name, snapshot, current);
    }
    if (current?.snapshot === snapshot) return this.#keep(change, current, request, caller);

    const precedents = this.precedents.against(name, snapshot, caller.name);
    const revoked =
      revocationIn(history, name, snapshot) ??
      (change.original ? revocationIn(history, name, change.original) : undefined);
    const hold = subscription && (revoked ?? holdOnMirror(name, this.#binding(name, precedents, request), current));
    if (hold) return refused(hold, true);
    const stored = this.#stored(snapshot);
    const error =
      revoked ??
      raceFor(name, current, request.base) ??
      (subscription || force ? undefined : staleness(precedents, caller)) ??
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
      submittedBy: caller.name,
      baseVersion: current?.snapshot ? current.version : null,
    };
    if (caller.role !== "admin") {
      return {
        name,
        status: "pending",
        review: dryRun ? undefined : reviews.submit(proposal),
        uploaded,
        warning,
        replaces,
      };
    }
    const version = dryRun ? history.latest(name) + 1 : this.commit(proposal);
    return { name, status: current?.snapshot ? "changed" : "new", version, uploaded, warning, replaces };
  }

  /** Those that hold against this sync. A removal gives way only to another upstream, which adopts the name. */
  #binding(name: string, precedents: Precedent[], { subscription, adopt, force }: PublishRequest): Precedent[] {
    return precedents.filter(({ kind }) =>
      kind === "removal" ? !adopt || this.#store.subscriptions.hasBrought(subscription!, name) : !force,
    );
  }

  /** Publishing what is live takes back the edit that its author had submitted. */
  #keep(change: Change, current: Current, { dryRun, subscription }: PublishRequest, caller: Caller): Outcome {
    const { reviews } = this.#store;
    const { name } = change;
    const waiting = reviews.waiting(name, caller.name);
    const withdrawn = waiting && waiting.mirror === (subscription?.name ?? null) ? waiting.id : undefined;
    if (withdrawn && !dryRun) reviews.withdraw(withdrawn, caller);
    if (!dryRun && caller.role === "admin") {
      if (subscription) this.#restamp(change, current, subscription, caller.name);
      if (subscription || !current.upstream) this.#notePlugins(name, current, originOf(change, subscription));
    }
    return { name, status: "unchanged", version: current.version, uploaded: true, withdrawn };
  }

  /** The record keeps its upstream, which tells this from an admin's removal, so that it can return. */
  #prune(name: string, { subscription, base, dryRun }: PublishRequest, actor: string): boolean {
    const current = this.#current(name);
    if (!current?.snapshot || current.upstream !== subscription?.name || current.revision > base) return false;
    if (dryRun) return true;
    this.#store.governor.remove(name, actor);
    this.#db.all("UPDATE records SET upstream = ? WHERE name = ?", current.upstream, name);
    return true;
  }

  /** Makes it live as the next version. The caller has applied the rules. */
  commit({ name, snapshot, source, submittedBy }: Proposal, approval?: { by: string; detail: string }): number {
    const { history, records, audit } = this.#store;
    const version = history.add({
      name,
      snapshot,
      publishedBy: submittedBy,
      origin: source?.origin,
      approvedBy: approval?.by,
    });
    records.set(name, version, source?.subscription?.name);
    const override = Boolean(this.#stored(snapshot)?.secrets) && "key check overridden";
    audit.note(
      approval?.by ?? submittedBy,
      approval ? "approve" : "publish",
      name,
      `version ${version}`,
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
    this.#store.records.set(name, version, this.#store.records.upstreamOf(name));
  }

  /** The same content at a later upstream version need not be fetched again. A commit stays the one that brought it. */
  #restamp(change: Change, { version, upstream }: Current, subscription: Subscription, actor: string): void {
    const { name } = change;
    const isAdopted = upstream !== subscription.name;
    if (isAdopted) {
      this.#store.records.set(name, version, subscription.name);
      this.#store.audit.note(actor, "adopt", name, `by the mirror ${subscription.name}`);
    }
    const keepsCommit = !isAdopted && subscription.type === "git";
    const origin = keepsCommit ? "json_set(origin, '$.ref', ?)" : "?";
    const value = keepsCommit ? (change.origin?.ref ?? "") : JSON.stringify(originOf(change, subscription));
    this.#db.all(`UPDATE versions SET origin = ${origin} WHERE name = ? AND version = ?`, value, name, version);
  }
}
