import { randomUUID } from "node:crypto";
import { crc32 } from "node:zlib";
import { ByteWriter, free } from "../../shared/bytes.ts";
import { decode } from "../../shared/decode.ts";
import {
  buildSegment,
  openSegment,
  type Rankable,
  type Segment,
  SegmentBuilder,
} from "../../shared/ranking/segment.ts";
import { type PartFiles, type PartReference, readPartFile, writePart } from "./listing-files.ts";
import { hashKey, keyTableOf, SLOTS } from "./listing-keys.ts";
import { Rows, SEPARATOR } from "./listing-rows.ts";
import { hashedWordsOf } from "./listing-words.ts";

/** No change indexes many more rows than this at once, so its time and memory are the same in a catalog of any size. */
export const PART_ROWS = 1000;

/** Where a listing's parts are kept, and what tells its rows apart. */
export interface PartStore<Row> {
  folder: string;
  keyOf(row: Row): string;
  /** What `rowsCalled` finds a row by, its key among them. */
  wordsOf?(row: Row): string[];
}

/** Some of a listing's rows, and their index by position. What it holds never changes. */
export class Part<Row extends Rankable> {
  readonly reference: PartReference;
  readonly keys: Int32Array;
  readonly size: number;
  /** The files of a new part, until they are on disk. */
  unsaved?: PartFiles;
  readonly #folder: string;
  readonly #wordsOf?: (row: Row) => string[];
  #words: Int32Array;
  #rows?: Rows<Row>;
  #segment?: Segment;

  constructor({ folder, keyOf, wordsOf }: PartStore<Row>, reference: PartReference, unsaved?: PartFiles) {
    this.reference = reference;
    this.unsaved = unsaved;
    this.#folder = folder;
    this.#wordsOf = wordsOf;
    const stored =
      reference.checksums.keys === undefined
        ? keyTableOf(this.rows.all().map((row) => hashKey(keyOf(row))))
        : new Int32Array(new Uint8Array(this.#read("keys")).buffer);
    this.keys = stored.subarray(0, SLOTS);
    this.#words = stored.subarray(SLOTS);
    this.size = this.keys.filter(Boolean).length;
  }

  #read(file: keyof PartFiles): Buffer<ArrayBuffer> {
    return this.unsaved?.[file] ?? readPartFile(this.#folder, this.reference, file);
  }

  /** They follow the table of keys in its file, unless another release wrote that. */
  get words(): Int32Array {
    if (this.#words.length > 0) return this.#words;
    return Int32Array.from(this.rows.all().flatMap((row, at) => hashedWordsOf(this.#wordsOf?.(row) ?? [], at)));
  }

  /** Their signatures are blank: the index has them, and only a merge needs them as text. */
  get rows(): Rows<Row> {
    this.#rows ??= new Rows(this.#read("rows"));
    return this.#rows;
  }

  get segment(): Segment {
    this.#segment ??= openSegment(this.#read("index"));
    return this.#segment;
  }

  signedRows(): Row[] {
    const signatures: string[] = JSON.parse(decode(this.#read("signatures")));
    return this.rows.all().map((row, at) => ({ ...row, signature: signatures[at] }));
  }

  /** Reads now what a prompt needs, since another session may delete the files. `reindex` ignores its index and words. */
  load({ reindex = false } = {}): this {
    this.#rows = this.rows;
    if (reindex) this.#words = new Int32Array();
    this.#segment = reindex ? buildSegment(this.signedRows()) : this.segment;
    return this;
  }

  /** Puts it on disk, and frees the files that have not been loaded. */
  save(): PartReference {
    const files = this.unsaved;
    if (!files) return this.reference;
    writePart(this.#folder, this.reference, files);
    this.unsaved = undefined;
    free(files.signatures);
    if (!this.#rows) free(files.rows);
    if (!this.#segment) free(files.index);
    return this.reference;
  }
}

/** Makes parts of rows as they come, and holds no row as an object. */
export function buildParts<Row extends Rankable>(store: PartStore<Row>, source: Iterable<Row>): Part<Row>[] {
  const parts: Part<Row>[] = [];
  const iterator = Iterator.from(source);
  for (let next = iterator.next(); !next.done; ) {
    const [rows, signatures, segment] = [new ByteWriter(), new ByteWriter(), new SegmentBuilder()];
    const hashes: number[] = [];
    const words: number[] = [];
    for (; !next.done && hashes.length < PART_ROWS; next = iterator.next()) {
      const row = next.value;
      const lead = hashes.length === 0 ? "[" : SEPARATOR;
      rows.write(lead + JSON.stringify({ ...row, signature: "" }));
      signatures.write(lead + JSON.stringify(row.signature ?? ""));
      segment.add(row);
      if (store.wordsOf) words.push(...hashedWordsOf(store.wordsOf(row), hashes.length));
      hashes.push(hashKey(store.keyOf(row)));
    }
    for (const array of [rows, signatures]) array.write("]");
    const index = Buffer.from(segment.finish().bytes.buffer);
    const keys = Buffer.concat([keyTableOf(hashes), Int32Array.from(words)].map(({ buffer }) => Buffer.from(buffer)));
    const files = { rows: rows.finish(), index, signatures: signatures.finish(), keys };
    const checksums = {
      rows: crc32(files.rows),
      index: crc32(index),
      signatures: crc32(files.signatures),
      keys: crc32(keys),
    };
    parts.push(new Part(store, { id: randomUUID(), checksums }, files));
  }
  return parts;
}
