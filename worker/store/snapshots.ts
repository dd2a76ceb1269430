import pMap from "p-map";
import { findKeys } from "../../shared/checks/keys.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import { SIGNATURE_VERSION, signatureOf } from "../../shared/ranking/signature.ts";
import { unpackArchive } from "../../shared/records/archive.ts";
import { type Entry, entryIn } from "../../shared/records/entry.ts";
import { needsAdapting } from "../../shared/records/flat.ts";
import { Layout, layoutIn } from "../../shared/records/layout.ts";
import { describeRevocation } from "../../shared/records/revocation.ts";
import type { SnapshotFile } from "../../shared/records/snapshot.ts";
import { keptPrompts } from "../../shared/records/trait-fields.ts";
import { type Archives, keyOf } from "./archives.ts";
import type { Database } from "./database.ts";
import type { History } from "./history.ts";
import type { Records } from "./records.ts";

/** Cloudflare's limit on the connections that one request holds open. */
const PARALLEL_PUTS = 6;
const RESIGN_BATCH = 200;

const jsonIfAny = (list: unknown[]): string | null => (list.length > 0 ? JSON.stringify(list) : null);

export const noSuchSnapshot = (id: string): SluiceError =>
  new SluiceError("not_found", `The Worker has no snapshot ${id.slice(0, 12)}. Run \`sluice refresh\`.`);

/** What few records have. */
function traitsOf({ traits, declaredName }: Entry, files: SnapshotFile[]): string {
  const layout = Layout.optional().parse(layoutIn(files));
  return JSON.stringify({ ...traits, layout, adapted: needsAdapting(files, declaredName) || undefined });
}

/** Everything that the catalog says of a snapshot is read from its verified bytes, never taken from the client. */
function rowOf(id: string, files: SnapshotFile[], digest: string): unknown[] {
  const { kind, file, entry } = entryIn(files);
  return [
    id,
    entry.declaredName ?? null,
    kind,
    file,
    entry.description,
    Number(entry.manualOnly),
    signatureOf(entry),
    SIGNATURE_VERSION,
    traitsOf(entry, files),
    digest,
    jsonIfAny(keptPrompts(entry.examples)),
    jsonIfAny(findKeys(files)),
  ];
}

/** Archives in R2, and what they hold in the database. */
export class Snapshots {
  readonly #db: Database;
  readonly #archives: Archives;
  readonly #records: Records;
  readonly #history: History;
  #lastUnpacking: Promise<unknown> = Promise.resolve();

  constructor(db: Database, archives: Archives, records: Records, history: History) {
    this.#db = db;
    this.#archives = archives;
    this.#records = records;
    this.#history = history;
  }

  /** The SHA-256 of the archive as it is served, if the Worker has one. */
  digestOf(id: string): string | undefined {
    return this.#db.first<{ digest: string }>("SELECT archive_digest AS digest FROM snapshots WHERE id = ?", id)
      ?.digest;
  }

  /** One at a time, since even a small archive can unpack to the size limit. */
  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.#lastUnpacking.then(work);
    this.#lastUnpacking = turn.then(
      () => {},
      () => {},
    );
    return turn;
  }

  isErased(id: string): boolean {
    return this.#history.revocationOf(id)?.erased === true;
  }

  #assertNotErased(id: string): void {
    const revocation = this.#history.revocationOf(id);
    if (revocation?.erased) throw new SluiceError("revoked", `${describeRevocation(revocation)} Its files are gone.`);
  }

  /** Stores the archives that verify, and gives the error for each of the others. A failure of R2 is no archive's, and is thrown. */
  add(archives: [id: string, archive: Blob][]): Promise<Map<string, unknown>> {
    const ids = archives.map(([id]) => id);
    return this.#archives.receive(ids, () => this.#add(archives));
  }

  async #add(archives: [id: string, archive: Blob][]): Promise<Map<string, unknown>> {
    const { bucket } = this.#archives;
    const failures = new Map<string, unknown>();
    const rows = new Map<string, unknown[]>();
    const outages: unknown[] = [];
    const verify = (id: string, archive: Blob) =>
      this.#inTurn(async () => {
        const bytes = await archive.bytes();
        const digest = sha256(bytes);
        const row = rowOf(id, await unpackArchive(bytes, id), digest);
        this.#assertNotErased(id);
        return { row, digest };
      });
    const store = async (id: string, archive: Blob) => {
      if (outages.length > 0) return;
      const verified = await verify(id, archive).catch((error) => void failures.set(id, error));
      if (!verified) return;
      const { row, digest } = verified;
      // The first archive stays, so that a digest in a shared index holds. One that was lost is replaced.
      const held = this.digestOf(id);
      if (held && (await bucket.head(keyOf(id, held)))) return;
      await bucket.put(keyOf(id, digest), archive);
      rows.set(id, row);
    };
    await pMap(archives, ([id, archive]) => store(id, archive).catch((error) => outages.push(error)), {
      concurrency: PARALLEL_PUTS,
    });
    // The rows come last, so that none ever names a missing archive, and together, since each write holds up a put.
    this.#db.transaction(() => {
      const insert = `INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET archive_digest = excluded.archive_digest`;
      for (const [id, row] of rows) if (!this.isErased(id)) this.#db.all(insert, ...row);
    });
    if (outages.length > 0) throw outages[0];
    return failures;
  }

  /** Leaves a row with no text, for versions and submissions to name, and has the archives deleted. */
  erase(id: string): void {
    this.#db.all(
      "INSERT OR REPLACE INTO snapshots VALUES (?, NULL, 'skill', 'SKILL.md', '', 1, '', ?, '{}', '', NULL, NULL)",
      id,
      SIGNATURE_VERSION,
    );
    this.#archives.discard(id);
  }

  /** Whatever has become of it, short of an erasure. The caller decides who may have it. */
  async download(id: string): Promise<R2ObjectBody> {
    this.#assertNotErased(id);
    const digest = this.digestOf(id);
    const archive = digest && (await this.#archives.bucket.get(keyOf(id, digest)));
    if (archive) return archive;
    throw noSuchSnapshot(id);
  }

  files(id: string): Promise<SnapshotFile[]> {
    return this.#inTurn(async () => unpackArchive(await (await this.download(id)).bytes(), id));
  }

  get hasOldSignatures(): boolean {
    return this.#db.state("signatureVersion") !== SIGNATURE_VERSION;
  }

  /** Reads again some of the snapshots that another release read: their signatures, traits and descriptions, and whether they may be offered. */
  async resignBatch(): Promise<void> {
    const ids = this.#db
      .all<{ id: string }>(
        "SELECT id FROM snapshots WHERE signature_version <> ? LIMIT ?",
        SIGNATURE_VERSION,
        RESIGN_BATCH,
      )
      .map(({ id }) => id);
    const reread = new Map<string, [signature: string, traits: string, manualOnly: number, description: string]>();
    for (const id of ids) {
      try {
        const files = await this.files(id);
        const { entry } = entryIn(files);
        reread.set(id, [signatureOf(entry), traitsOf(entry, files), Number(entry.manualOnly), entry.description]);
      } catch (error) {
        // A lost or damaged archive keeps its old signature. Anything else may pass, so the alarm is retried.
        if (!(error instanceof SluiceError)) throw error;
      }
    }
    this.#db.transaction(() => {
      for (const id of ids) {
        if (this.isErased(id)) reread.delete(id);
        const update = `UPDATE snapshots SET signature = coalesce(?, signature), traits = coalesce(?, traits),
          manual_only = coalesce(?, manual_only), description = coalesce(?, description), signature_version = ? WHERE id = ?`;
        this.#db.all(update, ...(reread.get(id) ?? [null, null, null, null]), SIGNATURE_VERSION, id);
      }
      this.#records.touch(ids);
      if (ids.length < RESIGN_BATCH) this.#db.setState("signatureVersion", SIGNATURE_VERSION);
    });
  }
}
