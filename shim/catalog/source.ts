import type { Failure } from "../../shared/errors.ts";
import type { Shelf } from "../../shared/ranking/rank.ts";
import type { Kind } from "../../shared/records/kinds.ts";

/** How often a source looks for changes while the user is active. Nothing looks while the user is idle. */
const CHECK_INTERVAL_MS = 30_000;

/** Whether a check made then is due again. A clock that was set back does not put it off. */
export const isOld = (time = 0): boolean => Math.abs(Date.now() - time) > CHECK_INTERVAL_MS;

/** What every source knows of a record without opening it. */
export interface Summary {
  name: string;
  kind: Kind;
  description: string;
  manualOnly: boolean;
  version?: number;
}

export interface SourceStatus {
  /** The Worker's URL, or the folders. */
  origin: string;
  records: number;
  revision?: number;
  /** When the records were last known to be current. */
  checkedAt?: number;
  /** Why the source as a whole is stale or unusable. */
  failure?: Failure;
  /** Single files or folders that were passed over. */
  problems: string[];
}

/** A place that records come from. Only `open` throws: every other failure shows in `status`. */
export interface Source<Row extends Summary = Summary> {
  readonly id: string;
  /** What follows the `@` in `$name@namespace`. */
  readonly namespace: string;
  /** Whether the records are the user's own files, which shadow the team's. */
  readonly isLocal: boolean;

  /** Before each prompt. Waits only if there is nothing to go on yet; otherwise it checks in the background. */
  prepare(): Promise<void>;
  /** Before a named record is loaded or given up on. Looks for changes if that is quick. */
  revalidate(): Promise<void>;
  /** Looks for changes now, and waits for the answer. */
  refresh(): Promise<void>;

  get(name: string): Row | undefined;
  rows(): Iterable<Row>;
  shelves(): Shelf<Row>[];
  status(): SourceStatus;

  /** The path of the record's entry file, which is there once `open` has succeeded. */
  locate(row: Row): string;
  /** The entry file's bytes, with the record's other files in place beside it. */
  open(row: Row): Promise<Uint8Array>;
  /** The id that the record's folder has as a snapshot, if it can be worked out. */
  snapshotOf(row: Row): string | undefined;
}

export interface CatalogRecord extends Summary {
  source: Source;
  location: string;
  open(): Promise<Uint8Array>;
}
