import { existsSync, mkdirSync, mkdtempSync, readFileSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import * as z from "zod";
import { sha256 } from "../../shared/digest.ts";
import { Layout } from "../../shared/records/layout.ts";
import {
  type ManifestItem,
  manifestOf,
  SNAPSHOT_FORMAT,
  type SnapshotFile,
  snapshotId,
} from "../../shared/records/snapshot.ts";
import { rename, storedJson, tryOr, writeAtomic } from "../lib/files.ts";
import { removeTree } from "../lib/folders.ts";
import { attempt } from "../lib/leftovers.ts";

export interface SnapshotName {
  name: string;
  snapshot: string;
}

/** The model reads and repeats these paths, so they carry only enough of the id to tell versions apart. */
const ID_CHARS_IN_PATH = 12;
const FOLDER_NAME = new RegExp(String.raw`^([\p{L}\p{M}\p{N}-]+)([-.])([0-9a-f]{${ID_CHARS_IN_PATH}})(?![\w.-])`, "u");

const Files = z.array(z.object({ path: z.string(), executable: z.boolean(), digest: z.string() }));
const Part = z.object({ snapshot: z.string(), folder: z.string(), files: Files });
export type Part = z.infer<typeof Part>;

/** For a snapshot that is not plain: the path that was filled in, and what was written of it and then of each sibling. */
const LaidOut = z.object({
  root: z.string(),
  layout: Layout.optional(),
  parts: z.array(Part),
  /** By path, the text of the files that are not in the folder as they are in the snapshot. */
  originals: z.array(z.tuple([z.string(), z.string()])),
});

export const manifestFile = storedJson(SNAPSHOT_FORMAT, {
  files: Files,
  /** It has been looked through, and is written just as it is. */
  isPlain: z.boolean().optional(),
  /** Most snapshots are plain, so the schema is put off. */
  laidOut: z.lazy(() => LaidOut).optional(),
});
export type Manifest = NonNullable<ReturnType<typeof manifestFile.read>>;

export const shortIdOf = (snapshot: string): string => snapshot.slice(0, ID_CHARS_IN_PATH);

/** The sign before the id says whose a folder is, so that a purge of the team's spares those of other sources. */
export const folderName = (name: string, id: string, isTeam: boolean): string =>
  `${name}${isTeam ? "-" : "."}${shortIdOf(id)}`;

/** Takes apart a path within the cache, such as `deploy-0123456789ab/SKILL.md`. `rest` is what follows the folder. */
export function parseCachePath(path: string) {
  const [folder, name = "", sign, id = ""] = FOLDER_NAME.exec(path) ?? [];
  return folder ? { folder, name, id, isTeam: sign === "-", rest: path.slice(folder.length) } : undefined;
}

/** The paths within the cache at `root` that a command line or another text mentions. By default, within any cache. */
export const cachePathsIn = (text: string, root: string | RegExp = /\bsnapshots(?=[\\/])/i) =>
  text
    .split(root)
    .slice(1)
    .flatMap((rest) => (/^[\\/]/.test(rest) && parseCachePath(rest.replace(/^[\\/]+/, ""))) || []);

/** The start of the id of the team's snapshot that a path within the cache is in. */
export function snapshotIn(cached: string): string | undefined {
  const path = parseCachePath(cached);
  return path?.isTeam ? path.id : undefined;
}

/** The same, for each path in a text. */
export const snapshotsIn = (text: string): string[] =>
  cachePathsIn(text).flatMap(({ id, isTeam }) => (isTeam ? id : []));

export const snapshotRootOf = (home: string): string => join(home, "snapshots");

/** A cached record's entry file, as a path within the cache. */
export function cachedPathOf({ location, layout }: { location: string; layout?: Layout }): string {
  const depth = layout ? layout.folder.split("/").length : 0;
  return location
    .split(sep)
    .slice(-2 - depth)
    .join("/");
}

/** The cache folder that a record is in, which is above its own if it has a layout. */
export const cacheFolderOf = ({ location, layout }: { location: string; layout?: Layout }): string =>
  join(dirname(location), ...(layout?.folder.split("/").map(() => "..") ?? []));

export function isInPlace(folder: string, { path, executable, digest }: ManifestItem): boolean {
  const file = join(folder, path);
  const hasMode = () => process.platform === "win32" || ((statSync(file).mode & 0o100) !== 0) === executable;
  return tryOr(() => hasMode() && sha256(readFileSync(file)) === digest, false);
}

/** A folder's manifest, if every file in it is in place, and they are the snapshot `id` where one is given. */
export function verifiedManifest(folder: string, id?: string): ManifestItem[] | undefined {
  const { files, laidOut } = manifestFile.read(`${folder}.json`) ?? {};
  const written = laidOut?.parts[0]?.files ?? files;
  return files && (!id || snapshotId(files) === id) && written?.every((file) => isInPlace(folder, file))
    ? files
    : undefined;
}

export const readSnapshot = (folder: string, manifest: ManifestItem[] = []): SnapshotFile[] =>
  manifest.map(({ path, executable }) => ({ path, executable, bytes: readFileSync(join(folder, path)) }));

/** Keeps a snapshot from eviction, which goes by the time of its manifest. */
export function noteUse(folder: string): void {
  attempt(() => utimesSync(`${folder}.json`, new Date(), new Date()));
}

/**
 * A new folder appears in one step. One that is there is mended file by file, since a script may be at work in it.
 * Sessions that race here write the same bytes.
 */
export function writeSnapshot(folder: string, files: SnapshotFile[], manifest?: Manifest): void {
  const stored = manifest ?? { files: manifestOf(files) };
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const scratch = mkdtempSync(join(dirname(folder), `.${basename(folder)}.swap-`));
  const fresh = join(scratch, "new");
  const fill = (target: string) => {
    for (const { path, bytes, executable } of files) writeAtomic(join(target, path), bytes, executable ? 0o700 : 0o600);
  };
  try {
    manifestFile.write(`${fresh}.json`, stored);
    fill(existsSync(folder) ? folder : fresh);
    rename(`${fresh}.json`, `${folder}.json`);
    if (existsSync(fresh)) rename(fresh, folder);
  } catch (error) {
    // Another session may have got there first.
    if (!verifiedManifest(folder, snapshotId(stored.files))) throw error;
  } finally {
    removeTree(scratch);
  }
}
