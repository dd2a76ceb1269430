import { gzipSync } from "node:zlib";
import { packTar } from "modern-tar";
import { manifestOf, snapshotId } from "../../shared/records/snapshot.ts";

/** An archive of any entries at all, and the id that those files would have. */
export async function archiveOf(contents, header = {}) {
  const files = Object.entries(contents).map(([path, text]) => ({ path, executable: false, bytes: Buffer.from(text) }));
  const entries = files.map(({ path, bytes }) => ({
    header: { name: path, size: bytes.length, ...header },
    body: bytes,
  }));
  // The tar library refuses to write an escaping path, so the tests spell `..` as `^^` and it is patched in afterwards.
  const tar = Buffer.from(await packTar(entries));
  for (let at = tar.indexOf("^^/"); at >= 0 && at % 512 < 100; at = tar.indexOf("^^/")) {
    const block = tar.subarray(at - (at % 512), at - (at % 512) + 512);
    tar.write("..", at);
    block.fill(" ", 148, 156);
    block.write(
      `${block
        .reduce((sum, byte) => sum + byte, 0)
        .toString(8)
        .padStart(6, "0")}\0`,
      148,
    );
  }
  const snapshot = snapshotId(manifestOf(files.map((file) => ({ ...file, path: file.path.replaceAll("^^", "..") }))));
  return { snapshot, archive: gzipSync(tar) };
}
