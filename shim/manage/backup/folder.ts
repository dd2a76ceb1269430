// A backup is a folder: `backup.json` with every row, earlier manifests beside it, and an archive for each snapshot.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import { BACKUP_FORMAT, BackupPage, PARTS, Part, type Rows } from "../../../shared/api/backup.ts";
import { SnapshotId } from "../../../shared/api/records.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { formatOf, readJson, storedJson, writeDurable } from "../../lib/files.ts";
import { withLock } from "../../lib/lock.ts";

const MANIFEST = "backup.json";
const PREVIOUS = "backup.previous.json";
const ARCHIVES = "snapshots";

export type Parts = Record<Part, Rows>;

const rows = z.array(BackupPage.shape.rows.element);
const createdAt = z.iso.datetime();
const manifestFile = storedJson(BACKUP_FORMAT, { createdAt, parts: z.record(Part, rows) }, writeDurable);
const FIRST_PARTS = Part.extract([
  "versions",
  "records",
  "revocations",
  "reviews",
  "subscriptions",
  "views",
  "shares",
  "tokens",
  "audit",
  "usage",
]);
const SECOND_PARTS = Part.extract([...FIRST_PARTS.options, "dropped_versions", "erasures", "last_ids"]);
const firstFormat = storedJson(1, { createdAt, parts: z.record(FIRST_PARTS, rows) });
const secondFormat = storedJson(2, { createdAt, parts: z.record(SECOND_PARTS, rows) });
const NO_ROWS = Object.fromEntries(PARTS.map((part) => [part, [] as Rows])) as Parts;

/** Nothing if the file is missing or damaged. Throws if a later release wrote it. */
function readManifest(path: string): Parts | undefined {
  const format = formatOf(readJson(path));
  if (format !== 1) {
    const found = (format === 2 ? secondFormat : manifestFile).read(path);
    return found && { ...NO_ROWS, ...found.parts };
  }
  const { parts } = firstFormat.read(path) ?? {};
  if (!parts) return undefined;
  // A revocation did not name its content then.
  const versions = Map.groupBy(parts.versions, ({ name }) => name);
  const revocations = parts.revocations.flatMap((row) =>
    (versions.get(row.name) ?? [])
      .filter(({ version }) => row.version === 0 || row.version === version)
      .map(({ snapshot = null }) => ({ ...row, snapshot })),
  );
  return { ...NO_ROWS, ...parts, revocations };
}

export const archivePath = (folder: string, id: string): string => join(folder, ARCHIVES, `${id}.tar.gz`);

const idsIn = (list: Rows): Set<string> =>
  new Set(list.flatMap(({ snapshot }) => SnapshotId.safeParse(snapshot).data ?? []));

/** Those that have an archive. */
export const snapshotsOf = ({ versions, reviews, erasures }: Parts): string[] => [
  ...idsIn([...versions, ...reviews]).difference(idsIn(erasures)),
];

/** `path` is a folder, or one of its manifests. An earlier one is read with what was revoked, erased or made private since. */
export function openBackup(path: string): { folder: string; parts: Parts } {
  const file = statSync(path, { throwIfNoEntry: false })?.isFile() ? path : join(path, MANIFEST);
  const [folder, parts] = [dirname(file), readManifest(file)];
  if (!parts) throw new SluiceError("not_found", `${file} is missing or damaged. Give what \`sluice backup\` wrote.`);
  const later = basename(file) === MANIFEST ? undefined : readManifest(join(folder, MANIFEST));
  if (later) {
    for (const part of ["dropped_versions", "revocations", "erasures", "last_ids", "trials"] as const)
      parts[part] = parts[part].concat(later[part]);
    parts.dropped_versions = parts.dropped_versions.concat(later.versions);
    parts.ownerships = later.ownerships.filter((row) => row.is_private).concat(parts.ownerships);
  }
  return { folder, parts };
}

function hasAll(later: Rows, earlier: Rows, ...columns: string[]): boolean {
  const keyOf = (row: Rows[number]) => JSON.stringify(columns.map((column) => row[column]));
  const keys = new Set(later.map(keyOf));
  return earlier.every((row) => keys.has(keyOf(row)));
}

/** The name that a manifest is kept under when another replaces it: for good, if the other lacks some of its history. */
function keptName(earlier: Parts | undefined, later: Parts): string | undefined {
  if (earlier && PARTS.every((part) => JSON.stringify(earlier[part]) === JSON.stringify(later[part]))) return undefined;
  const isCovered =
    earlier &&
    hasAll(later.versions, earlier.versions, "name", "version", "snapshot") &&
    hasAll(later.reviews, earlier.reviews, "id", "snapshot");
  return isCovered ? PREVIOUS : `backup.until-${new Date().toISOString().replace(/[:.]/g, "-")}.json`;
}

/** Deletes the erased archives, and the temporary files of a run that was killed, which may be copies of them. */
function tidy(folder: string, { erasures }: Parts): void {
  const archives = join(folder, ARCHIVES);
  for (const id of idsIn(erasures)) rmSync(archivePath(folder, id), { force: true });
  for (const name of existsSync(archives) ? readdirSync(archives) : [])
    if (/^\..*\.tmp$/.test(name)) rmSync(join(archives, name), { force: true });
}

interface Update {
  assertSameCatalog(parts: Parts): void;
  commit(parts: Parts): void;
}

/** Runs `work` as the only process that writes to a backup's folder. */
export async function updateFolder<T>(folder: string, work: (update: Update) => Promise<T>): Promise<T> {
  const isFile = existsSync(folder) && !statSync(folder).isDirectory();
  const names = existsSync(folder) && !isFile ? readdirSync(folder).filter((name) => !name.startsWith(".")) : [];
  if (isFile || (names.length > 0 && !names.includes(MANIFEST) && !names.includes(ARCHIVES)))
    throw new SluiceError("conflict", `${folder} is something else already. Give a new folder, or an earlier backup.`);

  const manifest = join(folder, MANIFEST);
  return withLock(join(folder, ".backup"), () => {
    const earlier = readManifest(manifest);
    return work({
      // A catalog's id changes with every restore. Its log only grows, and moves with it to a new Worker.
      assertSameCatalog({ audit }) {
        if (!earlier || hasAll(audit, earlier.audit.slice(0, 1), "at", "actor", "action", "target", "detail")) return;
        throw new SluiceError(
          "conflict",
          `${folder} is the backup of another catalog, and was left as it is. Give a new folder, or log in to the Worker that it came from.`,
        );
      },
      commit(parts) {
        const kept = existsSync(manifest) && keptName(earlier, parts);
        if (kept) writeDurable(join(folder, kept), readFileSync(manifest));
        manifestFile.write(manifest, { createdAt: new Date().toISOString(), parts });
        tidy(folder, parts);
      },
    });
  });
}
