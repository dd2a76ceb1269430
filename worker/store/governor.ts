import type { Action, Change, Effect, Outcome } from "../../shared/api/governance.ts";
import { SluiceError } from "../../shared/errors.ts";
import { originalOf } from "../../shared/records/live.ts";
import { listed } from "../../shared/records/outcome.ts";
import type { Core } from "./core.ts";
import { type Database, now } from "./database.ts";
import type { Target } from "./revocations.ts";

type Parts = Pick<Core, "records" | "history" | "revocations" | "snapshots" | "reviews" | "trials" | "audit" | "purge">;

interface Author {
  actor: string;
  reason: string;
}

const detailOf = ({ version }: Target): string => (version ? `version ${version}` : "every version");

const alone = (effect: Effect): Outcome => ({ ...effect, others: [], reviews: [], remaining: [], isRepeat: false });

/** What is done to a record after it is published, or to a submission's files. `Governance` says who may. */
export class Governor {
  readonly #db: Database;
  readonly #store: Parts;

  constructor(db: Database, store: Parts) {
    this.#db = db;
    this.#store = store;
  }

  async make(change: Change, reason: string, actor: string): Promise<Outcome> {
    const outcome = this.#db.transaction(() => this.#apply(change, { actor, reason }));
    if (change.action === "erase") await this.#store.purge();
    return outcome;
  }

  /** The change is made and undone, so what is said beforehand cannot differ from what happens. */
  preview(change: Change): Outcome {
    return this.#db.rehearse(() => this.#apply(change, { actor: "", reason: "" }));
  }

  /** Brings every record in line with its revocations, after a restore or a migration. */
  updateAllLive(): void {
    const { records, revocations } = this.#store;
    this.#db.transaction(() => {
      for (const name of new Set(revocations.policy().revocations.map(({ name }) => name))) records.updateLive(name);
      records.notePolicyChange();
      this.#db.setState("isLiveOutdated", 0);
    });
  }

  #apply(change: Change, by: Author): Outcome {
    if ("review" in change) {
      const { name, snapshot } = this.#store.reviews.get(change.review);
      const version = this.#store.history.versionWith(name, snapshot) ?? null;
      return this.#erase({ name, version }, snapshot, `review ${change.review}`, by);
    }
    const { action, name, version = null } = change;
    const target = { name, version };
    if (action === "remove") return this.remove(name, by.actor, by.reason);
    if (action === "rollback") return this.#rollback(target, by);
    if (action === "revoke") return this.#revoke(target, by);
    if (action === "unrevoke") return this.#unrevoke(target, by);
    if (!version) throw new SluiceError("invalid_request", `Say which version to erase, as in ${name}@3.`);
    return this.#erase(target, this.#store.history.snapshotsOf(name, version)[0]!, detailOf(target), by);
  }

  /** Runs `work`, and says what that did to a name. */
  #effect(name: string, versions: number[] = [], work?: () => void): Effect {
    const before = this.#store.records.find(name)?.version ?? null;
    work?.();
    const live = this.#store.records.find(name);
    return { name, version: live?.version ?? null, restores: live?.restores, before, versions };
  }

  remove(name: string, actor: string, reason = ""): Outcome {
    const { records, history, audit } = this.#store;
    const { version } = records.find(name) ?? history.last(name);
    if (records.isRemoved(name)) throw new SluiceError("not_found", `"${name}" is removed already.`);
    audit.note(actor, "remove", name, `version ${version}`, reason);
    for (const trial of this.#store.trials.running(name)) this.#store.trials.end(trial, actor, "removed");
    return alone(this.#effect(name, [], () => records.clear(name, "removed")));
  }

  /** Publishes earlier content as the next version, so that history only grows and every pin keeps its meaning. */
  #rollback({ name, version: to }: Target, { actor, reason }: Author): Outcome {
    const { records, history, audit } = this.#store;
    const target = to ? history.get(name, to) : history.rollbackTarget(name);
    if (!to && target && records.isRemoved(name)) {
      const fix = `Bring it back with \`sluice rollback ${name} --to ${target.version}\`.`;
      throw new SluiceError("not_found", `"${name}" is removed. ${fix}`);
    }
    const live = to ? records.find(name) : records.get(name);
    if (!target) {
      throw new SluiceError("conflict", `"${name}" has no earlier version to go back to. Revoke or remove it instead.`);
    }
    history.assertNotRevoked(target.snapshot);
    if (target.snapshot === live?.snapshot) {
      throw new SluiceError("conflict", `The content of version ${target.version} is already live. Choose another.`);
    }
    const restores = originalOf(target);
    const version = history.add({ name, snapshot: target.snapshot, publishedBy: actor, restores });
    audit.note(actor, "rollback", name, `version ${version} restores ${restores}`, reason);
    const effect = this.#effect(name, [], () => records.set(name, version, records.upstreamOf(name)));
    this.#store.trials.endFor({ name, version, snapshot: target.snapshot }, actor);
    records.notePolicyChange();
    return alone(effect);
  }

  #revoke(target: Target, by: Author): Outcome {
    const { history, revocations, snapshots } = this.#store;
    const all = history.snapshotsOf(target.name, target.version ?? undefined);
    const served = all.filter((snapshot) => !history.isRevoked(snapshot));
    const isErased = target.version && snapshots.isErased(all[0]!);
    if (isErased || !revocations.add(target, all, by.reason, by.actor)) return this.#repeat(target);
    return this.#spread("revoke", target.name, detailOf(target), served, by);
  }

  #unrevoke(target: Target, by: Author): Outcome {
    const { history, revocations } = this.#store;
    const all = revocations.snapshotsOf(target);
    revocations.lift(target);
    const freed = all.filter((snapshot) => !history.isRevoked(snapshot));
    const remaining = revocations.covering(all.filter((snapshot) => !this.#store.snapshots.isErased(snapshot)));
    return { ...this.#spread("unrevoke", target.name, detailOf(target), freed, by), remaining };
  }

  #erase(target: Target, snapshot: string, detail: string, by: Author): Outcome {
    const { snapshots, audit } = this.#store;
    if (snapshots.isErased(snapshot)) return this.#repeat(target);
    const row = [snapshot, target.name, target.version, by.reason, now(), by.actor];
    this.#db.all("INSERT INTO erasures VALUES (?, ?, ?, ?, ?, ?)", ...row);
    snapshots.erase(snapshot);
    const outcome = this.#spread("erase", target.name, detail, [snapshot], by);
    const why = "Its files were erased.";
    const rejected = this.#db.all<{ id: number; name: string; author: string }>(
      `UPDATE reviews SET state = 'rejected', decided_at = ?, decided_by = ?, reason = ?
       WHERE snapshot = ? AND state = 'pending' RETURNING id, name, submitted_by AS author`,
      now(),
      by.actor,
      why,
      snapshot,
    );
    for (const { id, name, author } of rejected)
      audit.note(by.actor, "reject", name, `review ${id} from ${author}`, why);
    return { ...outcome, reviews: rejected.map(({ id }) => id) };
  }

  #repeat({ name }: Target): Outcome {
    return { ...alone(this.#effect(name)), isRepeat: true };
  }

  /** Updates what is live, and the log, for every name that has had the content which was withdrawn or given back. */
  #spread(action: Action, name: string, detail: string, snapshots: string[], { actor, reason }: Author): Outcome {
    const { records, history, audit } = this.#store;
    const served = snapshots.flatMap((snapshot) => history.servedAs(snapshot)).sort((a, b) => a.version - b.version);
    const byName = Map.groupBy(served, (one) => one.name);
    const update = (one: string) =>
      this.#effect(one, byName.get(one)?.map(({ version }) => version) ?? [], () => records.updateLive(one));
    audit.note(actor, action, name, detail, reason);
    const own = update(name);
    const others = [...byName.keys()]
      .filter((one) => one !== name)
      .sort()
      .map(update);
    for (const other of others)
      audit.note(
        actor,
        action,
        other.name,
        `version ${listed(other.versions)}, with the same files as ${name}`,
        reason,
      );
    this.#store.trials.endRevoked(actor);
    records.notePolicyChange();
    return { ...alone(own), others };
  }
}
