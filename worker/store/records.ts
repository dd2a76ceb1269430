import type { CatalogHead, RecordsPage, TeamRecord } from "../../shared/api/records.ts";
import { shortHash } from "../../shared/digest.ts";
import type { Database } from "./database.ts";
import { type History, noSuchRecord } from "./history.ts";
import { ownershipOf } from "./ownerships.ts";
import type { StandIn } from "./trials.ts";

/** A name and what it points at now. */
export interface Slot {
  /** Stays with the name for good, and is its key in the search index. */
  id: number;
  name: string;
  revision: number;
  /** Absent after a removal. */
  record?: TeamRecord;
}

type Row = Omit<TeamRecord, "snapshot" | "manualOnly" | "upstream" | "plugins" | "restores" | "owner" | "private"> & {
  owner?: string | null;
  isPrivate?: number | null;
  plugins: string | null;
  restores: number | null;
  id: number;
  revision: number;
  snapshot: string | null;
  manualOnly: number;
  traits: string;
  upstream: string | null;
};

const OF_SNAPSHOT = "kind, description, entry_file AS entryFile, manual_only AS manualOnly, signature, traits";

const OWNERSHIP = "owner, is_private AS isPrivate";
/** A record that is visible has an ownership that is. */
const WITH_OWNERSHIP = "LEFT JOIN main.ownerships USING (name)";

/** A rollback has no origin of its own. */
const PLUGINS = `SELECT origin -> 'plugins' FROM versions
  WHERE versions.name = records.name AND versions.version = coalesce(records.restores, records.version)`;

const SELECT_SLOTS = `
  SELECT records.id, revision, name, version, snapshot, upstream, (${PLUGINS}) AS plugins, restores, ${OF_SNAPSHOT},
    ${OWNERSHIP}
  FROM records LEFT JOIN snapshots ON snapshots.id = snapshot ${WITH_OWNERSHIP}`;

/** It is the same for everyone, so that a check need not look for the last change that its caller may see. */
const REVISION = `max(
  coalesce((SELECT max(revision) FROM main.records), 0),
  coalesce((SELECT value FROM state WHERE key = 'policyRevision'), 0))`;

/** A row of `eras` names the epoch of the revisions after `since`. */
const epochAt = (revision: string) =>
  `coalesce((SELECT id FROM eras WHERE since < ${revision} ORDER BY since DESC LIMIT 1), '')`;

const toSlot = ({
  id,
  revision,
  snapshot,
  manualOnly,
  traits,
  upstream,
  plugins,
  restores,
  owner,
  isPrivate,
  ...rest
}: Row): Slot => ({
  id,
  revision,
  name: rest.name,
  record:
    snapshot === null
      ? undefined
      : {
          ...rest,
          snapshot,
          manualOnly: manualOnly === 1,
          upstream: upstream ?? undefined,
          plugins: plugins ? JSON.parse(plugins) : undefined,
          restores: restores ?? undefined,
          ...ownershipOf(owner, isPrivate),
          ...JSON.parse(traits),
        },
});

/** Every change gives its name the next revision, so one ordering serves both paging and deltas. */
export class Records {
  readonly #db: Database;
  readonly #history: History;
  readonly #audience?: string;
  readonly #standIns: Map<string, StandIn>;

  /** `audience` is the same for those who see the same records, and absent for the Worker's own work. */
  constructor(db: Database, history: History, audience?: string, standIns: StandIn[] = []) {
    this.#standIns = new Map(standIns.map((one) => [one.name, one]));
    this.#audience = audience;
    this.#db = db;
    this.#history = history;
  }

  /**
   * A delta cannot say what is no longer visible without naming it to those who never saw it. So the id changes with
   * the audience, and whenever a record is hidden, and a client then starts again.
   */
  head(): CatalogHead {
    const { hidings, ...head } = this.#db.first<CatalogHead & { hidings: number | null }>(
      `SELECT catalog, ${epochAt("revision")} AS era, revision, (SELECT value FROM state WHERE key = 'hidings') AS hidings
       FROM (SELECT value AS catalog, ${REVISION} AS revision FROM state WHERE key = 'catalog')`,
    )!;
    if (this.#audience === undefined || !(this.#audience || hidings)) return head;
    return { ...head, catalog: shortHash(`${head.catalog} ${hidings} ${this.#audience}`) };
  }

  #epochAt(revision: number): string {
    return this.#db.first<{ epoch: string }>(`SELECT ${epochAt("?")} AS epoch`, revision)!.epoch;
  }

  /** Whether a reader's listing is of the catalog that has this head, at some revision. */
  hasServed({ catalog, era: epoch, revision }: CatalogHead, head: CatalogHead): boolean {
    if (catalog !== head.catalog || revision > head.revision) return false;
    return epoch === (revision === head.revision ? head.era : this.#epochAt(revision));
  }

  #nextRevision(): number {
    const { era: epoch, revision } = this.head();
    if (epoch !== this.#db.epoch) this.#db.all("INSERT OR REPLACE INTO eras VALUES (?, ?)", revision, this.#db.epoch);
    return revision + 1;
  }

  /** Gives the next revision to a change of Views, revocations or rollbacks, which clients then get whole. */
  notePolicyChange(): void {
    this.#db.setState("policyRevision", this.#nextRevision());
  }

  hasPolicyChangedSince(revision: number): boolean {
    return (this.#db.state("policyRevision") ?? 0) > revision;
  }

  #slots(clause: string, ...values: unknown[]): Slot[] {
    return this.#db.all<Row>(`${SELECT_SLOTS} ${clause}`, ...values).map((row) => this.#marked(toSlot(row)));
  }

  #marked(slot: Slot): Slot {
    const standIn = this.#standIns.get(slot.name);
    if (!standIn || standIn.version !== slot.record?.version) return slot;
    const { review, live, ownership } = standIn;
    return { ...slot, record: { ...slot.record, ...ownership, trial: { review, live: live ?? undefined } } };
  }

  /** The caller's trial versions, and the ids of the records that they stand in for. */
  onTrial(): { slots: Slot[]; replaced: Set<number | null> } {
    const standIns = [...this.#standIns.values()];
    const slots = standIns.flatMap(({ name }) => this.#slots("WHERE name = ?", name));
    return { slots, replaced: new Set(standIns.map(({ liveId }) => liveId)) };
  }

  changedSince(revision: number, limit = -1): Slot[] {
    return this.#slots("WHERE revision > ? ORDER BY revision LIMIT ?", revision, limit);
  }

  /** Those in a range of ids that are private to a team, or with "", to none. */
  withIds(first: number, last: number, team: string): Slot[] {
    const clause = "WHERE records.id BETWEEN ? AND ? AND iif(is_private, owner, '') = ? ORDER BY records.id";
    return this.#slots(clause, first, last, team);
  }

  /** Live records in the order of their names. */
  alphabetical(after: string, limit: number): TeamRecord[] {
    const slots = this.#slots("WHERE name > ? AND snapshot IS NOT NULL ORDER BY name LIMIT ?", after, limit);
    return slots.map(({ record }) => record!);
  }

  /** The names of the live records, in order. `containing` is any part of a name. */
  names({ containing = "", offset = 0, limit = -1 }): string[] {
    const query =
      "SELECT name FROM records WHERE instr(name, ?) AND snapshot IS NOT NULL ORDER BY name LIMIT ? OFFSET ?";
    return this.#db.all<{ name: string }>(query, containing, limit, offset).map(({ name }) => name);
  }

  /** The live records with a tag, in the order of their names. */
  tagged(tag: string): { id: number; name: string }[] {
    return this.#db.all(
      `SELECT records.id, name FROM records JOIN snapshots ON snapshots.id = snapshot
       WHERE ? IN (SELECT value FROM json_each(traits, '$.tags')) ORDER BY name`,
      tag,
    );
  }

  /** The live records that a team owns, in the order of their names. */
  ownedBy(team: string): { id: number; name: string }[] {
    const query = `SELECT id, name FROM records ${WITH_OWNERSHIP} WHERE owner = ? AND snapshot IS NOT NULL ORDER BY name`;
    return this.#db.all(query, team);
  }

  /** Whether the name has ever been live. */
  has(name: string): boolean {
    return this.#db.first("SELECT 1 FROM records WHERE name = ?", name) !== undefined;
  }

  /** Tells a name that was removed from one that has no live version because all are revoked. */
  isRemoved(name: string): boolean {
    return this.#db.first("SELECT 1 FROM records WHERE name = ? AND is_removed", name) !== undefined;
  }

  count(): number {
    return this.#db.first<{ live: number }>("SELECT count(snapshot) AS live FROM records")!.live;
  }

  find(name: string): TeamRecord | undefined {
    return this.#slots("WHERE name = ?", name)[0]?.record;
  }

  get(name: string): TeamRecord {
    const record = this.find(name);
    if (record) return record;
    this.#history.assertNotRevoked(this.#history.last(name).snapshot);
    throw noSuchRecord(name);
  }

  /** A record as it was at one version, whatever has become of it. */
  past(name: string, version: number): TeamRecord {
    this.#history.get(name, version);
    const query = `SELECT name, version, snapshot, restores, ${OF_SNAPSHOT}, ${OWNERSHIP}
      FROM versions JOIN snapshots ON snapshots.id = snapshot ${WITH_OWNERSHIP} WHERE name = ? AND version = ?`;
    return this.#marked(toSlot(this.#db.first<Row>(query, name, version)!)).record!;
  }

  /** A version that may still be served. */
  at(name: string, version: number): TeamRecord {
    const record = this.past(name, version);
    this.#history.assertNotRevoked(record.snapshot);
    this.get(name);
    return record;
  }

  /** Whether a live record has this content, in any version. */
  serves(snapshot: string): boolean {
    const query = `SELECT 1 FROM versions CROSS JOIN records USING (name)
      WHERE versions.snapshot = ? AND records.snapshot IS NOT NULL LIMIT 1`;
    return this.#db.first(query, snapshot) !== undefined;
  }

  page(since: number, limit: number): RecordsPage {
    const head = this.head();
    const slots = this.changedSince(since, limit);
    const revision = slots[limit - 1]?.revision ?? head.revision;
    return {
      catalog: head.catalog,
      era: this.#epochAt(revision),
      continues: this.#epochAt(since),
      revision,
      more: revision < head.revision,
      records: slots.flatMap(({ record }) => record ?? []),
      removed: slots.filter(({ record }) => !record).map(({ name }) => name),
    };
  }

  /** Makes a version the live one of its name. */
  set(name: string, version: number, upstream?: string | null): void {
    this.#db.all(
      `INSERT INTO records (name, version, snapshot, restores, upstream, is_removed, revision)
       SELECT name, version, snapshot, restores, ?, 0, ? FROM versions WHERE name = ? AND version = ?
       ON CONFLICT (name) DO UPDATE
       SET version = excluded.version, snapshot = excluded.snapshot, restores = excluded.restores,
         upstream = excluded.upstream, is_removed = 0, revision = excluded.revision`,
      upstream ?? null,
      this.#nextRevision(),
      name,
      version,
    );
  }

  /** Leaves a name with no live version. After a removal, lifting a revocation does not bring one back. */
  clear(name: string, why: "removed" | "revoked"): void {
    const removal = why === "removed" ? ", is_removed = 1, upstream = NULL" : "";
    this.#db.all(
      `UPDATE records SET snapshot = NULL, revision = ? ${removal} WHERE name = ?`,
      this.#nextRevision(),
      name,
    );
  }

  /** Points a name at what is live, after its revocations have changed. */
  updateLive(name: string): void {
    const live = this.#history.live(name);
    if (live?.version === this.find(name)?.version) return;
    if (live) this.set(name, live.version, this.upstreamOf(name));
    else this.clear(name, "revoked");
  }

  /** The mirror that a name belongs to, which it keeps while it is revoked. */
  upstreamOf(name: string): string | null | undefined {
    return this.#db.first<{ upstream: string | null }>("SELECT upstream FROM records WHERE name = ?", name)?.upstream;
  }

  /** Makes clients and the index read a record again. */
  noteChange(name: string): void {
    this.#db.all("UPDATE records SET revision = ? WHERE name = ?", this.#nextRevision(), name);
  }

  /** Makes clients and the index read the records with these snapshots again. */
  touch(snapshots: string[]): void {
    const affected = this.#slots("WHERE snapshot IN (SELECT value FROM json_each(?))", JSON.stringify(snapshots));
    for (const { name } of affected) this.noteChange(name);
  }
}
