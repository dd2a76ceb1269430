import type { CatalogHead, RecordsPage, TeamRecord, VersionsPage } from "../../shared/api/records.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Database } from "./database.ts";

/** A name and what it points at now. */
export interface Slot {
  /** Stays with the name for good, and is its key in the search index. */
  id: number;
  name: string;
  revision: number;
  /** Absent after a removal. */
  record?: TeamRecord;
}

type Row = Omit<TeamRecord, "snapshot" | "manualOnly" | "upstream"> & {
  id: number;
  revision: number;
  snapshot: string | null;
  manualOnly: number;
  traits: string;
  upstream: string | null;
};

const OF_SNAPSHOT = "kind, description, entry_file AS entryFile, manual_only AS manualOnly, signature, traits";

const SELECT_SLOTS = `
  SELECT records.id, revision, name, version, snapshot, upstream, ${OF_SNAPSHOT}
  FROM records LEFT JOIN snapshots ON snapshots.id = snapshot`;

const REVISION = `max(
  coalesce((SELECT max(revision) FROM records), 0),
  coalesce((SELECT value FROM state WHERE key = 'viewsRevision'), 0))`;

const toSlot = ({ id, revision, snapshot, manualOnly, traits, upstream, ...rest }: Row): Slot => ({
  id,
  revision,
  name: rest.name,
  record:
    snapshot === null
      ? undefined
      : { ...rest, snapshot, manualOnly: manualOnly === 1, upstream: upstream ?? undefined, ...JSON.parse(traits) },
});

const noSuchRecord = (name: string) =>
  new SluiceError("not_found", `The team catalog has no "${name}". Find the name with \`sluice search\`.`);

/** Every change gives its name the next revision, so one ordering serves both paging and deltas. */
export class Records {
  readonly #db: Database;
  readonly #catalog: string;

  constructor(db: Database) {
    this.#db = db;
    this.#catalog = db.state("catalog") ?? "";
  }

  head(): CatalogHead {
    return { catalog: this.#catalog, ...this.#db.first<{ revision: number }>(`SELECT ${REVISION} AS revision`)! };
  }

  #slots(clause: string, ...values: unknown[]): Slot[] {
    return this.#db.all<Row>(`${SELECT_SLOTS} ${clause}`, ...values).map(toSlot);
  }

  changedSince(revision: number, limit = -1): Slot[] {
    return this.#slots("WHERE revision > ? ORDER BY revision LIMIT ?", revision, limit);
  }

  withIds(first: number, last: number): Slot[] {
    return this.#slots("WHERE records.id BETWEEN ? AND ? ORDER BY records.id", first, last);
  }

  get(name: string): TeamRecord {
    const record = this.#slots("WHERE name = ?", name)[0]?.record;
    if (!record) throw noSuchRecord(name);
    return record;
  }

  /** A record as it was at one version. */
  at(name: string, version: number): TeamRecord {
    const { version: latest } = this.get(name);
    const query = `SELECT name, version, snapshot, ${OF_SNAPSHOT}
      FROM versions JOIN snapshots ON snapshots.id = snapshot WHERE name = ? AND version = ?`;
    const [slot] = this.#db.all<Row>(query, name, version).map(toSlot);
    if (slot?.record) return slot.record;
    throw new SluiceError("not_found", `"${name}" has no version ${version}. Its latest is ${latest}.`);
  }

  page(since: number, limit: number): RecordsPage {
    const head = this.head();
    const slots = this.changedSince(since, limit);
    const revision = slots[limit - 1]?.revision ?? head.revision;
    return {
      ...head,
      revision,
      more: revision < head.revision,
      records: slots.flatMap(({ record }) => record ?? []),
      removed: slots.filter(({ record }) => !record).map(({ name }) => name),
    };
  }

  versions(name: string, { before, limit }: { before?: number; limit: number }): VersionsPage {
    if (this.#slots("WHERE name = ?", name).length === 0) throw noSuchRecord(name);
    const rows = this.#db.all<Omit<VersionsPage["versions"][number], "origin"> & { origin: string | null }>(
      `SELECT version, snapshot, published_at AS publishedAt, published_by AS publishedBy, origin
       FROM versions WHERE name = ? AND version < ? ORDER BY version DESC LIMIT ?`,
      name,
      before ?? Number.MAX_SAFE_INTEGER,
      limit + 1,
    );
    const versions = rows
      .slice(0, limit)
      .map((row) => ({ ...row, origin: row.origin ? JSON.parse(row.origin) : undefined }));
    return { versions, more: rows.length > limit };
  }

  /** Points a name at a snapshot, or at nothing. */
  set(name: string, version: number, snapshot: string | null, upstream?: string): void {
    this.#db.all(
      `INSERT INTO records (name, version, snapshot, upstream, revision) VALUES (?, ?, ?, ?, ${REVISION} + 1)
       ON CONFLICT (name) DO UPDATE
       SET version = excluded.version, snapshot = excluded.snapshot, upstream = excluded.upstream,
         revision = excluded.revision`,
      name,
      version,
      snapshot,
      upstream ?? null,
    );
  }

  remove(name: string): CatalogHead {
    this.set(name, this.get(name).version, null);
    return this.head();
  }

  /** Makes clients and the index read the records with these snapshots again. */
  touch(snapshots: string[]): void {
    const affected = this.#slots("WHERE snapshot IN (SELECT value FROM json_each(?))", JSON.stringify(snapshots));
    for (const { record } of affected)
      if (record) this.set(record.name, record.version, record.snapshot, record.upstream);
  }
}
