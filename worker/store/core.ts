import type { Bindings } from "../bindings.ts";
import { Archives } from "./archives.ts";
import { Backup } from "./backup.ts";
import type { Database } from "./database.ts";
import { giveAccounts } from "./give-accounts.ts";
import { Governor } from "./governor.ts";
import { KeptWork } from "./health/kept.ts";
import { Identities } from "./identities.ts";
import { LinkArchives } from "./link-archives.ts";
import type { KeptAnswers } from "./lookups.ts";
import { MachineRequests } from "./machine-requests.ts";
import { ModelCalls } from "./model-calls.ts";
import { Precedents } from "./precedents.ts";
import { Restorer } from "./restorer.ts";
import { SearchIndex } from "./search-index.ts";
import { Sessions } from "./sessions.ts";
import { SignIns } from "./sign-ins.ts";
import { Snapshots } from "./snapshots.ts";
import { Tables } from "./tables.ts";
import { Tokens } from "./tokens.ts";

/** Long enough for the batches of one publish to share a merge. */
const UPKEEP_DELAY_MS = 1000;

/** All that the Durable Object keeps, with nothing hidden. No handler gets it: each gets a `Store`. */
export class Core extends Tables {
  readonly db: Database;
  readonly archives: Archives;
  readonly snapshots: Snapshots;
  readonly linkArchives: LinkArchives;
  readonly precedents: Precedents;
  readonly governor: Governor;
  readonly index: SearchIndex;
  readonly tokens: Tokens;
  readonly sessions: Sessions;
  readonly identities: Identities;
  readonly signIns: SignIns;
  readonly machines: MachineRequests;
  readonly backup: Backup;
  readonly restorer: Restorer;
  readonly modelCalls: ModelCalls;
  readonly keptAnswers: KeptAnswers = { head: "", answers: new Map() };
  readonly keptHealth: KeptWork;
  readonly needsSecondPerson: boolean;
  readonly #storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage, db: Database, bindings: Bindings) {
    super(db);
    this.#storage = storage;
    this.db = db;
    this.archives = new Archives(db, bindings.SNAPSHOTS);
    this.snapshots = new Snapshots(db, this.archives, this.records, this.history);
    this.linkArchives = new LinkArchives(this.snapshots);
    this.precedents = new Precedents(db, this.history);
    this.governor = new Governor(db, this);
    this.index = new SearchIndex(db, this.records);
    this.tokens = new Tokens(db, this, bindings.SLUICE_ADMIN_TOKEN ?? "");
    this.sessions = new Sessions(db, this.tokens);
    this.identities = new Identities(db, this);
    this.signIns = new SignIns(db, this, bindings);
    this.machines = new MachineRequests(db, this.signIns);
    this.backup = new Backup(db, this);
    this.restorer = new Restorer(db, this);
    this.keptHealth = new KeptWork(db);
    this.modelCalls = new ModelCalls(db, bindings);
    // A misspelt value must not turn a safeguard off.
    this.needsSecondPerson = !/^(?:|0|false|no|off)$/i.test(String(bindings.SLUICE_SECOND_PERSON ?? "").trim());
    if (db.state("lacksAccounts")) db.transaction(() => giveAccounts(db));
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
