import type { Bindings } from "../bindings.ts";
import { Database } from "./database.ts";
import { ModelCalls } from "./model-calls.ts";
import { Publisher } from "./publisher.ts";
import { Records } from "./records.ts";
import { SearchIndex } from "./search-index.ts";
import { Snapshots } from "./snapshots.ts";
import { Subscriptions } from "./subscriptions.ts";
import { Tokens } from "./tokens.ts";
import { Views } from "./views.ts";

/** Long enough for the batches of one publish to share a merge. */
const UPKEEP_DELAY_MS = 1000;

/** All that the Durable Object keeps. */
export class Store {
  readonly records: Records;
  readonly snapshots: Snapshots;
  readonly subscriptions: Subscriptions;
  readonly publisher: Publisher;
  readonly index: SearchIndex;
  readonly tokens: Tokens;
  readonly views: Views;
  readonly modelCalls: ModelCalls;
  readonly #storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage, bindings: Bindings) {
    const db = new Database(storage);
    this.#storage = storage;
    this.records = new Records(db);
    this.snapshots = new Snapshots(db, bindings.SNAPSHOTS, this.records);
    this.subscriptions = new Subscriptions(db);
    this.publisher = new Publisher(db, this.records, this.subscriptions);
    this.index = new SearchIndex(db, this.records);
    this.tokens = new Tokens(db, bindings.SLUICE_ADMIN_TOKEN ?? "");
    this.views = new Views(db, this.records);
    this.modelCalls = new ModelCalls(db, bindings);
  }

  async scheduleUpkeep(): Promise<void> {
    const isDue = this.index.isBehind || this.snapshots.hasOldSignatures;
    if (isDue && (await this.#storage.getAlarm()) === null) await this.#storage.setAlarm(Date.now() + UPKEEP_DELAY_MS);
  }

  async upkeep(): Promise<void> {
    if (this.snapshots.hasOldSignatures) await this.snapshots.resignBatch();
    await this.index.merge();
    await this.scheduleUpkeep();
  }
}
