import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import * as z from "zod";
import { buildSegment, openSegment, type Rankable, type Segment } from "../../shared/ranking/segment.ts";
import { writeAtomic } from "../files.ts";

/** Time for a session that has just read the old head to open the files that it names. */
const GRACE_MS = 60_000;

/** Names a base's three files. The checksums stand in for a schema, which would cost more than the parse itself. */
export const BaseReference = z.object({
  id: z.uuid(),
  checksums: z.object({ rows: z.int(), index: z.int(), signatures: z.int() }),
});
type BaseReference = z.infer<typeof BaseReference>;
type Part = keyof BaseReference["checksums"];

/** The immutable bulk of a listing: rows, and their index by position. */
export interface Base<Row> {
  /** Absent until it is on disk. */
  reference?: BaseReference;
  /** Their signatures are blank: the index has them, and only a merge needs them as text. */
  rows: Row[];
  segment: Segment;
  signatures(): string[];
}

export function buildBase<Row extends Rankable>(rows: Row[]): Base<Row> {
  const signatures = rows.map(({ signature = "" }) => signature);
  return {
    rows: rows.map((row) => ({ ...row, signature: "" })),
    segment: buildSegment(rows),
    signatures: () => signatures,
  };
}

function readPart(folder: string, { id, checksums }: BaseReference, part: Part): Buffer<ArrayBuffer> {
  const path = join(folder, `base-${id}.${part}`);
  const bytes = readFileSync(path);
  if (crc32(bytes) !== checksums[part]) throw new Error(`${path} is damaged`);
  return bytes;
}

const signatureReader = (folder: string, reference: BaseReference) => (): string[] =>
  JSON.parse(readPart(folder, reference, "signatures").toString());

export const readBase = <Row>(folder: string, reference: BaseReference): Base<Row> => ({
  reference,
  rows: JSON.parse(readPart(folder, reference, "rows").toString()),
  segment: openSegment(new Uint8Array(readPart(folder, reference, "index"))),
  signatures: signatureReader(folder, reference),
});

export function writeBase<Row>(folder: string, base: Base<Row>): Required<Base<Row>> {
  const id = randomUUID();
  const write = (part: Part, data: Uint8Array | string): number => {
    writeAtomic(join(folder, `base-${id}.${part}`), data);
    return crc32(data);
  };
  const checksums = {
    rows: write("rows", JSON.stringify(base.rows)),
    index: write("index", base.segment.bytes),
    signatures: write("signatures", JSON.stringify(base.signatures())),
  };
  return { ...base, reference: { id, checksums }, signatures: signatureReader(folder, { id, checksums }) };
}

/** Deletes superseded bases, and what a killed writer left behind. */
export function sweepBases(folder: string, keep: BaseReference): void {
  for (const name of readdirSync(folder)) {
    if (!/^base-|\.tmp$/.test(name) || name.includes(keep.id)) continue;
    const modified = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - modified > GRACE_MS) rmSync(join(folder, name), { force: true });
  }
}
