import { MiB } from "../../shared/limits.ts";
import type { Shelf } from "../../shared/ranking/rank.ts";
import { buildSegment, openSegment, SEGMENT_FORMAT, type Segment } from "../../shared/ranking/segment.ts";
import { isAdvertisable } from "../../shared/records/kinds.ts";
import type { Traits } from "../../shared/records/traits.ts";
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

const SKILLS_KEPT = 4096;

/** Stands for a team where records are private to none. */
const EVERYONE = "";

/** A number, for a range of everyone's records. A team's has its name, and then what tells whether it is current. */
type ShardKey = number | string;

interface Shard {
  key: ShardKey;
  team: string;
  first: number;
  last: number;
}

const teamOf = (key: ShardKey): string => (typeof key === "number" ? EVERYONE : key.split(" ")[0]!);

const PRIVATE_SHARDS = `
  SELECT team || ' ' || count(*) || ' ' || sum(id) || ' ' || max(revision) AS key, team, min(id) AS first, max(id) AS last
  FROM (SELECT owner AS team, id, revision, (row_number() OVER (PARTITION BY owner ORDER BY id) - 1) / ${SHARD_RECORDS} AS part
        FROM ownerships CROSS JOIN records USING (name) WHERE is_private)
  GROUP BY team, part`;

type SkillRow = Pick<Skill, "name" | "description"> & { id: number; traits: string };

const SKILLS = `SELECT records.id, name, description, traits FROM json_each(?) AS wanted
  CROSS JOIN records ON records.id = wanted.value CROSS JOIN snapshots ON snapshots.id = snapshot`;

/** A key is a record's id, and one bit that says whether it may be advertised. */
const indexSlots = (slots: Slot[]): Segment =>
  buildSegment(
    slots.flatMap(({ id, record }) => (record ? { id, ...record } : [])),
    (record) => record.id * 2 + Number(isAdvertisable(record)),
  );

/**
 * The stored index of the catalog, with an overlay in memory for the changes that are not merged into it yet.
 * Each team's private records have segments of their own, so that their words have no part in an outsider's scores.
 */
export class SearchIndex {
  readonly #db: Database;
  readonly #records: Records;
  /** By team. A shard is read when it is first searched. */
  #stored?: Map<string, Map<ShardKey, Segment | undefined>>;
  #overlay?: { revision: number; segments: Map<string, Segment>; changedIds: Set<number>; skills: Map<number, Skill> };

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
    this.#stored = this.#overlay = undefined;
  }

  get #indexedRevision(): number {
    return this.#db.state("indexedRevision") ?? 0;
  }

  get isBehind(): boolean {
    return this.#indexedRevision < this.#records.head().revision;
  }

  get #shards(): Map<string, Map<ShardKey, Segment | undefined>> {
    if (!this.#stored) {
      const keys = this.#db
        .all<{ shard: ShardKey }>("SELECT DISTINCT shard FROM index_parts")
        .map(({ shard }) => shard);
      const byTeam = [...Map.groupBy(keys, teamOf)];
      this.#stored = new Map(byTeam.map(([team, own]) => [team, new Map(own.map((key) => [key, undefined]))]));
    }
    return this.#stored;
  }

  #segmentsOf(team: string): Segment[] {
    const shards = this.#shards.get(team) ?? new Map<ShardKey, Segment>();
    return [...shards].map(([key, loaded]) => {
      if (loaded) return loaded;
      const query = "SELECT bytes FROM index_parts WHERE shard = ? ORDER BY part";
      const parts = this.#db.all<{ bytes: ArrayBuffer }>(query, key).map(({ bytes }) => new Uint8Array(bytes));
      const segment = openSegment(new Uint8Array(Buffer.concat(parts)));
      shards.set(key, segment);
      return segment;
    });
  }

  /** Everyone's records, and the private ones of `teams`, or if that is absent, of every team. */
  shelves(teams: string[] | undefined, wanted: (id: number, isAdvertisable: boolean) => boolean): Shelf<number>[] {
    const { revision } = this.#records.head();
    if (this.#overlay?.revision !== revision) {
      const changed = this.#records.changedSince(this.#indexedRevision);
      const byTeam = [...Map.groupBy(changed, ({ record }) => (record?.private ? record.owner! : EVERYONE))];
      const segments = new Map(byTeam.map(([team, slots]) => [team, indexSlots(slots)]));
      this.#overlay = { revision, segments, changedIds: new Set(changed.map(({ id }) => id)), skills: new Map() };
    }
    const { segments, changedIds } = this.#overlay;
    const itemOf = (key: number) => (wanted(key >>> 1, (key & 1) === 1) ? key >>> 1 : undefined);
    const unlessChanged = (key: number) => (changedIds.has(key >>> 1) ? undefined : itemOf(key));
    const seen = [...new Set([EVERYONE, ...(teams ?? [...this.#shards.keys(), ...segments.keys()])])];
    return seen.flatMap((team) => {
      const [isRestricted, changed] = [team !== EVERYONE, segments.get(team)];
      const stored = this.#segmentsOf(team).map((segment) => ({ segment, itemOf: unlessChanged, isRestricted }));
      return changed ? [...stored, { segment: changed, itemOf, isRestricted }] : stored;
    });
  }

  /** What the selector reads of records on those shelves. A decision reads scores of them, so they are kept. */
  skills(ids: number[]): Skill[] {
    const { skills } = this.#overlay ?? { skills: new Map<number, Skill>() };
    if (skills.size >= SKILLS_KEPT) skills.clear();
    const unread = ids.filter((id) => !skills.has(id));
    const rows = unread.length > 0 ? this.#db.all<SkillRow>(SKILLS, JSON.stringify(unread)) : [];
    for (const { id, name, description, traits } of rows) {
      const { paths, negativeExamples }: Traits = JSON.parse(traits);
      skills.set(id, { name, description, paths, negativeExamples });
    }
    return ids.map((id) => skills.get(id)!);
  }

  async catchUp(): Promise<void> {
    while (this.#records.head().revision - this.#indexedRevision > MAX_OVERLAY_REVISIONS) await this.merge();
  }

  /** A merge that is under way may have begun before `revision`. A restore starts the index afresh. */
  async mergeUpTo(revision: number): Promise<void> {
    while (this.isBehind && this.#indexedRevision < revision) await this.merge();
  }

  /** Takes out some of a team's shards and builds others, with no request in between. */
  #replace(team: string, old: ShardKey[], fresh: Shard[]): void {
    const shards = this.#shards.get(team) ?? new Map<ShardKey, Segment | undefined>();
    this.#db.transaction(() => {
      for (const key of old) this.#db.all("DELETE FROM index_parts WHERE shard = ?", key);
      for (const { key, first, last } of fresh) {
        const segment = indexSlots(this.#records.withIds(first, last, team));
        for (let part = 0; part * PART_BYTES < segment.bytes.length; part++) {
          const bytes = segment.bytes.slice(part * PART_BYTES, (part + 1) * PART_BYTES).buffer;
          this.#db.all("INSERT INTO index_parts VALUES (?, ?, ?)", key, part, bytes);
        }
      }
    });
    for (const key of old) if (!fresh.some((shard) => shard.key === key)) shards.delete(key);
    for (const { key } of fresh) shards.set(key, undefined);
    this.#shards.set(team, shards);
  }

  /** Folds the overlay into the stored shards, letting requests through between one shard, or team, and the next. */
  readonly merge = shared(async () => {
    const { catalog, revision } = this.#records.head();
    const isRestored = () => catalog !== this.#records.head().catalog;
    const changed = this.#db.all<{ id: number }>("SELECT id FROM records WHERE revision > ?", this.#indexedRevision);
    const wanted = Map.groupBy(this.#db.all<Shard>(PRIVATE_SHARDS), ({ team }) => team);
    for (const key of new Set(changed.map(({ id }) => Math.floor(id / SHARD_RECORDS)))) {
      const first = key * SHARD_RECORDS;
      this.#replace(EVERYONE, [key], [{ key, team: EVERYONE, first, last: first + SHARD_RECORDS - 1 }]);
      await scheduler.wait(0);
    }
    for (const team of new Set([...wanted.keys(), ...this.#shards.keys()])) {
      if (team === EVERYONE || isRestored()) continue;
      const [held, shards] = [[...(this.#shards.get(team)?.keys() ?? [])], wanted.get(team) ?? []];
      const old = held.filter((key) => !shards.some((shard) => shard.key === key));
      const fresh = shards.filter(({ key }) => !held.includes(key));
      if (old.length + fresh.length === 0) continue;
      this.#replace(team, old, fresh);
      await scheduler.wait(0);
    }
    if (!isRestored()) this.#db.setState("indexedRevision", revision);
    this.#overlay = undefined;
  });
}
