// One skill's folder on disk: how it differs from a snapshot. No link is ever followed.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../shared/digest.ts";
import { LIMITS } from "../../../shared/limits.ts";
import type { ManifestItem } from "../../../shared/records/snapshot.ts";
import { folderAt, type Item, itemsIn } from "../../catalog/local/walk.ts";
import { lstatOf } from "../../lib/folders.ts";

export interface Copy {
  folder: string;
  /** A link or a file stands where the folder would. */
  isBlocked: boolean;
  /** Leaves out what publishing would, such as `.env` and `node_modules`. That is no edit, and is never deleted. */
  paths: Set<string>;
}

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
  const stats = lstatOf(folder);
  if (!stats?.isDirectory()) return { folder, isBlocked: stats !== undefined, paths: new Set() };
  const paths = new Set(pathsIn(folderAt(folder)));
  // macOS may spell a name with other accents or capitals than it was written with.
  const fold = (path: string) => path.normalize("NFC").toLowerCase();
  const listed = new Set([...paths].map(fold));
  for (const { path } of expected) {
    if (listed.has(fold(path))) continue;
    const end = [...foldersAbove(folder, path), join(folder, path)].findIndex((at) => !lstatOf(at)?.isDirectory());
    const found = path.split("/").slice(0, end).join("/");
    if (end > 0 && lstatOf(join(folder, found))) paths.add(found);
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

/**
 * `edits` read like "changed SKILL.md", and `unedited` are the files that are still the snapshot's. `isExact` if line
 * ends and executable bits are right too. A git checkout alters those, so they are no edits.
 */
export function compareCopy({ folder, paths }: Copy, manifest: readonly ManifestItem[]) {
  const unmatched = new Set(paths);
  const states = manifest.map((item) => {
    const path = [item.path, item.path.normalize("NFD")].find((spelling) => unmatched.delete(spelling));
    return { path: path ?? item.path, state: path ? compareFile(join(folder, path), item) : "deleted" };
  });
  const edits = [
    ...states.flatMap(({ path, state }) => (state === "changed" || state === "deleted" ? `${state} ${path}` : [])),
    ...[...unmatched].map((path) => `added ${path}`),
  ];
  const unedited = states.flatMap(({ path, state }) => (state === "exact" || state === "converted" ? path : []));
  return { edits, unedited, isExact: edits.length === 0 && states.every(({ state }) => state === "exact") };
}
