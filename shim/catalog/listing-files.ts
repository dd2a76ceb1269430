// The files of a listing's parts.
import { readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { messageOf } from "../../shared/errors.ts";
import { readText, writeAtomic } from "../lib/files.ts";
import { modifiedAt, namesIn, tryEach } from "../lib/leftovers.ts";

/** Time for a session that has just read the old head to open the files that it names. */
const GRACE_MS = 60_000;

/** Names a part's files. The checksums stand in for a schema, which would cost more than the parse itself. */
export const PartReference = z.object({
  id: z.uuid(),
  /** The first release wrote no file of keys, and all its rows on one line. */
  checksums: z.object({ rows: z.int(), index: z.int(), signatures: z.int(), keys: z.int().optional() }),
});
export type PartReference = z.infer<typeof PartReference>;
export type PartFiles = Record<File, Buffer<ArrayBuffer>>;
type File = keyof PartReference["checksums"];

/** A part's file is missing, or is not what was written. */
export class DamagedPart extends Error {}

const pathOf = (folder: string, id: string, file: string): string => join(folder, `part-${id}.${file}`);

export function readPartFile(folder: string, { id, checksums }: PartReference, file: File): Buffer<ArrayBuffer> {
  const path = pathOf(folder, id, file);
  try {
    const bytes = readFileSync(path);
    if (crc32(bytes) === checksums[file]) return bytes;
  } catch (error) {
    throw new DamagedPart(messageOf(error));
  }
  throw new DamagedPart(`${path} is damaged`);
}

export function writePart(folder: string, { id }: PartReference, files: PartFiles): void {
  for (const [file, bytes] of Object.entries(files)) writeAtomic(pathOf(folder, id, file), bytes);
}

export function removePart(folder: string, { id, checksums }: PartReference): void {
  for (const file of Object.keys(checksums)) rmSync(pathOf(folder, id, file), { force: true });
}

const stemOf = (name: string): string => name.split(".")[0]!;
const stemsOf = (parts: PartReference[]) => new Set(parts.map(({ id }) => `part-${id}`));

/** The files that belong to none of `parts`, temporary ones included. */
function unusedFilesIn(folder: string, parts: PartReference[]): string[] {
  const kept = stemsOf(parts);
  return namesIn(folder).filter((name) => /^part-|\.tmp$/.test(name) && !kept.has(stemOf(name)));
}

/** Deletes the files that have been unused for the grace period. It starts now for those of `before`. */
export function sweepParts(folder: string, before: PartReference[], after: PartReference[]): void {
  const wasKept = stemsOf(before);
  tryEach(unusedFilesIn(folder, after), (name) => {
    const path = join(folder, name);
    if (wasKept.has(stemOf(name))) utimesSync(path, new Date(), new Date());
    else if (Date.now() - modifiedAt(path) > GRACE_MS) rmSync(path, { force: true });
  });
}

/** Deletes at once the unused parts that were written by `time` or that have a row that `isUnwanted` picks. */
export function purgeParts<Row>(
  folder: string,
  kept: PartReference[],
  isUnwanted: (row: Row) => boolean,
  time: number,
): void {
  const files = Map.groupBy(unusedFilesIn(folder, kept), (name) => stemOf(name) || name);
  tryEach(files, ([stem, names]) => {
    const isOld = names.every((name) => modifiedAt(join(folder, name)) <= time);
    if (isOld || JSON.parse(readText(join(folder, `${stem}.rows`))).some(isUnwanted))
      for (const name of names) rmSync(join(folder, name), { force: true });
  });
}
