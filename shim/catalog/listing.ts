import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { shelfOf } from "../../shared/ranking/decide.ts";
import type { Shelf } from "../../shared/ranking/rank.ts";
import { type Rankable, SEGMENT_FORMAT } from "../../shared/ranking/segment.ts";
import { SIGNATURE_VERSION } from "../../shared/ranking/signature.ts";
import { storedJson } from "../files.ts";
import { type Base, BaseReference, buildBase, readBase, sweepBases, writeBase } from "./listing-base.ts";

const FORMAT = 1;
const RANKER = `${SEGMENT_FORMAT}.${SIGNATURE_VERSION}`;
/** Every start indexes the overlay again, so past this size it is merged into a new base. */
const MAX_OVERLAY_ROWS = 128;

export interface ListingOptions<Row, Cursor> {
  folder: string;
  row: z.ZodType<Row>;
  cursor: z.ZodType<Cursor>;
  keyOf(row: Row): string;
}

/** By key: the new row, or null for a removal. */
export type Changes<Row> = Map<string, Row | null>;

/**
 * A source's rows and their index, kept on disk for every session on the machine.
 * It is an immutable base plus a small head that is replaced whole, so there is no lock and no half-written state.
 * A damaged listing reads as none, and the source fills it again.
 */
export class Listing<Row extends Rankable, Cursor> {
  /** How far the source had got when it last wrote. Absent when there is no listing. */
  cursor?: Cursor;
  readonly #options: ListingOptions<Row, Cursor>;
  readonly #headPath: string;
  readonly #headFile;
  #headStamp?: string;
  #base = buildBase<Row>([]);
  #baseRows = new Map<string, Row>();
  #overlay: Changes<Row> = new Map();
  #overlayShelf?: Shelf<Row>;

  constructor(options: ListingOptions<Row, Cursor>) {
    this.#options = options;
    this.#headPath = join(options.folder, "head.json");
    this.#headFile = storedJson(FORMAT, {
      ranker: z.literal(RANKER),
      cursor: options.cursor,
      base: BaseReference,
      overlay: z.array(z.tuple([z.string(), options.row.nullable()])),
    });
  }

  #stampHead(): string | undefined {
    const stats = statSync(this.#headPath, { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.mtimeMs} ${stats.size}`;
  }

  #hold(base: Base<Row>, overlay: Changes<Row>, cursor: Cursor | undefined): void {
    if (base.rows !== this.#base.rows)
      this.#baseRows = new Map(base.rows.map((row) => [this.#options.keyOf(row), row]));
    this.#base = base;
    this.#overlay = overlay;
    this.#overlayShelf = undefined;
    this.cursor = cursor;
  }

  /** Takes up what another session has written. When nothing has, it costs one `stat`. */
  load(): void {
    const stamp = this.#stampHead();
    if (stamp === this.#headStamp) return;
    const head = this.#headFile.read(this.#headPath);
    this.#headStamp = stamp;
    try {
      if (head) {
        const isHeld = head.base.id === this.#base.reference?.id;
        this.#hold(isHeld ? this.#base : readBase(this.#options.folder, head.base), new Map(head.overlay), head.cursor);
        return;
      }
    } catch {}
    this.clear();
  }

  get(key: string): Row | undefined {
    return this.#overlay.has(key) ? (this.#overlay.get(key) ?? undefined) : this.#baseRows.get(key);
  }

  get size(): number {
    let size = this.#baseRows.size;
    for (const [key, row] of this.#overlay) size += Number(row !== null) - Number(this.#baseRows.has(key));
    return size;
  }

  *rows(): Generator<Row> {
    for (const [key, row] of this.#baseRows) if (!this.#overlay.has(key)) yield row;
    for (const row of this.#overlay.values()) if (row) yield row;
  }

  shelves(): Shelf<Row>[] {
    const { rows, segment } = this.#base;
    const itemOf = (position: number) => {
      const row = rows[position];
      return row && !this.#overlay.has(this.#options.keyOf(row)) ? row : undefined;
    };
    this.#overlayShelf ??= shelfOf([...this.#overlay.values()].filter((row) => row !== null));
    return [{ segment, itemOf }, this.#overlayShelf];
  }

  #signedBaseRows(): Row[] {
    try {
      const signatures = this.#base.signatures();
      return this.#base.rows.map((row, at) => ({ ...row, signature: signatures[at] }));
    } catch (error) {
      this.clear();
      rmSync(this.#headPath, { force: true });
      throw error;
    }
  }

  /** Forgets the rows in memory. The next `apply` replaces those on disk. */
  clear(): void {
    this.#hold(buildBase<Row>([]), new Map(), undefined);
  }

  /** Changes the rows in memory first, so that a full disk costs this session nothing but the error. */
  apply(changes: Changes<Row>, cursor: Cursor): void {
    const { folder, keyOf } = this.#options;
    const overlay = new Map([...this.#overlay, ...changes]);
    if (this.#base.reference && overlay.size <= MAX_OVERLAY_ROWS) {
      this.#hold(this.#base, overlay, cursor);
    } else {
      const kept = this.#signedBaseRows().filter((row) => !overlay.has(keyOf(row)));
      this.#hold(buildBase(kept.concat([...overlay.values()].filter((row) => row !== null))), new Map(), cursor);
    }

    // Throws rather than overwrite the work of a later release.
    this.#headFile.read(this.#headPath);
    let { reference } = this.#base;
    if (!reference) {
      const written = writeBase(folder, this.#base);
      this.#base = written;
      reference = written.reference;
    }
    this.#headFile.write(this.#headPath, { ranker: RANKER, cursor, base: reference, overlay: [...this.#overlay] });
    sweepBases(folder, reference);
  }
}
