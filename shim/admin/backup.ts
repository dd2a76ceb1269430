// A backup is a folder: `backup.json` with every row, and `snapshots/` with one archive for each snapshot.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import * as z from "zod";
import { BACKUP_FORMAT, BackupPage, PARTS, Part, type Rows } from "../../shared/api/backup.ts";
import { SnapshotId } from "../../shared/api/records.ts";
import { failureOf, messageOf, newerFormat, SluiceError } from "../../shared/errors.ts";
import { LIMITS } from "../../shared/limits.ts";
import { unpackArchive, unpackDownload } from "../../shared/records/archive.ts";
import { storedJson, writeAtomic } from "../files.ts";
import { inBatches, PARALLEL_BATCHES, persist } from "./batches.ts";
import type { ApiClient } from "./client.ts";

const READ_ATTEMPTS = 5;
const PARALLEL_DOWNLOADS = 6;
const MANIFEST = "backup.json";
const ARCHIVES = "snapshots";

const manifestFile = storedJson(BACKUP_FORMAT, {
  createdAt: z.iso.datetime(),
  parts: z.record(Part, z.array(BackupPage.shape.rows.element)),
});

type Parts = Record<Part, Rows>;
type Progress = (stage: string, done: number, total: number) => void;

export interface Summary {
  records: number;
  versions: number;
  snapshots: number;
  transferred: number;
  /** Snapshots that a backup lacks, or where a restore differs from its backup. */
  problems: string[];
}

const archivePath = (folder: string, id: string): string => join(folder, ARCHIVES, `${id}.tar.gz`);

const snapshotsOf = ({ versions, reviews }: Parts): string[] => [
  ...new Set([...versions, ...reviews].flatMap(({ snapshot }) => SnapshotId.safeParse(snapshot).data ?? [])),
];

const summaryOf = (parts: Parts, transferred: number, problems: string[] = []): Summary => ({
  records: parts.records.filter(({ snapshot }) => snapshot).length,
  versions: parts.versions.length,
  snapshots: snapshotsOf(parts).length,
  transferred,
  problems,
});

/** Nothing if the catalog changed between two pages. */
async function readParts(client: ApiClient): Promise<Parts | undefined> {
  const parts: Partial<Parts> = {};
  const marks = new Set<string>();
  for (const part of PARTS) {
    const rows: Rows = [];
    let after: string | undefined;
    do {
      const page = await persist(() => client.backupPage(part, after));
      if (page.format > BACKUP_FORMAT) throw newerFormat("The Worker's backup", page.format, BACKUP_FORMAT);
      if (marks.add(page.mark).size > 1) return undefined;
      rows.push(...page.rows);
      after = page.next;
    } while (after);
    parts[part] = rows;
  }
  return parts as Parts;
}

async function readOneState(client: ApiClient): Promise<Parts> {
  for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
    const parts = await readParts(client);
    if (parts) return parts;
  }
  throw new SluiceError(
    "conflict",
    "The catalog kept changing while it was read. Try again when no publish is running.",
  );
}

const isWhole = async (path: string, id: string): Promise<boolean> =>
  existsSync(path) && unpackArchive(readFileSync(path), id).then(Boolean, () => false);

export async function backUp(client: ApiClient, folder: string, onProgress: Progress): Promise<Summary> {
  const names = existsSync(folder) ? (statSync(folder).isDirectory() ? readdirSync(folder) : [folder]) : [];
  if (names.some((name) => !name.startsWith(".")) && !names.includes(MANIFEST) && !names.includes(ARCHIVES))
    throw new SluiceError("conflict", `${folder} is something else already. Give a new folder, or an earlier backup.`);
  // Throws rather than overwrite the work of a later release.
  manifestFile.read(join(folder, MANIFEST));

  const parts = await readOneState(client);
  const ids = snapshotsOf(parts);
  const problems: string[] = [];
  let [done, transferred] = [0, 0];
  async function save(id: string): Promise<void> {
    onProgress("Saving", ++done, ids.length);
    if (await isWhole(archivePath(folder, id), id)) return;
    try {
      const archive = await persist(() => client.backupSnapshot(id));
      await unpackDownload(archive, id);
      writeAtomic(archivePath(folder, id), archive);
      transferred++;
    } catch (error) {
      if (failureOf(error).code !== "not_found") throw error;
      problems.push(`The Worker has lost the snapshot ${id}, so this backup cannot be restored until it is added.`);
    }
  }
  await pMap(ids, save, { concurrency: PARALLEL_DOWNLOADS });
  // Last, so that an interrupted run leaves the earlier backup whole.
  manifestFile.write(join(folder, MANIFEST), { createdAt: new Date().toISOString(), parts });
  return summaryOf(parts, transferred, problems);
}

export async function restore(
  client: ApiClient,
  folder: string,
  replace: boolean,
  onProgress: Progress,
): Promise<Summary> {
  const { parts } = manifestFile.read(join(folder, MANIFEST)) ?? {};
  if (!parts)
    throw new SluiceError(
      "not_found",
      `${join(folder, MANIFEST)} is missing or damaged. Give what \`sluice backup\` wrote.`,
    );
  // The Worker checks this too, but only after all has been uploaded.
  if (!replace && (await client.head()).revision > 0)
    throw new SluiceError("conflict", "This catalog is not empty. Back it up, then restore with --replace.");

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
    missing.push(...(await persist(() => client.missing(batch))).snapshots);

  let done = 0;
  async function upload(batch: string[]): Promise<void> {
    const archives = batch.map((snapshot) => ({ snapshot, archive: readFileSync(archivePath(folder, snapshot)) }));
    for (const { snapshot, error } of (await persist(() => client.upload(archives))).snapshots)
      if (error) throw damaged(snapshot, error.message);
    done += batch.length;
    onProgress("Restoring", done, missing.length);
  }
  await pMap(inBatches(missing, LIMITS.uploadArchives, sizeOf), upload, { concurrency: PARALLEL_BATCHES });

  const id = randomUUID();
  for (const part of PARTS) {
    let offset = 0;
    for (const rows of inBatches(parts[part], LIMITS.pageRecords, (row) => JSON.stringify(row).length)) {
      await persist(() => client.stage(id, part, { offset, rows }));
      offset += rows.length;
    }
  }
  const counts = Object.fromEntries(PARTS.map((part) => [part, parts[part].length])) as Record<Part, number>;
  const { notes } = await client.restore(id, { format: BACKUP_FORMAT, counts, replace });
  return summaryOf(parts, missing.length, notes);
}
