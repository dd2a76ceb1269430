// Which files Notion takes, and as what.
import { posix } from "node:path";
import * as z from "zod";
import { formatBytes, MiB } from "../../../shared/limits.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import { hasCode } from "../remote/errors.ts";
import { type NotionApi, post } from "./api.ts";

/** The Free plan's limit. A paid one takes more than a record can hold. */
const SURELY_FITS = 5 * MiB;

/** The usual ones among the extensions that Notion lists. */
const CONTENT_TYPES: Record<string, string> = {
  ".gif": "image/gif",
  ".jpeg": "image/jpeg",
  ".jpg": "image/jpeg",
  ".json": "application/json",
  ".pdf": "application/pdf",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
  ".webp": "image/webp",
};

const Upload = z.object({ content_type: z.string().nullish() });
const User = z.object({
  bot: z.object({ workspace_limits: z.object({ max_file_upload_size_in_bytes: z.number() }).optional() }).optional(),
});

const extensionOf = (path: string): string => posix.extname(path).toLowerCase();

/** Notion's list keeps growing, so it is asked: it checks the name as an upload is opened, and one left empty expires. */
async function contentTypeOf(api: NotionApi, extension: string): Promise<string | undefined> {
  if (!extension || extension in CONTENT_TYPES) return CONTENT_TYPES[extension];
  try {
    return (
      (await api.call(Upload, post("file_uploads", { filename: `file${extension}` }))).content_type ?? "text/plain"
    );
  } catch (error) {
    if (!hasCode(error, "REQUEST_REFUSED")) throw error;
  }
}

async function sizeLimitOf(api: NotionApi): Promise<number> {
  const { bot } = await api.call(User, { path: "users/me" });
  return bot?.workspace_limits?.max_file_upload_size_in_bytes ?? Infinity;
}

/** The files with their content types, and why Notion would refuse any. No content is sent. */
export async function planUploads(api: NotionApi, files: SnapshotFile[]) {
  const types = new Map<string, string | undefined>();
  for (const extension of new Set(files.map(({ path }) => extensionOf(path))))
    types.set(extension, await contentTypeOf(api, extension));
  const limit = files.some(({ bytes }) => bytes.length > SURELY_FITS) ? await sizeLimitOf(api) : SURELY_FITS;

  const uploads: (SnapshotFile & { type: string })[] = [];
  const faults: string[] = [];
  for (const file of files) {
    const type = types.get(extensionOf(file.path));
    if (!type) faults.push(`${file.path} has no extension that Notion's API takes.`);
    else if (file.bytes.length > limit) faults.push(`${file.path} is over this workspace's ${formatBytes(limit)}.`);
    else uploads.push({ ...file, type });
  }
  return { uploads, faults };
}
