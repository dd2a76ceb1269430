import type { MirroredList, Subscription, SubscriptionList } from "../../shared/api/subscriptions.ts";
import type { Ownership } from "../../shared/api/teams.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Audit } from "./audit.ts";
import { type Database, now } from "./database.ts";

/** An upstream's address, whatever the branch. */
const placeOf = ({ location, database }: Pick<Subscription, "location" | "database">) =>
  database ?? location.split("#")[0];

const FROM_MIRROR = "origin IS NOT NULL AND origin ->> 'byHand' IS NULL";

/** The upstreams that records are mirrored from. */
export class Subscriptions {
  readonly #db: Database;
  readonly #audit: Audit;

  constructor(db: Database, audit: Audit) {
    this.#audit = audit;
    this.#db = db;
  }

  list(): SubscriptionList["subscriptions"] {
    const query = `SELECT definition, synced_at AS syncedAt,
      (SELECT count(snapshot) FROM records WHERE upstream = subscriptions.name) AS records FROM subscriptions ORDER BY name`;
    return this.#db
      .all<{ definition: string; syncedAt: string; records: number }>(query)
      .map(({ definition, ...rest }) => ({ ...JSON.parse(definition), ...rest }));
  }

  mirrored(name: string): MirroredList["records"] {
    // A rollback has no origin of its own. With the last one's, a sync leaves it be until the upstream changes again.
    const query = `SELECT name, version AS number,
      (SELECT origin FROM versions WHERE name = records.name AND ${FROM_MIRROR} ORDER BY version DESC) AS origin
      FROM records WHERE upstream = ? AND snapshot IS NOT NULL`;
    return this.#db.all<{ name: string; number: number; origin: string }>(query, name).map(({ origin, ...rest }) => {
      const { ref, version } = JSON.parse(origin);
      return { ...rest, ref, version };
    });
  }

  /** Whether any version of a record came from this upstream, or with `version`, that one did. */
  hasBrought(subscription: Subscription, name: string, version?: number): boolean {
    const query = `SELECT DISTINCT origin ->> 'location' AS location FROM versions
      WHERE name = ? AND version = coalesce(?, version) AND ${FROM_MIRROR}`;
    const place = placeOf({ location: subscription.database ?? subscription.location });
    return this.#db.all<{ location: string }>(query, name, version ?? null).some((from) => placeOf(from) === place);
  }

  /** A removal ends a record's tie to its mirror, and restoring one of the mirror's versions renews it. */
  owns(subscription: Subscription, name: string, live: { upstream: string | null; restores: number | null }): boolean {
    if (live.upstream) return live.upstream === subscription.name;
    return live.restores !== null && this.hasBrought(subscription, name, live.restores);
  }

  #find(name: string): Subscription | undefined {
    const stored = this.#db.first<{ definition: string }>("SELECT definition FROM subscriptions WHERE name = ?", name);
    return stored && JSON.parse(stored.definition);
  }

  /** A command that knows no scopes would publish all that the mirror leaves out. */
  assertScoped({ name, scope }: Subscription): void {
    if (scope || Object.keys(this.#find(name)?.scope ?? {}).length === 0) return;
    throw new SluiceError("conflict", `"${name}" takes only part of its upstream. Upgrade \`sluice\`, and sync again.`);
  }

  /** Whether an admin has set this mirror up. */
  isKnown(subscription: Subscription): boolean {
    const stored = this.#find(subscription.name);
    return stored?.type === subscription.type && placeOf(stored) === placeOf(subscription);
  }

  /** What the mirror's new records get. A sync that says nothing of it, as an older command's does, changes nothing. */
  withOwnership(subscription: Subscription, asked: Ownership): Subscription {
    const stored = this.isKnown(subscription) ? this.#find(subscription.name) : undefined;
    const isPrivate = asked.private ?? stored?.private;
    return { ...subscription, owner: asked.owner ?? stored?.owner, private: isPrivate || undefined };
  }

  /** Approving one record must not lift what an admin has since chosen for its mirror. */
  noteApproval(subscription: Subscription, admin: string): void {
    this.assertUnclaimed(subscription);
    const stored = this.#find(subscription.name);
    const prefix = [...new Set([stored, subscription].flatMap((one) => one?.scope?.prefix ?? []))];
    const isSame = stored && placeOf(stored) === placeOf(subscription);
    const scope = isSame ? { ...stored.scope, prefix: prefix.length > 0 ? prefix : undefined } : subscription.scope;
    this.noteSync({ ...subscription, ...(isSame && { owner: stored.owner, private: stored.private }), scope }, admin);
  }

  /** Two upstreams under one name would remove each other's records. */
  assertUnclaimed(subscription: Subscription): void {
    const { name, type } = subscription;
    const other = this.#find(name);
    const isSame = other?.type === type && placeOf(other) === placeOf(subscription);
    if (!other || isSame || this.mirrored(name).length === 0) return;
    const what = other.private ? "is taken" : `already mirrors ${other.database ?? other.location}`;
    throw new SluiceError("conflict", `"${name}" ${what}. Give this one another name with --as.`);
  }

  noteSync(subscription: Subscription, actor: string): void {
    const { name, location } = subscription;
    const definition = JSON.stringify(subscription);
    if (!this.#db.first("SELECT 1 FROM subscriptions WHERE name = ? AND definition = ?", name, definition))
      this.#audit.note(actor, "mirror", name, location);
    this.#db.all("INSERT OR REPLACE INTO subscriptions VALUES (?, ?, ?)", name, definition, now());
  }
}
