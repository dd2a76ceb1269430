import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { type Rankable, SEGMENT_FORMAT } from "../../shared/ranking/segment.ts";
import { SIGNATURE_VERSION } from "../../shared/ranking/signature.ts";
import { stampAt, storedJson } from "../lib/files.ts";
import { type ChangeStream, type Changes, Contents } from "./listing-contents.ts";
import { DamagedPart, PartReference, purgeParts, removePart, sweepParts } from "./listing-files.ts";
import { Part, type PartStore } from "./listing-part.ts";

export type { ChangeStream, Changes };

const FORMAT = 1;
const RANKER = `${SEGMENT_FORMAT}.${SIGNATURE_VERSION}`;

export interface ListingOptions<Row, Cursor> extends PartStore<Row> {
  row: z.ZodType<Row>;
  cursor: z.ZodType<Cursor>;
  /** Whether a listing that another ranker indexed is used. Its source must then replace it whole, and never change it. */
  keepsOutdated?: boolean;
}

/**
 * A source's rows and their index, kept on disk for every session on the machine.
 * It is immutable parts plus a small head that is replaced whole, so there is no lock and no half-written state.
 * A damaged listing reads as none, and the source fills it again.
 */
export class Listing<Row extends Rankable, Cursor> {
  /** How far the source had got when it last wrote. Absent when there is no listing. */
  cursor?: Cursor;
  contents: Contents<Row>;
  /** False while the rows in memory are ahead of those on disk. */
  isSaved = true;
  /** Whether another release's ranker indexed it. */
  isOutdated = false;
  readonly empty: Contents<Row>;
  readonly headPath: string;
  readonly #options: ListingOptions<Row, Cursor>;
  readonly #headFile;
  #headStamp = "missing";

  constructor(options: ListingOptions<Row, Cursor>) {
    this.#options = options;
    this.contents = this.empty = new Contents(options);
    this.headPath = join(options.folder, "head.json");
    this.#headFile = storedJson(FORMAT, {
      ranker: options.keepsOutdated ? z.string() : z.literal(RANKER),
      cursor: options.cursor,
      parts: z.array(PartReference.extend({ dropped: z.array(z.int()) })),
      fresh: z.array(options.row),
    });
  }

  get = (key: string) => this.contents.get(key);
  rows = () => this.contents.rows();
  rowsCalled = (word: string) => this.contents.rowsCalled(word);
  shelves = () => this.contents.shelves();

  get size(): number {
    return this.contents.size;
  }

  /** Reads what another session has written. When nothing has, it costs a `stat`. */
  load(): void {
    const stamp = stampAt(this.headPath);
    if (stamp === this.#headStamp) return;
    const head = this.#headFile.read(this.headPath);
    this.#headStamp = stamp;
    const held = new Map(this.contents.layers.map(({ part }) => [part.reference.id, part]));
    this.clear();
    this.isSaved = true;
    if (!head) return;
    const reindex = !head.ranker.startsWith(`${SEGMENT_FORMAT}.`);
    try {
      const layers = head.parts.map(({ dropped, ...reference }) => ({
        part: held.get(reference.id) ?? new Part(this.#options, reference).load({ reindex }),
        dropped: new Set(dropped),
      }));
      this.contents = new Contents(this.#options, layers, head.fresh);
      this.cursor = head.cursor;
      this.isOutdated = head.ranker !== RANKER;
    } catch {
      // A damaged part leaves the listing empty. If another session has just deleted the part, there is a newer head.
      this.load();
    }
  }

  /** Forgets the rows in memory. The next `commit` replaces those on disk. */
  clear(): void {
    this.contents = this.empty;
    this.cursor = undefined;
    this.isOutdated = false;
  }

  /** A damaged file may show only when a part is rebuilt. The listing is then dropped, so that it is fetched again. */
  #dropIfDamaged(build: () => Contents<Row>): Contents<Row> {
    try {
      return build();
    } catch (error) {
      if (error instanceof DamagedPart) {
        this.clear();
        rmSync(this.headPath, { force: true });
      }
      throw error;
    }
  }

  /** A changed or removed row stays in its part. This gives contents without those that `isUnwanted` picks. */
  compact(contents: Contents<Row>, isUnwanted: (row: Row) => boolean): Contents<Row> {
    return this.#dropIfDamaged(() => contents.compacted(isUnwanted));
  }

  /** Deletes the files that the head does not name, if they were written by `time` or have an unwanted row. */
  purge(isUnwanted: (row: Row) => boolean, time: number): void {
    const head = this.#headFile.read(this.headPath);
    purgeParts(this.#options.folder, head?.parts ?? [], isUnwanted, time);
  }

  /** One step of a long change, which nobody sees until `commit`. Until then its parts are only on disk. */
  stage(contents: Contents<Row>, changes: ChangeStream<Row>): Contents<Row> {
    const staged = this.#dropIfDamaged(() => contents.with(changes));
    try {
      for (const { part } of staged.layers) part.save();
    } catch {
      // `commit` tries again, and reports it.
    }
    return staged;
  }

  /** Deletes what was staged on top of `base`. */
  abandon(staged: Contents<Row>, base: Contents<Row>): void {
    const kept = new Set(base.layers.map(({ part }) => part));
    for (const { part } of staged.layers)
      if (!part.unsaved && !kept.has(part)) removePart(this.#options.folder, part.reference);
  }

  /** Changes the rows in memory first, so that a full disk costs this session nothing but the error. */
  commit(contents: Contents<Row>, cursor: Cursor): void {
    const { folder } = this.#options;
    for (const { part } of contents.layers) part.load();
    this.contents = contents;
    this.cursor = cursor;
    this.isOutdated = false;
    this.isSaved = false;
    // Throws rather than overwrite the work of a later release.
    const replaced = this.#headFile.read(this.headPath);
    const parts = contents.layers.map(({ part, dropped }) => ({ ...part.save(), dropped: [...dropped] }));
    this.#headFile.write(this.headPath, { ranker: RANKER, cursor, parts, fresh: [...contents.loose.values()] });
    this.isSaved = true;
    sweepParts(folder, replaced?.parts ?? [], parts);
  }

  apply(changes: Changes<Row>, cursor: Cursor): void {
    this.commit(
      this.#dropIfDamaged(() => this.contents.with(changes)),
      cursor,
    );
  }
}
