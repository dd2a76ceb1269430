import type { Failure, SluiceError } from "../../shared/errors.ts";
import type { Shelf } from "../../shared/ranking/rank.ts";
import type { Kind } from "../../shared/records/kinds.ts";
import type { Traits } from "../../shared/records/traits.ts";

/** How often a source looks for changes while the user is active. Nothing looks while the user is idle. */
const CHECK_INTERVAL_MS = 30_000;

/** Whether a check made then is due again. A clock that was set back does not put it off. */
export const isOld = (time = 0, maxAgeMs = CHECK_INTERVAL_MS): boolean => Math.abs(Date.now() - time) >= maxAgeMs;

/** What a reference asks for. */
export interface Wanted {
  name: string;
  /** A source's namespace or id. */
  namespace?: string;
  /** What the record keeps when it is renamed. */
  id?: string;
  version?: number | "latest";
  kind?: Kind;
}

/** One of a Router's members: a name that may hold `*`, a record of some source, or a file. */
export type Member = string | Wanted | { path: string; name?: string; description?: string };

/** What every source knows of a record without opening it. */
export interface Summary extends Omit<Traits, "members"> {
  name: string;
  kind: Kind;
  description: string;
  manualOnly: boolean;
  version?: number;
  members?: Member[];
  /** Of a local record, by which a Router may name it too. */
  folderName?: string;
  /** The repository or source that it is mirrored from. */
  upstream?: string;
  /** The record that this is only another name for. */
  pointsTo?: Wanted;
}

export interface View {
  id: string;
  name: string;
}

/** Saved filters, which narrow what a source advertises. */
export interface Views {
  /** The id that the settings name. */
  configured?: string;
  list(): Promise<View[]>;
  /** What holds when nothing is chosen or configured, and what to call that. */
  fallback(): Promise<{ view: View | "all" | "none"; origin: string }>;
  filterOf(view: View): Promise<(row: Summary) => boolean>;
}

export interface SourceStatus {
  /** The Worker's URL, or the folders. */
  origin: string;
  records: number;
  revision?: number;
  /** When the records were last known to be current. */
  checkedAt?: number;
  /** Whether some records may be missing. */
  isPartial?: boolean;
  /** Why the source as a whole is stale or unusable. */
  failure?: Failure;
  /** Single files or folders that were passed over. */
  problems: string[];
}

/** A place that records come from. Only opening a record throws: every other failure shows in `status`. */
export interface Source<Row extends Summary = Summary> {
  readonly id: string;
  /** What follows the `@` in `$name@namespace`. */
  readonly namespace: string;
  /** Whether the records are the user's own files, which shadow the team's. */
  readonly isLocal: boolean;
  /** While it refuses the user's credentials, its records are offered nowhere, and naming one says why. */
  readonly isRefused?: boolean;
  /** Whether it offers, and lets rules load, only the skills that have `autoload.enabled`. */
  readonly requiresAutoload?: boolean;
  readonly views?: Views;
  /** Why a name that it has once may not be the only one. */
  readonly doubt?: SluiceError;

  /** Before each prompt. Waits only if there is nothing to go on yet; otherwise it checks in the background. */
  prepare(): Promise<void>;
  /** Before a named record is loaded or given up on. Looks for changes if that is quick. */
  revalidate(): Promise<void>;
  /** Looks for changes now, and waits for the answer. */
  refresh(): Promise<void>;

  get(name: string): Row | undefined;
  rows(): Iterable<Row>;
  /** Those that carry rules, where there are too many rows to look through on every prompt. */
  rowsWithRules?(): Row[];
  /** Rows that lost a name to another, or to a tie. They are reached by their id. */
  rivals?(): Row[];
  /** The row tied to its current snapshot, where that is known only by asking. */
  settle?(row: Row): Promise<Row>;
  /** A row as it was at an earlier version, where the source keeps those. */
  versionOf?(row: Row, version: number): Promise<Row>;
  shelves(): Shelf<Row>[];
  status(): SourceStatus;

  /** What the record keeps when it is renamed, if anything. */
  idOf(row: Row): string | undefined;
  /** The path of the record's entry file, which is there once `open` has succeeded. */
  locate(row: Row): string;
  /** The entry file's bytes, with the record's other files in place beside it. */
  open(row: Row): Promise<Uint8Array>;
  /** The id that the record's folder has as a snapshot, if it can be worked out. */
  snapshotOf(row: Row): string | undefined;
  /** Puts in place and verifies each snapshot whose folder a path or a command line mentions. */
  ensureMentioned?(text: string): Promise<void>;
}

export interface CatalogRecord extends Summary {
  source: Source;
  id?: string;
  location: string;
  /** Why it must not be loaded as it was asked for. */
  doubt?: SluiceError;
  /** The record with the location of its current snapshot. */
  settle(): Promise<CatalogRecord>;
  open(): Promise<Uint8Array>;
}
