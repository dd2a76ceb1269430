import { sha256 } from "../digest.ts";
import { SluiceError } from "../errors.ts";
import { formatBytes, LIMITS } from "../limits.ts";
import { clip, compareText } from "../text.ts";

/** Part of every id and R2 key, so that a later format can never be taken for this one. */
export const SNAPSHOT_FORMAT = 1;

export interface SnapshotFile {
  /** Relative to the record's folder, with `/` between its parts. */
  path: string;
  executable: boolean;
  bytes: Uint8Array;
}

export interface ManifestItem {
  path: string;
  executable: boolean;
  digest: string;
}

export const manifestOf = (files: readonly SnapshotFile[]): ManifestItem[] =>
  files.map(({ path, executable, bytes }) => ({ path, executable, digest: sha256(bytes) }));

/** The SHA-256 of the sorted manifest, which does not depend on compression, file order or file times. */
export function snapshotId(manifest: readonly ManifestItem[]): string {
  const lines = manifest
    .toSorted((a, b) => compareText(a.path, b.path))
    .map(({ path, executable, digest }) => `${digest} ${executable ? 755 : 644} ${path}\n`);
  return sha256(`sluice-snapshot ${SNAPSHOT_FORMAT}\n${lines.join("")}`);
}

export function assertWithinLimits(files: number, bytes: number): void {
  const passed =
    (files > LIMITS.snapshotFiles && `${LIMITS.snapshotFiles} files`) ||
    (bytes > LIMITS.snapshotBytes && formatBytes(LIMITS.snapshotBytes));
  if (passed) {
    throw new SluiceError("too_large", `The record holds more than the limit of ${passed}. Remove or split up files.`);
  }
}

export function pathFault(path: string): string | undefined {
  const parts = path.split("/");
  if (/^[a-z]:/i.test(path) || parts.some((part) => part === "" || part === "." || part === "..")) {
    return "is not a plain path inside the record's folder";
  }
  if (/[\\\p{Cc}]/u.test(path)) return "has a backslash or a control character";
  if (parts.some((part) => part.toLowerCase() === ".git")) return "is inside a .git folder";
  if (parts.length > LIMITS.folderDepth) return `is more than ${LIMITS.folderDepth} folders deep`;
  if (Buffer.byteLength(path) > LIMITS.pathBytes || parts.some((part) => Buffer.byteLength(part) > 255)) {
    return `is longer than ${LIMITS.pathBytes} bytes, or 255 in one part`;
  }
}

/** Refuses paths that would leave the folder, or overwrite each other on a file system that ignores case. */
export function assertSafePaths(paths: readonly string[]): void {
  const refuse = (path: string, fault: string) =>
    new SluiceError("invalid_archive", `The path ${JSON.stringify(clip(path, 200))} ${fault}. Rename or remove it.`);
  const fold = (path: string) => path.normalize("NFC").toLowerCase();

  const files = new Map<string, string>();
  for (const path of paths) {
    const twin = files.get(fold(path));
    const fault = twin === undefined ? pathFault(path) : `is the same file as "${twin}" on macOS and Windows`;
    if (fault) throw refuse(path, fault);
    files.set(fold(path), path);
  }
  for (const path of paths) {
    for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1)) {
      if (files.has(fold(path.slice(0, end)))) throw refuse(path, "is inside something that is also a file");
    }
  }
}
