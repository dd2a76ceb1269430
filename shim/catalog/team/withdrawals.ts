import { revocationFor, TEAM } from "../../../shared/activation/lookup.ts";
import type { Specifier } from "../../../shared/activation/resolver.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { type Revocation, revokedError } from "../../../shared/records/revocation.ts";
import type { CheckLog } from "../check-log.ts";
import type { SnapshotName } from "../snapshot-cache.ts";
import type { TeamCache } from "./cache.ts";

/**
 * What the team has taken back, as of the last check: by a revocation, a rollback, the end of a trial, or refusing the user's token.
 * A `snapshot` is an id, or as much of one as a cache folder's name has.
 */
export class Withdrawals {
  readonly #cache: TeamCache;
  readonly #log: CheckLog;

  constructor(cache: TeamCache, log: CheckLog) {
    this.#cache = cache;
    this.#log = log;
  }

  get revocations(): Revocation[] {
    return this.#cache.policy.revocations;
  }

  revocationOf(snapshot: string): Revocation | undefined {
    return this.revocations.find((one) => one.snapshot.startsWith(snapshot));
  }

  /** Whether an admin has lifted a revocation. One that is merely absent may have been lost in a restore. */
  isUnrevoked(snapshot: string): boolean {
    return this.#cache.policy.unrevoked.some((id) => id.startsWith(snapshot));
  }

  /** Whether a rollback has left this version behind. */
  isRolledBack(name: string, version: number): boolean {
    const { rollbacks } = this.#cache.policy;
    return rollbacks.some((one) => one.name === name && one.restores < version && version < one.version);
  }

  isLive(name: string, snapshot: string): boolean {
    return this.#cache.listing.get(name)?.snapshot.startsWith(snapshot) ?? false;
  }

  /** Whether the user no longer gets what they had on trial. A cache that is gone says nothing of that. */
  hasTrialEnded(name: string, snapshot: string): boolean {
    return this.#cache.listing.cursor !== undefined && !this.isLive(name, snapshot);
  }

  #refusal(): SluiceError | undefined {
    const { failure } = this.#log.last;
    return failure && this.#log.isRefused ? new SluiceError(failure.code, failure.message) : undefined;
  }

  /** Why a snapshot must not be used, if it must not. */
  whyBlocked(snapshot: string): SluiceError | undefined {
    const revocation = this.revocationOf(snapshot);
    return revocation ? revokedError(revocation) : this.#refusal();
  }

  /** The same, for a cache folder, which may be of a record that only another login of this machine may see. */
  whyUnreadable({ name, snapshot }: SnapshotName): SluiceError | undefined {
    const blocked = this.whyBlocked(snapshot);
    if (blocked || this.#cache.knows(name)) return blocked;
    return new SluiceError("not_found", `"${name}" has left the catalog, or this login may not see it.`);
  }

  assertReadable(record: SnapshotName): void {
    const blocked = this.whyUnreadable(record);
    if (blocked) throw blocked;
  }

  /** Why the catalog lacks a name that it once had. Of several revoked versions, the highest is told of. */
  whyMissing(specifier: Specifier): SluiceError | undefined {
    const { name, namespace = TEAM } = specifier;
    if (namespace !== TEAM) return undefined;
    const revocation = revocationFor(specifier, this.revocations);
    if (revocation) return revokedError(revocation);
    return this.#log.isRefused && this.#cache.onceHad(name) ? this.#refusal() : undefined;
  }
}
