import type { Candidate } from "../../shared/deciding/model.ts";
import { MiB } from "../../shared/limits.ts";
import { type Match, rank, type Shelf } from "../../shared/ranking/rank.ts";
import { buildSegment, openSegment, SEGMENT_FORMAT, type Segment } from "../../shared/ranking/segment.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Database } from "./database.ts";
import type { Records, Slot } from "./records.ts";

/** Records are indexed in ranges of ids, so that a merge takes the same time and memory in a catalog of any size. */
const SHARD_RECORDS = 1024;
/** A row may hold 2 MB. */
const PART_BYTES = 1 * MiB;

const shardOf = (id: number): number => Math.floor(id / SHARD_RECORDS);

const indexSlots = (slots: Slot[]): Segment =>
  buildSegment(
    slots.flatMap(({ id, record }) => (record && isAdvertisable(record) ? { id, ...record } : [])),
    ({ id }) => id,
  );

/** The stored index of the catalog, with an overlay in memory for the changes that are not merged into it yet. */
export class SearchIndex {
  readonly #db: Database;
  readonly #records: Records;
  #loadedShards?: Map<number, Segment>;
  #overlay?: { revision: number; segment: Segment; changedIds: Set<number> };

  constructor(db: Database, records: Records) {
    this.#db = db;
    this.#records = records;
    if (db.state("segmentFormat") === SEGMENT_FORMAT) return;
    db.transaction(() => {
      db.all("DELETE FROM index_parts");
      db.setState("indexedRevision", 0);
      db.setState("segmentFormat", SEGMENT_FORMAT);
    });
  }

  get #indexedRevision(): number {
    return this.#db.state("indexedRevision") ?? 0;
  }

  get isBehind(): boolean {
    return this.#indexedRevision < this.#records.head().revision;
  }

  #shards(): Segment[] {
    const load = (shard: number): Segment => {
      const query = "SELECT bytes FROM index_parts WHERE shard = ? ORDER BY part";
      const parts = this.#db.all<{ bytes: ArrayBuffer }>(query, shard).map(({ bytes }) => new Uint8Array(bytes));
      return openSegment(new Uint8Array(Buffer.concat(parts)));
    };
    this.#loadedShards ??= new Map(
      this.#db
        .all<{ shard: number }>("SELECT DISTINCT shard FROM index_parts")
        .map(({ shard }) => [shard, load(shard)]),
    );
    return [...this.#loadedShards.values()];
  }

  #shelves(): Shelf<number>[] {
    const { revision } = this.#records.head();
    if (this.#overlay?.revision !== revision) {
      const changed = this.#records.changedSince(this.#indexedRevision);
      this.#overlay = { revision, segment: indexSlots(changed), changedIds: new Set(changed.map(({ id }) => id)) };
    }
    const { segment, changedIds } = this.#overlay;
    const unlessChanged = (id: number) => (changedIds.has(id) ? undefined : id);
    return [
      ...this.#shards().map((shard) => ({ segment: shard, itemOf: unlessChanged })),
      { segment, itemOf: (id) => id },
    ];
  }

  rank(task: string, limit: number): Match<Candidate>[] {
    const query =
      "SELECT name, description FROM records JOIN snapshots ON snapshots.id = snapshot WHERE records.id = ?";
    return rank(this.#shelves(), task, limit).map((match) => ({
      ...match,
      item: this.#db.first<Candidate>(query, match.item)!,
    }));
  }

  #rebuild(shard: number): void {
    const segment = indexSlots(this.#records.withIds(shard * SHARD_RECORDS, (shard + 1) * SHARD_RECORDS - 1));
    this.#db.transaction(() => {
      this.#db.all("DELETE FROM index_parts WHERE shard = ?", shard);
      for (let part = 0; part * PART_BYTES < segment.bytes.length; part++) {
        const bytes = segment.bytes.slice(part * PART_BYTES, (part + 1) * PART_BYTES).buffer;
        this.#db.all("INSERT INTO index_parts VALUES (?, ?, ?)", shard, part, bytes);
      }
    });
    this.#loadedShards?.set(shard, segment);
  }

  /** Folds the overlay into the stored shards, letting requests through between one shard and the next. */
  async merge(): Promise<void> {
    const { revision } = this.#records.head();
    const changed = this.#db.all<{ id: number }>("SELECT id FROM records WHERE revision > ?", this.#indexedRevision);
    for (const shard of new Set(changed.map(({ id }) => shardOf(id)))) {
      this.#rebuild(shard);
      await scheduler.wait(0);
    }
    this.#db.setState("indexedRevision", revision);
    this.#overlay = undefined;
  }
}
