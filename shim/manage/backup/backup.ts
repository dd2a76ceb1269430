import { existsSync, readFileSync, statSync } from "node:fs";
import pMap from "p-map";
import pRetry from "p-retry";
import { BACKUP_FORMAT, PARTS, type Part, type Rows } from "../../../shared/api/backup.ts";
import { inBatches } from "../../../shared/batches.ts";
import { sha256 } from "../../../shared/digest.ts";
import { failureOf, messageOf, newerFormat, SluiceError } from "../../../shared/errors.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { unpackArchive, unpackDownload } from "../../../shared/records/archive.ts";
import { writeDurable } from "../../lib/files.ts";
import { PARALLEL_BATCHES, type Progress, withRetries } from "../batches.ts";
import type { ApiClient } from "../client.ts";
import { archivePath, openBackup, type Parts, snapshotsOf, updateFolder } from "./folder.ts";

const REREADS = 4;
const PARALLEL_DOWNLOADS = 6;

export interface BackupSummary {
  records: number;
  versions: number;
  snapshots: number;
  transferred: number;
  /** Snapshots that a backup lacks, or where a restore differs from its backup. */
  problems: string[];
}

const summaryOf = (parts: Parts, transferred: number, problems: string[] = []): BackupSummary => ({
  records: parts.records.filter(({ snapshot }) => snapshot).length,
  versions: parts.versions.length,
  snapshots: snapshotsOf(parts).length,
  transferred,
  problems,
});

class CatalogChanged extends SluiceError {
  constructor() {
    super("conflict", "The catalog kept changing while it was read. Try again when no publish is running.");
  }
}

async function readParts(client: ApiClient): Promise<Parts> {
  const parts: Partial<Parts> = {};
  const marks = new Set<string>();
  for (const part of PARTS) {
    const rows: Rows = [];
    let after: string | undefined;
    do {
      const page = await withRetries(() => client.backupPage(part, after));
      if (page.format > BACKUP_FORMAT) throw newerFormat("The Worker's backup", page.format, BACKUP_FORMAT);
      if (page.format < BACKUP_FORMAT)
        throw new SluiceError(
          "unsupported_format",
          "The Worker is older than this command. Deploy this release first.",
        );
      if (marks.add(page.mark).size > 1) throw new CatalogChanged();
      rows.push(...page.rows);
      after = page.next;
    } while (after);
    parts[part] = rows;
  }
  return parts as Parts;
}

const isWhole = async (path: string, id: string): Promise<boolean> =>
  existsSync(path) && unpackArchive(readFileSync(path), id).then(Boolean, () => false);

async function saveArchives(client: ApiClient, folder: string, parts: Parts, onProgress: Progress) {
  const ids = snapshotsOf(parts);
  const problems: string[] = [];
  let [done, transferred, isOutdated] = [0, 0, false];
  async function save(id: string): Promise<void> {
    onProgress("Saving", ++done, ids.length);
    if (await isWhole(archivePath(folder, id), id)) return;
    try {
      const archive = await withRetries(() => client.backupSnapshot(id));
      await unpackDownload(archive, id);
      writeDurable(archivePath(folder, id), archive);
      transferred++;
    } catch (error) {
      const { code } = failureOf(error);
      if (code === "revoked") isOutdated = true;
      else if (code !== "not_found") throw error;
      else
        problems.push(`The Worker has lost the snapshot ${id}, so this backup cannot be restored until it is added.`);
    }
  }
  await pMap(ids, save, { concurrency: PARALLEL_DOWNLOADS });
  // A snapshot was erased meanwhile, so the rows lack its tombstone.
  if (isOutdated) throw new CatalogChanged();
  return summaryOf(parts, transferred, problems);
}

export const backUp = (client: ApiClient, folder: string, onProgress: Progress): Promise<BackupSummary> =>
  updateFolder(folder, ({ assertSameCatalog, commit }) => {
    async function save(): Promise<BackupSummary> {
      const parts = await readParts(client);
      assertSameCatalog(parts);
      const summary = await saveArchives(client, folder, parts, onProgress);
      // Last, so that an interrupted run leaves the earlier backup whole.
      commit(parts);
      return summary;
    }
    return pRetry(save, {
      retries: REREADS,
      minTimeout: 0,
      shouldRetry: ({ error }) => error instanceof CatalogChanged,
    });
  });

/** The same for each run with one backup, as a UUID of version 8. */
const restoreIdOf = (parts: Parts): string =>
  sha256(JSON.stringify(parts)).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");

async function stageRows(client: ApiClient, id: string, parts: Parts): Promise<void> {
  for (const part of PARTS) {
    let offset = 0;
    for (const rows of inBatches(parts[part], LIMITS.pageRecords, (row) => JSON.stringify(row).length)) {
      await withRetries(() => client.stage(id, part, { offset, rows }));
      offset += rows.length;
    }
  }
}

/** Gives the number of those that the Worker lacked. */
async function uploadArchives(client: ApiClient, folder: string, parts: Parts, onProgress: Progress): Promise<number> {
  const damaged = (id: string, cause: string) =>
    new SluiceError(
      "invalid_archive",
      `${archivePath(folder, id)} cannot be used (${cause}). Nothing was restored; take the backup again.`,
    );
  function sizeOf(id: string): number {
    try {
      return statSync(archivePath(folder, id)).size;
    } catch (error) {
      throw damaged(id, messageOf(error));
    }
  }
  const missing: string[] = [];
  for (const batch of inBatches(snapshotsOf(parts), LIMITS.pageRecords))
    missing.push(...(await withRetries(() => client.missing(batch))).snapshots);

  let done = 0;
  async function upload(batch: string[]): Promise<void> {
    const archives = batch.map((snapshot) => ({ snapshot, archive: readFileSync(archivePath(folder, snapshot)) }));
    for (const { snapshot, error } of (await withRetries(() => client.upload(archives))).snapshots)
      if (error) throw damaged(snapshot, error.message);
    done += batch.length;
    onProgress("Restoring", done, missing.length);
  }
  await pMap(inBatches(missing, LIMITS.uploadArchives, sizeOf), upload, { concurrency: PARALLEL_BATCHES });
  return missing.length;
}

export async function restore(
  client: ApiClient,
  path: string,
  replace: boolean,
  onProgress: Progress,
): Promise<BackupSummary> {
  const { folder, parts } = openBackup(path);
  const id = restoreIdOf(parts);
  const counts = Object.fromEntries(PARTS.map((part) => [part, parts[part].length])) as Record<Part, number>;
  try {
    let transferred = 0;
    // Otherwise the Worker refuses, or reports that it has finished an earlier run of this restore.
    if (replace || (await client.head()).revision === 0) {
      // The rows go first, so that the Worker keeps the archives for as long as their upload may take.
      await stageRows(client, id, parts);
      transferred = await uploadArchives(client, folder, parts, onProgress);
    }
    const { notes } = await client.restore(id, { format: BACKUP_FORMAT, counts, replace });
    return summaryOf(parts, transferred, notes);
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code !== "rate_limited") throw error;
    throw new SluiceError(code, `${message} Then run this again: the restore goes on where it stopped.`);
  }
}
