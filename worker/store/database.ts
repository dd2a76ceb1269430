import { newerFormat } from "../../shared/errors.ts";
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
  /** As JSON, the restore that a quota has interrupted, or `null`. */
  unfinishedRestore: string;
  /** As JSON, the id and result of a restore that ended with nobody waiting for it, or `null`. */
  unreportedRestore: string;
  /** No upload is deleted as unused before this time. */
  uploadsKeptUntil: number;
}

export const now = (): string => new Date().toISOString();

/** The object's SQLite database. It migrates itself, so a deploy is the whole upgrade. */
export class Database {
  readonly #storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
    this.all("CREATE TABLE IF NOT EXISTS state (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID");
    const format = this.state("format") ?? 0;
    if (format > MIGRATIONS.length) throw newerFormat("The catalog's database", format, MIGRATIONS.length);
    if (format === MIGRATIONS.length) return;
    this.transaction(() => {
      for (const step of MIGRATIONS.slice(format)) this.all(step.trim());
      this.setState("format", MIGRATIONS.length);
    });
  }

  all<Row>(query: string, ...values: unknown[]): Row[] {
    return this.#storage.sql.exec(query, ...values).toArray() as Row[];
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
