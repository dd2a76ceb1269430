// Each source has its own index. sql.js lives in memory, so one shared database would be rewritten at every capture,
// and sessions would overwrite each other.
import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { crc32 } from "node:zlib";
import type { Database, SqlJsStatic } from "sql.js";
import { MiB } from "../../../../shared/limits.ts";
import { rename } from "../../../lib/files.ts";
import { FILES, readBlocks, type StoredOutput } from "../store/source.ts";
import { indexable } from "./words.ts";

/** Raise this when the schema or `indexable` changes. An index of any other format is rebuilt. */
const FORMAT = 1;
/** Two fields of SQLite's header that are the application's own, and where the header ends. */
const HEADER = { userVersion: 60, applicationId: 68, end: 100 };

let engine: Promise<SqlJsStatic> | undefined;

export function loadEngine(): Promise<SqlJsStatic> {
  engine ??= import("sql.js").then(({ default: initSqlJs }) => initSqlJs());
  return engine;
}

/** Covers the text's digest too, so that an index can only be taken for its own text. */
const checksumOf = (source: StoredOutput, bytes: Uint8Array): number =>
  crc32(bytes.subarray(HEADER.end), crc32(source.sha256));

async function build(source: StoredOutput, signal?: AbortSignal): Promise<Uint8Array> {
  const db = new (await loadEngine()).Database();
  try {
    db.run(`
      PRAGMA page_size = ${source.bytes < MiB ? 1024 : 16384};
      PRAGMA journal_mode = OFF;
      PRAGMA temp_store = MEMORY;
      CREATE VIRTUAL TABLE chunks USING fts4(text, content="", matchinfo=fts3);
      CREATE VIRTUAL TABLE terms USING fts4aux(chunks);
      BEGIN`);
    const insert = db.prepare("INSERT INTO chunks (docid, text) VALUES (?, ?)");
    for (const { first, end, textOf } of readBlocks(source)) {
      for (let chunk = first; chunk < end; chunk++) {
        // A search may be waiting for the thread.
        await setImmediate();
        signal?.throwIfAborted();
        // Given bytes, sql.js copies them; given a string, it encodes it in JavaScript, a character at a time.
        insert.run([chunk + 1, Buffer.from(indexable(textOf(chunk)))]);
      }
    }
    db.run("COMMIT");
    const bytes = db.export();
    const header = new DataView(bytes.buffer, bytes.byteOffset);
    header.setUint32(HEADER.userVersion, FORMAT);
    header.setUint32(HEADER.applicationId, checksumOf(source, bytes));
    return bytes;
  } finally {
    db.close();
  }
}

function readStored(source: StoredOutput): Uint8Array | undefined {
  try {
    const bytes = readFileSync(join(source.folder, FILES.index));
    const isWhole = bytes.readUInt32BE(HEADER.applicationId) === checksumOf(source, bytes);
    return isWhole && bytes.readUInt32BE(HEADER.userVersion) === FORMAT ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** Unlike `writeAtomic`, this must not bring back a folder that was purged. Failing only costs a rebuild. */
function save(source: StoredOutput, bytes: Uint8Array): void {
  const temporary = join(source.folder, `.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, bytes, { mode: 0o600 });
    rename(temporary, join(source.folder, FILES.index));
  } catch {
    rmSync(temporary, { force: true });
  }
}

export const writeIndexFile = async (source: StoredOutput): Promise<void> => save(source, await build(source));

/** A source's contentless FTS4 database. The text is the truth: one that is missing or damaged is built again. */
export async function openIndexFile(
  source: StoredOutput,
  signal?: AbortSignal,
): Promise<{ db: Database; bytes: number }> {
  const { Database } = await loadEngine();
  const open = (bytes: Uint8Array) => {
    const db = new Database(bytes);
    try {
      db.run("SELECT 1 FROM terms LIMIT 1");
      return { db, bytes: bytes.length };
    } catch (error) {
      db.close();
      throw error;
    }
  };
  try {
    const stored = readStored(source);
    if (stored) return open(stored);
  } catch {
    // The checksum does not cover SQLite's own header.
  }
  const bytes = await build(source, signal);
  save(source, bytes);
  return open(bytes);
}
