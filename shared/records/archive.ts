import { gunzipSync, gzipSync } from "node:zlib";
import { packTar, type TarHeader, unpackTar } from "modern-tar";
import { messageOf, SluiceError } from "../errors.ts";
import { formatBytes, LIMITS } from "../limits.ts";
import { assertSafePaths, assertWithinLimits, manifestOf, type SnapshotFile, snapshotId } from "./snapshot.ts";

/** A snapshot as it travels and is stored: a gzipped tar of its files. */
export async function packArchive(files: readonly SnapshotFile[]): Promise<Uint8Array> {
  const entries = files.map(({ path, executable, bytes }) => ({
    header: { name: path, size: bytes.length, mode: executable ? 0o755 : 0o644, mtime: new Date(0) },
    body: bytes,
  }));
  return gzipSync(await packTar(entries));
}

async function readFiles(archive: Uint8Array): Promise<SnapshotFile[]> {
  let count = 0;
  let size = 0;
  const keepFile = (header: TarHeader): boolean => {
    if (header.type === "directory") return false;
    if (header.type !== "file") {
      throw new SluiceError("invalid_archive", `${JSON.stringify(header.name)} is a ${header.type}, not a plain file.`);
    }
    size += header.size;
    assertWithinLimits(++count, size);
    return true;
  };
  const tar = gunzipSync(archive, { maxOutputLength: LIMITS.archiveBytes });
  const entries = await unpackTar(tar, { strict: true, filter: keepFile });
  return entries.map(({ header, data }) => ({
    path: header.name,
    executable: ((header.mode ?? 0) & 0o100) !== 0,
    bytes: data ?? new Uint8Array(),
  }));
}

/** The plain files of any gzipped tar within the limits. Their paths are not yet checked. */
export const readArchive = (archive: Uint8Array): Promise<SnapshotFile[]> =>
  readFiles(archive).catch((error: unknown) => {
    if (error instanceof SluiceError) throw error;
    if (error instanceof RangeError) {
      throw new SluiceError("too_large", `The archive unpacks to more than ${formatBytes(LIMITS.snapshotBytes)}.`);
    }
    throw new SluiceError("invalid_archive", `The archive is not a whole gzipped tar file (${messageOf(error)}).`);
  });

/** The files of an archive, once its limits, its paths and its digest have all been checked. */
export async function unpackArchive(archive: Uint8Array, id: string): Promise<SnapshotFile[]> {
  const files = await readArchive(archive);
  assertSafePaths(files.map((file) => file.path));
  if (snapshotId(manifestOf(files)) !== id) {
    throw new SluiceError("digest_mismatch", `The archive's files do not match the digest ${id.slice(0, 12)}.`);
  }
  return files;
}

/** The Worker verified the archive when it took it, so a fault in a download came about on the way. */
export const unpackDownload = (archive: Uint8Array, id: string): Promise<SnapshotFile[]> =>
  unpackArchive(archive, id).catch(({ code, message }: SluiceError) => {
    const fix = "Try again, and if it stays so, check any proxy in front of the Worker.";
    throw new SluiceError(code, `The download was damaged or altered on the way. ${message} ${fix}`);
  });
