// One skill's folder on disk: how it differs from a snapshot, and how it is replaced. No link is ever followed.
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../shared/digest.ts";
import { LIMITS } from "../../shared/limits.ts";
import type { ManifestItem, SnapshotFile } from "../../shared/records/snapshot.ts";
import { folderAt, type Item, itemsIn } from "../catalog/local/walk.ts";
import { writeAtomic } from "../files.ts";

export interface Copy {
  folder: string;
  /** A link or a file stands where the folder would. */
  isBlocked: boolean;
  /** Leaves out what publishing would, such as `.env` and `node_modules`. That is no edit, and is never deleted. */
  paths: Set<string>;
}

export interface Difference {
  /** Such as "changed SKILL.md". */
  edits: string[];
  /** Line ends and executable bits are right too. A git checkout alters those, so they are no edits. */
  isExact: boolean;
}

const statOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

/** The folders on the way to a file, outermost first. */
const foldersAbove = (folder: string, path: string): string[] =>
  path.split("/").map((_, depth, parts) => join(folder, ...parts.slice(0, depth)));

const pathsIn = (folder: Item, prefix = ""): string[] =>
  itemsIn(folder).flatMap((item) => {
    const path = prefix + item.name;
    return item.isFolder && !item.isLink ? pathsIn(item, `${path}/`) : path;
  });

/** `expected` are the files of the snapshots that it may be or become, which count whatever their names. */
export function findCopy(folder: string, expected: readonly ManifestItem[]): Copy {
  const stats = statOf(folder);
  if (!stats?.isDirectory()) return { folder, isBlocked: stats !== undefined, paths: new Set() };
  const paths = new Set(pathsIn(folderAt(folder)));
  // macOS may spell a name with other accents or capitals than it was written with.
  const fold = (path: string) => path.normalize("NFC").toLowerCase();
  const listed = new Set([...paths].map(fold));
  for (const { path } of expected) {
    if (listed.has(fold(path))) continue;
    const end = [...foldersAbove(folder, path), join(folder, path)].findIndex((at) => !statOf(at)?.isDirectory());
    const found = path.split("/").slice(0, end).join("/");
    if (end > 0 && statOf(join(folder, found))) paths.add(found);
  }
  return { folder, isBlocked: false, paths };
}

export const isEmpty = ({ isBlocked, paths }: Copy): boolean => !isBlocked && paths.size === 0;

function differsOnlyInLineEnds(bytes: Buffer, digest: string): boolean {
  if (bytes.includes(0)) return false;
  const lf = bytes.toString("latin1").replaceAll("\r\n", "\n");
  return [lf, lf.replaceAll("\n", "\r\n")].some((text) => sha256(Buffer.from(text, "latin1")) === digest);
}

function compareFile(file: string, { digest, executable }: ManifestItem): "exact" | "converted" | "changed" {
  const stats = lstatSync(file);
  if (!stats.isFile() || stats.size > 2 * LIMITS.snapshotBytes) return "changed";
  const bytes = readFileSync(file);
  if (sha256(bytes) !== digest) return differsOnlyInLineEnds(bytes, digest) ? "converted" : "changed";
  return process.platform === "win32" || ((stats.mode & 0o100) !== 0) === executable ? "exact" : "converted";
}

export function compareCopy({ folder, paths }: Copy, manifest: readonly ManifestItem[]): Difference {
  const unmatched = new Set(paths);
  const states = manifest.map((item) => {
    const path = [item.path, item.path.normalize("NFD")].find((spelling) => unmatched.delete(spelling));
    return { path: item.path, state: path ? compareFile(join(folder, path), item) : "deleted" };
  });
  const edits = [
    ...states.flatMap(({ path, state }) => (state === "changed" || state === "deleted" ? `${state} ${path}` : [])),
    ...[...unmatched].map((path) => `added ${path}`),
  ];
  return { edits, isExact: edits.length === 0 && states.every(({ state }) => state === "exact") };
}

function removeEmptyFolders(folder: string): void {
  for (const item of itemsIn(folderAt(folder))) if (item.isFolder && !item.isLink) removeEmptyFolders(item.path);
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Makes the folder hold `files`. With none, it goes. */
export function replaceCopy({ folder, isBlocked, paths }: Copy, files: readonly SnapshotFile[]): void {
  if (isBlocked) rmSync(folder);
  const staying = new Set(files.map(({ path }) => path));
  for (const path of paths) if (!staying.has(path)) rmSync(join(folder, path));
  if (statOf(folder)) removeEmptyFolders(folder);
  for (const { path, bytes, executable } of files) {
    // The user's umask decides who may read these, as it does for the rest of a project.
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeAtomic(join(folder, path), bytes, executable ? 0o777 : 0o666);
  }
}
