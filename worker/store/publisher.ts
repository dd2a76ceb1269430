import type { Problem } from "../../shared/api/errors.ts";
import type { Outcome, PublishRequest, PublishResult } from "../../shared/api/publishing.ts";
import type { VerdictRequest, VerdictResult } from "../../shared/api/reviews.ts";
import type { Subscription } from "../../shared/api/subscriptions.ts";
import type { Caller } from "../../shared/api/tokens.ts";
import { describeKeys } from "../../shared/checks/keys.ts";
import { SluiceError } from "../../shared/errors.ts";
import { describeRevocation } from "../../shared/records/revocation.ts";
import type { Database } from "./database.ts";
import type { Proposal } from "./reviews.ts";
import type { Store } from "./store.ts";

type Change = PublishRequest["records"][number];
type Parts = Pick<Store, "records" | "history" | "subscriptions" | "reviews" | "audit">;

interface Current {
  version: number;
  snapshot: string | null;
  revision: number;
  publishedBy: string;
  upstream: string | null;
}

const originOf = ({ origin }: Change, { location, database }: Subscription): string =>
  JSON.stringify({ location: database ?? location, ref: "", version: "", ...origin });

const problem = (code: Problem["code"], message: string): Problem => ({ code, message });

/** The one way into the catalog: an admin's publish goes live, and a contributor's when an admin approves it. */
export class Publisher {
  readonly #db: Database;
  readonly #store: Parts;

  constructor(db: Database, store: Parts) {
    this.#db = db;
    this.#store = store;
  }

  publish(request: PublishRequest, caller: Caller): PublishResult {
    const { records, subscriptions } = this.#store;
    if (request.base > records.head().revision) {
      throw new SluiceError("conflict", "`base` is ahead of the catalog. Read the revision again, then publish.");
    }
    const { subscription, dryRun } = request;
    if (subscription) subscriptions.assertUnclaimed(subscription);
    return this.#db.transaction(() => {
      // A contributor who could change a mirror's branch would get past review at an admin's next sync.
      if (subscription && !dryRun && caller.role === "admin") subscriptions.noteSync(subscription, caller.name);
      const outcomes = request.records.map((change) => this.#take(change, request, caller));
      return { revision: records.head().revision, records: outcomes };
    });
  }

  #take(change: Change, request: PublishRequest, { name: by, role }: Caller): Outcome {
    const { name, snapshot } = change;
    const { dryRun, subscription } = request;
    const current = this.#db.first<Current>(
      `SELECT version, records.snapshot, revision, upstream, published_by AS publishedBy
       FROM records JOIN versions USING (name, version) WHERE name = ?`,
      name,
    );
    const claim = this.#claimOn(name, current, request);
    if (!claim && current?.snapshot === snapshot) {
      if (subscription && !dryRun && role === "admin") this.#restamp(change, current, subscription, by);
      return { name, status: "unchanged", version: current.version, uploaded: true };
    }
    const stored = this.#stored(snapshot);
    const error =
      claim ?? this.#revocation(change) ?? this.#raceFor(name, current, request) ?? this.#fault(name, stored, request);
    if (error) return { name, status: "refused", error };

    const undone = current?.snapshot ? this.#store.history.leftBehind(name, current.version, snapshot) : undefined;
    const warning = undone ? `An admin rolled back this content, which was version ${undone}.` : undefined;
    // A mirror syncs unattended, and would undo the rollback at its next run.
    if (warning && subscription) {
      const fix = `Change it upstream, or bring it back with \`sluice rollback ${name} --to ${undone}\`.`;
      return { name, status: "refused", error: problem("conflict", `${warning} ${fix}`) };
    }

    const uploaded = stored !== undefined;
    const mirror = subscription && { subscription, origin: originOf(change, subscription) };
    const proposal = {
      name,
      snapshot,
      mirror,
      submittedBy: by,
      baseVersion: current?.snapshot ? current.version : null,
    };
    if (role !== "admin") {
      return { name, status: "pending", review: dryRun ? undefined : this.#store.reviews.submit(proposal), uploaded };
    }
    const version = dryRun ? this.#store.history.latest(name) + 1 : this.#commit(proposal);
    return { name, status: current?.snapshot ? "changed" : "new", version, uploaded, warning };
  }

  #stored(snapshot: string) {
    const query = "SELECT declared_name AS declared, secrets FROM snapshots WHERE id = ?";
    return this.#db.first<{ declared: string | null; secrets: string | null }>(query, snapshot);
  }

  #claimOn(name: string, current: Current | undefined, { subscription, adopt }: PublishRequest): Problem | undefined {
    if (!subscription || !current?.snapshot || current.upstream === subscription.name || adopt) return undefined;
    const owner = current.upstream ? `is mirrored from ${current.upstream}` : `was published by ${current.publishedBy}`;
    return problem(
      "conflict",
      `The team's "${name}" ${owner}. Rename one, or let this mirror take it over with --adopt.`,
    );
  }

  #revocation({ name, snapshot }: Change): Problem | undefined {
    const { history } = this.#store;
    if (history.banOf(name) !== undefined) {
      return problem("revoked", `The name "${name}" is revoked. An admin lifts that with \`sluice unrevoke ${name}\`.`);
    }
    const revocation = history.revocationOf(snapshot);
    return revocation && problem("revoked", `${describeRevocation(revocation)} This is the same content; change it.`);
  }

  #raceFor(name: string, current: Current | undefined, { base }: PublishRequest): Problem | undefined {
    if (!current || current.revision <= base) return undefined;
    const what = current.snapshot
      ? `${current.publishedBy} published version ${current.version} of`
      : "An admin removed";
    return problem(
      "conflict",
      `${what} "${name}" after this publish started. Compare with \`sluice show ${name}\`, then publish again.`,
    );
  }

  #fault(
    name: string,
    stored: { declared: string | null; secrets: string | null } | undefined,
    request: PublishRequest,
  ) {
    if (!stored && !request.dryRun) return problem("not_found", "The snapshot was never uploaded. Upload it first.");
    if (stored?.declared && stored.declared !== name) {
      return problem("invalid_record", `The front matter names it "${stored.declared}". Publish it under that name.`);
    }
    if (stored?.secrets && !request.allowSecrets)
      return problem("secret_found", describeKeys(JSON.parse(stored.secrets)));
  }

  #commit({ name, snapshot, mirror, submittedBy }: Proposal, approval?: { by: string; detail: string }): number {
    const { history, records, audit } = this.#store;
    const version = history.add({
      name,
      snapshot,
      publishedBy: submittedBy,
      origin: mirror?.origin,
      approvedBy: approval?.by,
    });
    records.set(name, version, mirror?.subscription.name);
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
    const value = keepsCommit ? (change.origin?.ref ?? "") : originOf(change, subscription);
    this.#db.all(`UPDATE versions SET origin = ${origin} WHERE name = ? AND version = ?`, value, name, version);
  }

  /** One that cannot be decided does not hold back the rest. */
  decide({ ids, ...request }: VerdictRequest, admin: string): VerdictResult {
    const reviews = ids.map((id) => {
      try {
        return { id, ...this.#db.transaction(() => this.#decideOn(id, request, admin)) };
      } catch (error) {
        if (!(error instanceof SluiceError)) throw error;
        return { id, error: problem(error.code as Problem["code"], error.message) };
      }
    });
    return { reviews };
  }

  #decideOn(id: number, { verdict, reason, force }: Omit<VerdictRequest, "ids">, admin: string) {
    const { reviews, records, subscriptions, audit } = this.#store;
    const proposal = reviews.close(id, verdict === "approve" ? "approved" : "rejected", admin, reason);
    const { name, mirror } = proposal;
    const detail = [`review ${id} from ${proposal.submittedBy}`, reason].filter(Boolean).join("; ");
    const live = records.find(name);
    if (verdict === "reject" || live?.snapshot === proposal.snapshot) {
      audit.note(admin, verdict, name, detail);
      return { name, version: verdict === "approve" ? live?.version : undefined };
    }

    const revoked = this.#revocation(proposal);
    if (revoked) throw new SluiceError(revoked.code, revoked.message);
    if ((live?.version ?? null) !== proposal.baseVersion && !force) {
      throw new SluiceError(
        "conflict",
        `"${name}" has changed since this was submitted, and approving would undo that. Look at the diff, then force it.`,
      );
    }
    if (mirror) {
      subscriptions.assertUnclaimed(mirror.subscription);
      subscriptions.noteSync(mirror.subscription, admin);
    }
    return { name, version: this.#commit(proposal, { by: admin, detail }) };
  }
}
