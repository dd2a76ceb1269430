import type { Candidate } from "../../shared/deciding/model.ts";
import { MiB } from "../../shared/limits.ts";
import { type Match, rank, type Shelf } from "../../shared/ranking/rank.ts";
import { buildSegment, openSegment, SEGMENT_FORMAT, type Segment } from "../../shared/ranking/segment.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Traits } from "../../shared/records/traits.ts";
import type { Pool } from "../../shared/selection/candidates.ts";
import type { Skill } from "../../shared/selection/profile.ts";
import { shared } from "../../shared/shared-run.ts";
import type { Database } from "./database.ts";
import type { Records, Slot } from "./records.ts";

/** Records are indexed in ranges of ids, so that a merge takes the same time and memory in a catalog of any size. */
const SHARD_RECORDS = 1024;
/** A row may hold 2 MB. */
const PART_BYTES = 1 * MiB;

/** A request waits for a merge rather than index more changes than this in memory. */
const MAX_OVERLAY_REVISIONS = 2 * SHARD_RECORDS;

const shardOf = (id: number): number => Math.floor(id / SHARD_RECORDS);

/** A key is a record's id, and one bit that says whether it may be advertised. */
const indexSlots = (slots: Slot[]): Segment =>
  buildSegment(
    slots.flatMap(({ id, record }) => (record ? { id, ...record } : [])),
    (record) => record.id * 2 + Number(isAdvertisable(record)),
  );

export interface Among {
  /** Prompts and skills that load only when named count too. */
  everyKind?: boolean;
  ids?: ReadonlySet<number>;
}

/** The stored index of the catalog, with an overlay in memory for the changes that are not merged into it yet. */
export class SearchIndex {
  readonly #db: Database;
  readonly #records: Records;
  #loadedShards?: Map<number, Segment>;
  #overlay?: { revision: number; segment: Segment; changedIds: Set<number> };

  constructor(db: Database, records: Records) {
    this.#db = db;
    this.#records = records;
    if (db.state("segmentFormat") !== SEGMENT_FORMAT) this.discard();
  }

  /** The next merge then builds it from the rows. */
  discard(): void {
    this.#db.transaction(() => {
      this.#db.all("DELETE FROM index_parts");
      this.#db.setState("indexedRevision", 0);
      this.#db.setState("segmentFormat", SEGMENT_FORMAT);
    });
    this.#loadedShards = this.#overlay = undefined;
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

  #shelves(wanted: (id: number, isAdvertisable: boolean) => boolean): Shelf<number>[] {
    const { revision } = this.#records.head();
    if (this.#overlay?.revision !== revision) {
      const changed = this.#records.changedSince(this.#indexedRevision);
      this.#overlay = { revision, segment: indexSlots(changed), changedIds: new Set(changed.map(({ id }) => id)) };
    }
    const { segment, changedIds } = this.#overlay;
    const itemOf = (key: number) => (wanted(key >>> 1, (key & 1) === 1) ? key >>> 1 : undefined);
    const unlessChanged = (key: number) => (changedIds.has(key >>> 1) ? undefined : itemOf(key));
    return [...this.#shards().map((shard) => ({ segment: shard, itemOf: unlessChanged })), { segment, itemOf }];
  }

  async #catchUp(): Promise<void> {
    while (this.#records.head().revision - this.#indexedRevision > MAX_OVERLAY_REVISIONS) await this.merge();
  }

  /** A merge that is under way may have begun before `revision`. A restore starts the index afresh. */
  async mergeUpTo(revision: number): Promise<void> {
    while (this.isBehind && this.#indexedRevision < revision) await this.merge();
  }

  #skill(id: number): Skill {
    const query =
      "SELECT name, description, traits FROM records JOIN snapshots ON snapshots.id = snapshot WHERE records.id = ?";
    const { traits, ...row } = this.#db.first<Candidate & { traits: string }>(query, id)!;
    const { paths, negativeExamples }: Traits = JSON.parse(traits);
    return { ...row, paths, negativeExamples };
  }

  #described(match: Match<number | Candidate>): Match<Candidate> {
    return { ...match, item: typeof match.item === "number" ? this.#skill(match.item) : match.item };
  }

  /** Catches up first, so that ranking need not wait. The shelves are those of the moment that they are used. */
  async pool({ everyKind = false, ids }: Among = {}): Promise<Pool<number, Skill>> {
    await this.#catchUp();
    const shelves = () =>
      this.#shelves((id, isAdvertisable) => (everyKind || isAdvertisable) && (ids?.has(id) ?? true));
    return {
      get shelves() {
        return shelves();
      },
      describe: (id) => this.#skill(id),
    };
  }

  async rank(task: string, limit: number, among?: Among): Promise<Match<Candidate>[]> {
    return rank((await this.pool(among)).shelves, task, limit).map((match) => this.#described(match));
  }

  /** Ranks as if the records on `shelf`, which have these names, were published. */
  async rankWith(
    shelf: Shelf<Candidate>,
    names: Set<string>,
    task: string,
    limit: number,
  ): Promise<Match<Candidate>[]> {
    await this.#catchUp();
    return rank<number | Candidate>([...this.#shelves((_, isAdvertisable) => isAdvertisable), shelf], task, 2 * limit)
      .flatMap((match) => {
        const described = this.#described(match);
        return typeof match.item === "number" && names.has(described.item.name) ? [] : [described];
      })
      .slice(0, limit);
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
  readonly merge = shared(async () => {
    const { catalog, revision } = this.#records.head();
    const changed = this.#db.all<{ id: number }>("SELECT id FROM records WHERE revision > ?", this.#indexedRevision);
    for (const shard of new Set(changed.map(({ id }) => shardOf(id)))) {
      this.#rebuild(shard);
      await scheduler.wait(0);
    }
    // A restore may have replaced the rows meanwhile.
    if (catalog === this.#records.head().catalog) this.#db.setState("indexedRevision", revision);
    this.#overlay = undefined;
  });
}
