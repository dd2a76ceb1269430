import type { MirroredList, Subscription, SubscriptionList } from "../../shared/api/subscriptions.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";

/** The upstreams that records are mirrored from. */
export class Subscriptions {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  list(): SubscriptionList["subscriptions"] {
    const query = `SELECT definition, synced_at AS syncedAt,
      (SELECT count(*) FROM records WHERE upstream = subscriptions.name) AS records FROM subscriptions ORDER BY name`;
    return this.#db
      .all<{ definition: string; syncedAt: string; records: number }>(query)
      .map(({ definition, ...rest }) => ({ ...JSON.parse(definition), ...rest }));
  }

  mirrored(name: string): MirroredList["records"] {
    const query =
      "SELECT name, version AS number, origin FROM records JOIN versions USING (name, version) WHERE upstream = ?";
    return this.#db.all<{ name: string; number: number; origin: string }>(query, name).map(({ origin, ...rest }) => {
      const { ref, version } = JSON.parse(origin);
      return { ...rest, ref, version };
    });
  }

  /** Two upstreams under one name would remove each other's records. */
  assertUnclaimed({ name, type, location, database }: Subscription): void {
    const stored = this.#db.first<{ definition: string }>("SELECT definition FROM subscriptions WHERE name = ?", name);
    const other: Subscription | undefined = stored && JSON.parse(stored.definition);
    const isSame =
      other?.type === type && (other.database ?? other.location.split("#")[0]) === (database ?? location.split("#")[0]);
    if (!other || isSame || this.mirrored(name).length === 0) return;
    throw new SluiceError(
      "conflict",
      `"${name}" already mirrors ${other.database ?? other.location}. Give this one another name with --as.`,
    );
  }

  noteSync(subscription: Subscription): void {
    this.#db.all(
      "INSERT OR REPLACE INTO subscriptions VALUES (?, ?, ?)",
      subscription.name,
      JSON.stringify(subscription),
      new Date().toISOString(),
    );
  }
}
