import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { buildSegment, openSegment, type Rankable, type Segment } from "../../shared/ranking/segment.ts";
import { writeAtomic } from "../files.ts";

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
  JSON.parse(readFile(folder, reference, "signatures").toString());

export const readPart = <Row>(folder: string, reference: PartReference): Part<Row> => ({
  reference,
  rows: JSON.parse(readFile(folder, reference, "rows").toString()),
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

/** Starts the grace of the parts that have just left the head, and deletes older ones and what a killed writer left. */
export function sweepParts(folder: string, before: PartReference[], after: PartReference[]): void {
  const [wasKept, isKept] = [before, after].map((parts) => new Set(parts.map(({ id }) => `part-${id}`)));
  for (const name of readdirSync(folder)) {
    const [path, stem] = [join(folder, name), name.split(".")[0]!];
    if (!/^part-|\.tmp$/.test(name) || isKept!.has(stem)) continue;
    const modified = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
    if (modified && wasKept!.has(stem)) utimesSync(path, new Date(), new Date());
    else if (modified && Date.now() - modified > GRACE_MS) rmSync(path, { force: true });
  }
}
