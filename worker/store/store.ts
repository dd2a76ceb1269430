import type { Bindings } from "../bindings.ts";
import { Archives } from "./archives.ts";
import { Audit } from "./audit.ts";
import { Backup } from "./backup.ts";
import { Database } from "./database.ts";
import { Governor } from "./governor.ts";
import { History } from "./history.ts";
import { LinkArchives } from "./link-archives.ts";
import { Lookups } from "./lookups.ts";
import { ModelCalls } from "./model-calls.ts";
import { Publisher } from "./publisher.ts";
import { Records } from "./records.ts";
import { Restorer } from "./restorer.ts";
import { Reviews } from "./reviews.ts";
import { Revocations } from "./revocations.ts";
import { SearchIndex } from "./search-index.ts";
import { Sessions } from "./sessions.ts";
import { Shares } from "./shares.ts";
import { Snapshots } from "./snapshots.ts";
import { Subscriptions } from "./subscriptions.ts";
import { Thefts } from "./thefts.ts";
import { Tokens } from "./tokens.ts";
import { Usage } from "./usage.ts";
import { Views } from "./views.ts";

/** Long enough for the batches of one publish to share a merge. */
const UPKEEP_DELAY_MS = 1000;

/** All that the Durable Object keeps. */
export class Store {
  readonly audit: Audit;
  readonly history: History;
  readonly records: Records;
  readonly revocations: Revocations;
  readonly archives: Archives;
  readonly snapshots: Snapshots;
  readonly linkArchives: LinkArchives;
  readonly subscriptions: Subscriptions;
  readonly reviews: Reviews;
  readonly publisher: Publisher;
  readonly governor: Governor;
  readonly index: SearchIndex;
  readonly thefts: Thefts;
  readonly tokens: Tokens;
  readonly sessions: Sessions;
  readonly shares: Shares;
  readonly views: Views;
  readonly lookups: Lookups;
  readonly usage: Usage;
  readonly backup: Backup;
  readonly restorer: Restorer;
  readonly modelCalls: ModelCalls;
  readonly #storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage, bindings: Bindings) {
    const db = new Database(storage);
    this.#storage = storage;
    this.audit = new Audit(db);
    this.history = new History(db);
    this.records = new Records(db, this.history);
    this.revocations = new Revocations(db, this.history);
    this.archives = new Archives(db, bindings.SNAPSHOTS);
    this.snapshots = new Snapshots(db, this.archives, this.records, this.history);
    this.linkArchives = new LinkArchives(this.snapshots);
    this.subscriptions = new Subscriptions(db, this.audit);
    this.reviews = new Reviews(db, this.audit);
    this.publisher = new Publisher(db, this);
    this.governor = new Governor(db, this);
    this.index = new SearchIndex(db, this.records);
    this.thefts = new Thefts(db, this.index);
    this.tokens = new Tokens(db, this.audit, bindings.SLUICE_ADMIN_TOKEN ?? "");
    this.sessions = new Sessions(db, this.tokens);
    this.shares = new Shares(db, this.audit);
    this.views = new Views(db, this.records, this.shares, this.audit);
    this.lookups = new Lookups(db, this);
    this.usage = new Usage(db);
    this.backup = new Backup(db, this);
    this.restorer = new Restorer(db, this);
    this.modelCalls = new ModelCalls(db, bindings);
    if (db.state("isLiveOutdated")) this.governor.updateAllLive();
  }

  async scheduleUpkeep(): Promise<void> {
    const isDue = this.index.isBehind || this.snapshots.hasOldSignatures;
    const at = Math.max(isDue ? 0 : this.archives.nextSweep, Date.now() + UPKEEP_DELAY_MS);
    if (at < ((await this.#storage.getAlarm()) ?? Infinity)) await this.#storage.setAlarm(at);
  }

  async upkeep(): Promise<void> {
    if (this.snapshots.hasOldSignatures) await this.snapshots.resignBatch();
    await this.index.merge();
    await this.archives.sweep();
    await this.scheduleUpkeep();
  }

  /** Takes what was erased out of the index and R2 now. If that is cut short, the alarm finishes it. */
  async purge(): Promise<void> {
    await this.scheduleUpkeep();
    await this.index.mergeUpTo(this.records.head().revision);
    await this.archives.sweep();
  }
}
