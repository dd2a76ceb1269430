import { randomBytes } from "node:crypto";
import { newerFormat } from "../../shared/errors.ts";
import { memoize } from "../../shared/memoize.ts";
import { MIGRATIONS } from "./migrations.ts";

interface State {
  format: number;
  catalog: string;
  segmentFormat: number;
  /** Every change up to this revision is in the stored index. */
  indexedRevision: number;
  /** Every snapshot's signature has this version. */
  signatureVersion: number;
  /** The revision of the last change to a View or a revocation. */
  policyRevision: number;
  /** Set by a migration after which another version may be the live one. */
  isLiveOutdated: number;
  /** Set by a migration after which some rows name a token and no account. */
  lacksAccounts: number;
  /** How often a record has been hidden from some who could see it. */
  hidings: number;
  /** As JSON, the restore that a quota has interrupted, or `null`. */
  unfinishedRestore: string;
  /** As JSON, the id and result of a restore that ended with nobody waiting for it, or `null`. */
  unreportedRestore: string;
  /** No upload is deleted as unused before this time. */
  uploadsKeptUntil: number;
  /** The day on which old machines were last forgotten. */
  machinesSweptOn: string;
  /** As JSON, the ids of the records that Health last found fault with. */
  healthFindings: string;
}

/** The same few queries come again and again. */
const wordsIn = memoize(1000, (query: string) => new Set(query.match(/[\w.]+/g)));

export const now = (): string => new Date().toISOString();

/** By table, a query that stands in for it. */
export type Definitions = Record<string, string>;

/** The object's SQLite database. */
export class Database {
  /** Rewinding the storage restarts the object, so a revision's number is never used twice in one epoch. */
  readonly epoch: string;
  readonly #storage: DurableObjectStorage;
  readonly #definitions: Definitions;
  readonly #written: { rows: number };

  constructor(storage: DurableObjectStorage, filtered?: { of: Database; definitions: Definitions }) {
    this.epoch = filtered?.of.epoch ?? randomBytes(8).toString("hex");
    this.#storage = storage;
    this.#definitions = filtered?.definitions ?? {};
    this.#written = filtered ? filtered.of.#written : { rows: 0 };
  }

  /** Since the object woke, by any request. */
  get rowsWritten(): number {
    return this.#written.rows;
  }

  /** It runs on every start, so a deploy is the whole upgrade. */
  migrate(): void {
    this.all("CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID");
    const format = this.state("format") ?? 0;
    if (format > MIGRATIONS.length) throw newerFormat("The catalog's database", format, MIGRATIONS.length);
    if (format === MIGRATIONS.length) return;
    this.transaction(() => {
      for (const step of MIGRATIONS.slice(format)) this.all(step.trim());
      this.setState("format", MIGRATIONS.length);
    });
  }

  /** The same database, in which a query reads these in place of the tables, unless it writes `main.TABLE`. */
  through(definitions: Definitions): Database {
    return new Database(this.#storage, { of: this, definitions });
  }

  /** A common table expression hides the table of its name. SQLite folds it into the query, so indexes still serve. */
  #withDefinitions(query: string): string {
    const definitions = this.#definitions;
    const words = wordsIn(query);
    const tables = Object.keys(definitions).filter((table) => words.has(table));
    if (tables.length === 0) return query;
    const defined = tables.map((table) => `${table} AS NOT MATERIALIZED (${definitions[table]})`);
    return `WITH ${defined} ${query.replace(/^\s*WITH\b/, ",")}`;
  }

  all<Row>(query: string, ...values: unknown[]): Row[] {
    const cursor = this.#storage.sql.exec(this.#withDefinitions(query), ...values);
    const rows = cursor.toArray() as Row[];
    this.#written.rows += cursor.rowsWritten;
    return rows;
  }

  first<Row>(query: string, ...values: unknown[]): Row | undefined {
    return this.all<Row>(query, ...values)[0];
  }

  transaction<T>(work: () => T): T {
    return this.#storage.transactionSync(work);
  }

  /** What `work` would give. Nothing that it writes is kept. */
  rehearse<T>(work: () => T): T {
    const undo: { result?: T } = {};
    try {
      return this.transaction(() => {
        undo.result = work();
        throw undo;
      });
    } catch (error) {
      if (error !== undo) throw error;
      return undo.result as T;
    }
  }

  state<Key extends keyof State>(key: Key): State[Key] | undefined {
    return this.first<{ value: State[Key] }>("SELECT value FROM state WHERE key = ?", key)?.value;
  }

  setState<Key extends keyof State>(key: Key, value: State[Key]): void {
    this.all("INSERT OR REPLACE INTO state VALUES (?, ?)", key, value);
  }
}
