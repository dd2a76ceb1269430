import type { Database } from "sql.js";
import { KiB, MiB } from "../../../../shared/limits.ts";
import type { StoredOutput } from "../store/source.ts";
import { type Excerpt, readExcerpt } from "./excerpt.ts";
import { openIndexFile, writeIndexFile } from "./index-file.ts";
import type { Clause } from "./query.ts";
import { askDatabase, copyVocabulary, type Vocabulary } from "./vocabulary.ts";

/** Up to this size a source's vocabulary is kept in memory, so that a search opens it only if it has the words. */
const SMALL_SOURCE_BYTES = 512 * KiB;
const OPEN_BUDGET_BYTES = 48 * MiB;
const VOCABULARY_BUDGET_BYTES = 48 * MiB;
/** What SQLite takes for a connection, whatever its file's size. */
const CONNECTION_BYTES = 256 * KiB;

/** The indexes that this thread has opened, of which the least recently used are closed to stay within a budget. */
export class Indexes {
  readonly #open = new Map<string, { db: Database; bytes: number }>();
  readonly #opening = new Map<string, Promise<void>>();
  readonly #vocabularies = new Map<string, Vocabulary>();
  readonly #writing = new Map<string, Promise<void>>();
  #lastWrite = Promise.resolve();
  #openBytes = 0;
  #vocabularyBytes = 0;

  /** Indexes a new source. If that fails, a search tries again and says why. */
  write(source: StoredOutput, after = Promise.resolve()): Promise<void> {
    const writing = after
      .then(() => writeIndexFile(source))
      .catch(() => {})
      .finally(() => this.#writing.delete(source.id));
    this.#writing.set(source.id, writing);
    return writing;
  }

  /** Large sources are indexed one after another, since each takes memory. */
  writeInTurn(source: StoredOutput): Promise<void> {
    this.#lastWrite = this.write(source, this.#lastWrite);
    return this.#lastWrite;
  }

  /** For one query, stand-ins for the indexes that are still being written. */
  async excerpts(sources: StoredOutput[], clauses: Clause[], signal: AbortSignal): Promise<Map<StoredOutput, Excerpt>> {
    const excerpts = new Map<StoredOutput, Excerpt>();
    for (const source of sources.filter(({ id }) => this.#writing.has(id))) {
      const excerpt = await readExcerpt(source, clauses, signal).catch(() => undefined);
      if (excerpt) excerpts.set(source, excerpt);
    }
    return excerpts;
  }

  /** False only if a source is known not to have every one of these in its words. */
  mayHold(source: StoredOutput, fragments: string[]): boolean {
    const held = this.#vocabularies.get(source.id);
    return !held || fragments.every(held.mayHold);
  }

  async #load(source: StoredOutput, signal?: AbortSignal): Promise<void> {
    await this.#writing.get(source.id);
    const opened = await openIndexFile(source, signal);
    this.#openBytes += opened.bytes + CONNECTION_BYTES;
    for (const [id, { db, bytes }] of this.#open) {
      if (this.#openBytes <= OPEN_BUDGET_BYTES) break;
      db.close();
      this.#open.delete(id);
      this.#openBytes -= bytes + CONNECTION_BYTES;
    }
    this.#open.set(source.id, opened);
  }

  /** Runs `use` with a source's database, which may be closed as soon as `use` returns. */
  async withDatabase<T>(source: StoredOutput, use: (db: Database) => T, signal?: AbortSignal): Promise<T> {
    const { id } = source;
    for (;;) {
      const opened = this.#open.get(id);
      if (opened) {
        this.#open.delete(id);
        this.#open.set(id, opened);
        return use(opened.db);
      }
      const opening = this.#opening.get(id) ?? this.#load(source, signal).finally(() => this.#opening.delete(id));
      this.#opening.set(id, opening);
      await opening;
    }
  }

  /** Not a promise when the answer is in memory, which over a thousand sources is most of a search's time. */
  withVocabulary<T>(source: StoredOutput, use: (vocabulary: Vocabulary) => T, signal?: AbortSignal): T | Promise<T> {
    const held = this.#vocabularies.get(source.id);
    if (held) return use(held);
    const choose = (db: Database): Vocabulary => {
      if (source.bytes > SMALL_SOURCE_BYTES) return askDatabase(db);
      const { vocabulary, bytes } = copyVocabulary(db);
      if (this.#vocabularyBytes > VOCABULARY_BUDGET_BYTES) {
        this.#vocabularies.clear();
        this.#vocabularyBytes = 0;
      }
      this.#vocabularies.set(source.id, vocabulary);
      this.#vocabularyBytes += bytes;
      return vocabulary;
    };
    return this.withDatabase(source, (db) => use(choose(db)), signal);
  }
}
