import pMap from "p-map";
import { SluiceError } from "../../shared/errors.ts";
import { SIGNATURE_VERSION, signatureOf } from "../../shared/ranking/signature.ts";
import { unpackArchive } from "../../shared/records/archive.ts";
import { invalidRecord } from "../../shared/records/document.ts";
import { parseEntry } from "../../shared/records/entry.ts";
import { findEntryFile } from "../../shared/records/kinds.ts";
import { SNAPSHOT_FORMAT } from "../../shared/records/snapshot.ts";
import type { Database } from "./database.ts";
import type { Records } from "./records.ts";

/** Cloudflare's limit on the connections that one request holds open. */
const PARALLEL_PUTS = 6;
const RESIGN_BATCH = 200;

const keyOf = (id: string): string => `snapshots/v${SNAPSHOT_FORMAT}/${id}.tar.gz`;

/** Everything that the catalog says of a snapshot is read from its verified bytes, never taken from the client. */
async function inspect(archive: Blob, id: string) {
  const files = await unpackArchive(await archive.bytes(), id);
  const found = findEntryFile(files.map(({ path }) => path));
  const bytes = files.find(({ path }) => path === found?.file)?.bytes;
  if (!found || !bytes) throw invalidRecord("The archive has no SKILL.md, ROUTER.md or PROMPT.md at its top level.");
  const { declaredName = null, description, manualOnly, traits, ...entry } = parseEntry(bytes);
  return { ...found, declaredName, description, manualOnly, traits, signature: signatureOf(entry) };
}

/** Archives in R2, and what they hold in the database. */
export class Snapshots {
  readonly #db: Database;
  readonly #bucket: R2Bucket;
  readonly #records: Records;
  #lastInspection: Promise<unknown> = Promise.resolve();

  constructor(db: Database, bucket: R2Bucket, records: Records) {
    this.#db = db;
    this.#bucket = bucket;
    this.#records = records;
  }

  #has(id: string): boolean {
    return this.#db.first("SELECT 1 FROM snapshots WHERE id = ?", id) !== undefined;
  }

  /** One at a time, since even a small archive can unpack to the size limit. */
  #inspect(archive: Blob, id: string): ReturnType<typeof inspect> {
    const inspection = this.#lastInspection.then(() => inspect(archive, id));
    this.#lastInspection = inspection.catch(() => {});
    return inspection;
  }

  /** Stores the archives that verify, and gives the error for each of the others. */
  async add(archives: [id: string, archive: Blob][]): Promise<Map<string, unknown>> {
    const failures = new Map<string, unknown>();
    const rows: unknown[][] = [];
    const store = async ([id, archive]: [string, Blob]) => {
      try {
        const { declaredName, kind, file, description, manualOnly, signature, traits } = await this.#inspect(
          archive,
          id,
        );
        await this.#bucket.put(keyOf(id), archive);
        rows.push([
          id,
          declaredName,
          kind,
          file,
          description,
          Number(manualOnly),
          signature,
          SIGNATURE_VERSION,
          JSON.stringify(traits),
        ]);
      } catch (error) {
        failures.set(id, error);
      }
    };
    await pMap(archives, store, { concurrency: PARALLEL_PUTS });
    // The rows come last, so that none ever names a missing archive, and together, since each write holds up a put.
    this.#db.transaction(() => {
      for (const row of rows)
        this.#db.all("INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", ...row);
    });
    return failures;
  }

  async download(id: string): Promise<R2ObjectBody> {
    const archive = this.#has(id) ? await this.#bucket.get(keyOf(id)) : null;
    if (archive) return archive;
    throw new SluiceError("not_found", `The Worker has no snapshot ${id.slice(0, 12)}. Run \`sluice refresh\`.`);
  }

  get hasOldSignatures(): boolean {
    return this.#db.state("signatureVersion") !== SIGNATURE_VERSION;
  }

  /** Recomputes some of the signatures that another release made. */
  async resignBatch(): Promise<void> {
    const ids = this.#db
      .all<{ id: string }>(
        "SELECT id FROM snapshots WHERE signature_version <> ? LIMIT ?",
        SIGNATURE_VERSION,
        RESIGN_BATCH,
      )
      .map(({ id }) => id);
    const signatures = new Map<string, string>();
    for (const id of ids) {
      try {
        signatures.set(id, (await this.#inspect(await (await this.download(id)).blob(), id)).signature);
      } catch (error) {
        // A lost or damaged archive keeps its old signature. Anything else may pass, so the alarm is retried.
        if (!(error instanceof SluiceError)) throw error;
      }
    }
    this.#db.transaction(() => {
      for (const id of ids) {
        const update = "UPDATE snapshots SET signature = coalesce(?, signature), signature_version = ? WHERE id = ?";
        this.#db.all(update, signatures.get(id) ?? null, SIGNATURE_VERSION, id);
      }
      this.#records.touch(ids);
      if (ids.length < RESIGN_BATCH) this.#db.setState("signatureVersion", SIGNATURE_VERSION);
    });
  }
}
