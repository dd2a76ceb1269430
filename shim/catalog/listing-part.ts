import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { decode } from "../../shared/decode.ts";
import { buildSegment, openSegment, type Rankable, type Segment } from "../../shared/ranking/segment.ts";
import { readText, writeAtomic } from "../lib/files.ts";
import { modifiedAt, namesIn, tryEach } from "../lib/leftovers.ts";

/** Time for a session that has just read the old head to open the files that it names. */
const GRACE_MS = 60_000;

/** Names a part's three files. The checksums stand in for a schema, which would cost more than the parse itself. */
export const PartReference = z.object({
  id: z.uuid(),
  checksums: z.object({ rows: z.int(), index: z.int(), signatures: z.int() }),
});
export type PartReference = z.infer<typeof PartReference>;
type File = keyof PartReference["checksums"];

/** Some of a listing's rows, and their index by position. It never changes. */
export interface Part<Row> {
  /** Absent until it is on disk. */
  reference?: PartReference;
  /** Their signatures are blank: the index has them, and only a merge needs them as text. */
  rows: Row[];
  segment: Segment;
  signatures(): string[];
}

export function buildPart<Row extends Rankable>(rows: Row[]): Part<Row> {
  const signatures = rows.map(({ signature = "" }) => signature);
  return {
    rows: rows.map((row) => ({ ...row, signature: "" })),
    segment: buildSegment(rows),
    signatures: () => signatures,
  };
}

const pathOf = (folder: string, id: string, file: string): string => join(folder, `part-${id}.${file}`);

function readFile(folder: string, { id, checksums }: PartReference, file: File): Buffer<ArrayBuffer> {
  const path = pathOf(folder, id, file);
  const bytes = readFileSync(path);
  if (crc32(bytes) !== checksums[file]) throw new Error(`${path} is damaged`);
  return bytes;
}

const signatureReader = (folder: string, reference: PartReference) => (): string[] =>
  JSON.parse(decode(readFile(folder, reference, "signatures")));

export const readPart = <Row>(folder: string, reference: PartReference): Part<Row> => ({
  reference,
  rows: JSON.parse(decode(readFile(folder, reference, "rows"))),
  segment: openSegment(readFile(folder, reference, "index")),
  signatures: signatureReader(folder, reference),
});

/** Puts a part on disk if it is not there, and lets go of its signatures. */
export function savePart<Row>(folder: string, part: Part<Row>): PartReference {
  if (part.reference) return part.reference;
  const id = randomUUID();
  const write = (file: File, data: Uint8Array | string): number => {
    writeAtomic(pathOf(folder, id, file), data);
    return crc32(data);
  };
  const checksums = {
    rows: write("rows", JSON.stringify(part.rows)),
    index: write("index", part.segment.bytes),
    signatures: write("signatures", JSON.stringify(part.signatures())),
  };
  part.reference = { id, checksums };
  part.signatures = signatureReader(folder, part.reference);
  return part.reference;
}

export function removePart(folder: string, { id, checksums }: PartReference): void {
  for (const file of Object.keys(checksums)) rmSync(pathOf(folder, id, file), { force: true });
}

const stemOf = (name: string): string => name.split(".")[0]!;
const stemsOf = (parts: PartReference[]) => new Set(parts.map(({ id }) => `part-${id}`));

/** The files of all other parts, and temporary files. */
function straysIn(folder: string, parts: PartReference[]): string[] {
  const kept = stemsOf(parts);
  return namesIn(folder).filter((name) => /^part-|\.tmp$/.test(name) && !kept.has(stemOf(name)));
}

/** Starts the grace of the parts that have just left the head, and deletes older ones and what a killed writer left. */
export function sweepParts(folder: string, before: PartReference[], after: PartReference[]): void {
  const wasKept = stemsOf(before);
  tryEach(straysIn(folder, after), (name) => {
    const path = join(folder, name);
    if (wasKept.has(stemOf(name))) utimesSync(path, new Date(), new Date());
    else if (Date.now() - modifiedAt(path) > GRACE_MS) rmSync(path, { force: true });
  });
}

/** Deletes, with no grace, the strays that were written by `time` or that have a row that `isUnwanted` picks. */
export function purgeParts<Row>(
  folder: string,
  kept: PartReference[],
  isUnwanted: (row: Row) => boolean,
  time: number,
): void {
  const files = Map.groupBy(straysIn(folder, kept), (name) => stemOf(name) || name);
  tryEach(files, ([stem, names]) => {
    const isOld = names.every((name) => modifiedAt(join(folder, name)) <= time);
    if (isOld || JSON.parse(readText(join(folder, `${stem}.rows`))).some(isUnwanted))
      for (const name of names) rmSync(join(folder, name), { force: true });
  });
}
