import { posix } from "node:path";
import type { Context } from "hono";
import { shownTextOf } from "../../../shared/checks/text-files.ts";
import { SluiceError } from "../../../shared/errors.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";

export function fileAt(files: SnapshotFile[], path: string): SnapshotFile {
  const file = files.find((one) => one.path === path);
  if (file) return file;
  throw new SluiceError("not_found", `This version has no file "${path}".`);
}

/** A file's exact bytes, as plain text or a download whatever its name, so that no browser runs it. */
export function rawFile(c: Context, file: SnapshotFile): Response {
  const isText = shownTextOf(file) !== undefined;
  const name = encodeURIComponent(posix.basename(file.path)).replaceAll("'", "%27");
  return c.body(file.bytes as Uint8Array<ArrayBuffer>, 200, {
    "Content-Type": isText ? "text/plain; charset=utf-8" : "application/octet-stream",
    "Content-Disposition": `${isText ? "inline" : "attachment"}; filename*=UTF-8''${name}`,
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
  });
}
