import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { TEAM } from "../../../shared/activation/lookup.ts";
import { pinError } from "../../../shared/activation/requests.ts";
import { etagOf, SnapshotId, type TeamRecord } from "../../../shared/api/records.ts";
import type { RepositoryScope } from "../../../shared/api/scopes.ts";
import { isOutage, SluiceError } from "../../../shared/errors.ts";
import type { Shelf } from "../../../shared/ranking/rank.ts";
import { type Layout, maySibling } from "../../../shared/records/layout.ts";
import { finishesWithin, inBackground } from "../../lib/waiting.ts";
import type { Login } from "../../settings/login.ts";
import { Checker, type Purpose } from "../checker.ts";
import { type SnapshotName, snapshotRootOf } from "../snapshot-cache.ts";
import { mendSnapshotLink } from "../snapshot-link.ts";
import { sweepSnapshots } from "../snapshot-sweep.ts";
import type { HostedSource, RareField, SourceStatus, Views } from "../source.ts";
import { TeamCache } from "./cache.ts";
import { TeamClient } from "./client.ts";
import { checkPathOf } from "./folders.ts";
import { purgeIdleTeams } from "./purge.ts";
import { SnapshotCache } from "./snapshots.ts";
import { unreachable } from "./transport.ts";
import { UsageLog } from "./usage-log.ts";
import { teamViews } from "./views.ts";
import { Withdrawals } from "./withdrawals.ts";

const DOWNLOAD_WAIT_MS = 15_000;

interface Options {
  view?: string;
  countsUse?: boolean;
  agent?: string;
}

/** The team's catalog, served from the machine's cache and kept current in the background. */
export class TeamSource implements HostedSource<TeamRecord> {
  readonly id = TEAM;
  readonly namespace = TEAM;
  readonly isLocal = false;
  readonly client: TeamClient;
  readonly views: Views;
  readonly withdrawals: Withdrawals;
  /** Absent if the user has opted out. */
  readonly usage?: UsageLog;
  readonly #signal: AbortSignal;
  readonly #home: string;
  readonly #cache: TeamCache;
  readonly #checker: Checker;
  readonly #snapshots: SnapshotCache;

  constructor(login: Login, home: string, signal: AbortSignal, options: Options = {}) {
    this.client = new TeamClient(login, signal);
    this.#signal = signal;
    this.#home = home;
    this.#cache = new TeamCache(home, this.client, options.agent);
    const { folder, listing } = this.#cache;
    this.views = teamViews(() => this.#cache.policy.views, options.view);
    if (options.countsUse) this.usage = new UsageLog(join(folder, "usage-v1"), this.client);
    this.#checker = new Checker({
      logPath: checkPathOf(folder, login.token),
      signal,
      load: () => {
        listing.load();
        return listing.cursor !== undefined;
      },
      sync: async () => {
        await this.#cache.sync(() => this.#assertNotLoggedOut());
        inBackground(signal, async () => this.usage?.sendIfDue());
        inBackground(signal, async () => this.#sweep());
      },
      tooSlow: (waitedMs) => this.#tooSlow(waitedMs),
    });
    this.withdrawals = new Withdrawals(this.#cache, this.#checker.log);
    mendSnapshotLink(home);
    this.#snapshots = new SnapshotCache(
      snapshotRootOf(home),
      (record) => this.#download(record),
      (name, user) => this.siblingOf(name, user),
    );
    this.client.onRefusal = (error) => {
      const { log } = this.#checker;
      log.failed(error);
      this.#cache.forget(log.last.refusedAt ?? Date.now());
    };
  }

  /** Whether this machine has synced this catalog before. */
  isCached = () => this.#checker.isCached();
  prepare = () => this.#checker.prepare();
  checkBefore = (purpose: Purpose) => this.#checker.checkBefore(purpose);
  revalidate = () => this.checkBefore("lookup");

  async refresh(): Promise<void> {
    await this.#checker.refresh();
    this.#sweep();
  }

  #sweep(): void {
    sweepSnapshots(snapshotRootOf(this.#home));
    purgeIdleTeams(this.#home);
  }

  /** An answer that was on its way during a logout must not put the team's text back. */
  #assertNotLoggedOut(): void {
    if (this.#checker.log.isDeleted) throw new SluiceError("conflict", "The cache was deleted meanwhile. Try again.");
  }

  #tooSlow(waitedMs: number): SluiceError {
    return unreachable(this.client.login.url, `no answer in ${waitedMs / 1000} s`);
  }

  async #download(record: SnapshotName): Promise<Uint8Array> {
    const archive = await this.client.download(record.snapshot).catch((error: unknown) => {
      if (isOutage(error) && !this.#signal.aborted) this.#checker.log.failed(error);
      throw error;
    });
    this.#assertNotLoggedOut();
    this.isCached();
    this.#assertUsable(record);
    return archive;
  }

  get isRefused(): boolean {
    return this.#checker.log.isRefused;
  }

  /** Differs once the catalog has changed. */
  get etag(): string | undefined {
    const { cursor } = this.#cache.listing;
    return cursor && etagOf(cursor);
  }

  get scopes(): readonly RepositoryScope[] {
    return this.#cache.policy.scopes;
  }

  get isChecking(): boolean {
    return this.#checker.isAwaited;
  }

  get isDown(): boolean {
    return this.#checker.isDown;
  }

  #assertUsable(record: SnapshotName): void {
    const blocked = this.withdrawals.whyUnreadable(record);
    if (blocked) throw blocked;
  }

  get(name: string): TeamRecord | undefined {
    return this.#cache.listing.get(name);
  }

  /** The live record that a skill gets for a sibling's name. */
  siblingOf(name: string, user: string): TeamRecord | undefined {
    const row = this.get(name);
    return row && maySibling(this.get(user), row) ? row : undefined;
  }

  rows(having?: RareField): Iterable<TeamRecord> {
    const { listing } = this.#cache;
    return having ? listing.rowsWith(having) : listing.rows();
  }

  rowsCalled = (word: string): TeamRecord[] => this.#cache.listing.rowsCalled(word);
  duplicates = (): TeamRecord[] => [];

  shelves(): Shelf<TeamRecord>[] {
    return this.#cache.listing.shelves();
  }

  status(): SourceStatus {
    return {
      origin: this.client.login.url,
      records: this.#checker.log.isRefused ? 0 : this.#cache.listing.size,
      revision: this.#cache.listing.cursor?.revision,
      checkedAt: this.#checker.log.last.succeededAt,
      failure: this.#checker.log.last.failure,
      problems: [],
    };
  }

  snapshotOf({ snapshot }: TeamRecord): string {
    return snapshot;
  }

  locate(record: TeamRecord): string {
    const { layout, entryFile } = record;
    return this.#snapshots.folderOf(record) + sep + (layout ? join(layout.folder, entryFile) : entryFile);
  }

  async open(live: TeamRecord, pin?: number) {
    const row = pin ? await this.#pinned(live, pin) : live;
    // A listing that an earlier release stored has no layouts.
    const opened = { ...row, layout: await this.#ensure(row) };
    return { row: opened, bytes: readFileSync(this.locate(opened)) };
  }

  async #pinned(live: TeamRecord, version: number): Promise<TeamRecord> {
    const revocation = this.withdrawals.revocations.find((one) => one.name === live.name && one.version === version);
    if (revocation) this.#assertUsable(revocation);
    return this.#cache.pins.get(live, version, this.#cache.listing.cursor?.base, this.isDown).catch((error) => {
      throw pinError(error);
    });
  }

  async #ensure(record: SnapshotName): Promise<Layout | undefined> {
    this.#assertUsable(record);
    const ensuring = this.#snapshots.ensure(record);
    if (!(await finishesWithin(ensuring, DOWNLOAD_WAIT_MS))) throw this.#tooSlow(DOWNLOAD_WAIT_MS);
    return ensuring;
  }

  /** Whether a cached snapshot has other siblings than the live ones. It reads none of their files. */
  hasStaleSiblings = (record: SnapshotName): boolean => this.#snapshots.hasStaleSiblings(record);

  /** Puts in place a snapshot that a conversation holds, of whose id it may have only the start. */
  async restore({ name, snapshot }: SnapshotName): Promise<void> {
    const live = this.get(name);
    const advice = live ? `Read the current one at ${this.locate(live)}.` : "Go on without it.";
    const blocked = this.withdrawals.whyUnreadable({ name, snapshot });
    if (blocked) throw new SluiceError(blocked.code, `${blocked.message} ${advice}`);
    const known = live?.snapshot.startsWith(snapshot) ? live.snapshot : SnapshotId.safeParse(snapshot).data;
    const id = known ?? (live && (await this.client.findSnapshot(name, snapshot)));
    if (!id) throw new SluiceError("not_found", `That version of "${name}" has left the catalog. ${advice}`);
    await this.#ensure({ name, snapshot: id });
  }

  async ensureMentioned(text: string): Promise<void> {
    const mentioned = this.#snapshots.mentionedIn(text);
    if (mentioned.length > 0) await this.checkBefore("load");
    for (const one of mentioned) await this.restore(one);
  }
}
