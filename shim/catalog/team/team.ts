import { join } from "node:path";
import { etagOf } from "../../../shared/api/records.ts";
import type { RepositoryScope } from "../../../shared/api/scopes.ts";
import { isOutage, SluiceError } from "../../../shared/errors.ts";
import { inBackground } from "../../lib/waiting.ts";
import type { Login } from "../../settings/login.ts";
import { Checker, type Purpose } from "../checker.ts";
import { type SnapshotName, snapshotRootOf } from "../snapshot-cache.ts";
import { mendSnapshotLink } from "../snapshot-link.ts";
import { claimSweep, sweepSnapshots } from "../snapshot-sweep.ts";
import { TeamCache } from "./cache.ts";
import { TeamClient } from "./client.ts";
import { checkPathOf } from "./folders.ts";
import { purgeIdleTeams } from "./purge.ts";
import { SnapshotCache } from "./snapshots.ts";
import { TeamSource } from "./source.ts";
import { tooSlow } from "./transport.ts";
import { UsageLog } from "./usage-log.ts";
import { teamViews } from "./views.ts";
import { Withdrawals } from "./withdrawals.ts";

interface Options {
  view?: string;
  countsUse?: boolean;
  agent?: string;
}

/** One login to a Worker. Its records are a source like any other, and the rest is what only a team has. */
export class Team {
  readonly source: TeamSource;
  readonly client: TeamClient;
  readonly withdrawals: Withdrawals;
  /** Absent if the user has opted out. */
  readonly usage?: UsageLog;
  readonly #signal: AbortSignal;
  readonly #cache: TeamCache;
  readonly #checker: Checker;
  readonly #snapshots: SnapshotCache;

  constructor(login: Login, home: string, signal: AbortSignal, options: Options = {}) {
    const client = new TeamClient(login, signal);
    const cache = new TeamCache(home, client, options.agent);
    const { folder, listing } = cache;
    const sweep = () => {
      sweepSnapshots(snapshotRootOf(home));
      purgeIdleTeams(home);
    };
    const checker = new Checker({
      logPath: checkPathOf(folder, login.token),
      signal,
      load: () => {
        listing.load();
        return listing.cursor !== undefined;
      },
      sync: async () => {
        await cache.sync(() => this.#assertNotLoggedOut());
        inBackground(signal, async () => this.usage?.sendIfDue());
        inBackground(signal, async () => claimSweep(home) && sweep());
      },
      tooSlow: (waitedMs) => tooSlow(login.url, waitedMs),
    });
    client.onRefusal = (error) => {
      checker.log.failed(error);
      cache.forget(checker.log.last.refusedAt ?? Date.now());
    };
    const withdrawals = new Withdrawals(cache, checker.log);
    mendSnapshotLink(home);
    const snapshots = new SnapshotCache(snapshotRootOf(home), (record) => this.#download(record), cache.siblingOf);
    const views = teamViews(() => cache.policy.views, options.view);

    this.source = new TeamSource({ client, cache, checker, withdrawals, snapshots, views, sweep });
    this.client = client;
    this.withdrawals = withdrawals;
    if (options.countsUse) this.usage = new UsageLog(join(folder, "usage-v1"), client);
    this.#signal = signal;
    this.#cache = cache;
    this.#checker = checker;
    this.#snapshots = snapshots;
  }

  /** An answer that was on its way during a logout must not put the team's text back. */
  #assertNotLoggedOut(): void {
    if (this.#checker.log.isDeleted) throw new SluiceError("conflict", "The cache was deleted meanwhile. Try again.");
  }

  async #download(record: SnapshotName): Promise<Uint8Array> {
    const archive = await this.client.download(record.snapshot).catch((error: unknown) => {
      if (isOutage(error) && !this.#signal.aborted) this.#checker.log.failed(error);
      throw error;
    });
    this.#assertNotLoggedOut();
    this.#checker.isCached();
    this.withdrawals.assertReadable(record);
    return archive;
  }

  /** Differs once the catalog has changed. */
  get etag(): string | undefined {
    const { cursor } = this.#cache.listing;
    return cursor && etagOf(cursor);
  }

  get scopes(): readonly RepositoryScope[] {
    return this.#cache.policy.scopes;
  }

  /** Waits a little for a check of the catalog, if one is overdue. */
  check = (purpose: Purpose) => this.#checker.checkBefore(purpose);

  /** Whether a check that was waited for is still under way. */
  get isChecking(): boolean {
    return this.#checker.isAwaited;
  }

  /** Takes up what other sessions have cached, and checks it in the background if that is due. */
  keepCurrent(): void {
    if (this.#checker.isCached()) void this.source.prepare();
  }

  /** Checks the catalog now, if this machine holds a copy. */
  async updateCache(): Promise<void> {
    if (this.#checker.isCached()) await this.source.refresh();
  }

  /** The live record that a skill gets for a sibling's name. */
  siblingOf = (name: string, user: string) => this.#cache.siblingOf(name, user);

  /** Whether a cached snapshot has other siblings than the live ones. It reads none of their files. */
  hasStaleSiblings = (record: SnapshotName): boolean => this.#snapshots.hasStaleSiblings(record);

  /** Fetches again a snapshot that was evicted, unless the Worker is down or the name has gone. */
  async restore(record: SnapshotName): Promise<void> {
    if (this.source.get(record.name) && !this.#checker.isDown) await this.source.restore(record);
  }
}
