import type { Specifier } from "../../shared/activation/resolver.ts";
import type { Failure } from "../../shared/errors.ts";
import type { Shelf } from "../../shared/ranking/rank.ts";
import type { Kind } from "../../shared/records/kinds.ts";
import type { Layout } from "../../shared/records/layout.ts";
import type { Traits } from "../../shared/records/traits.ts";

/** How often a source looks for changes while the user is active. Nothing looks while the user is idle. */
const CHECK_INTERVAL_MS = 30_000;

/** Whether a check made then is due again. A clock that was set back does not put it off. */
export const isOld = (time = 0, maxAgeMs = CHECK_INTERVAL_MS): boolean => Math.abs(Date.now() - time) >= maxAgeMs;

/** One of a Router's members: a name that may hold `*`, a record of some source, or a file. */
export type Member = string | Specifier | { path: string; name?: string; description?: string };

/** What every source knows of a record without opening it. */
export interface Summary extends Omit<Traits, "members"> {
  name: string;
  kind: Kind;
  description: string;
  manualOnly: boolean;
  version?: number;
  /** The id of a team record's content. */
  snapshot?: string;
  /** Present if the user has this version as a tester. */
  trial?: { review: number; live?: number };
  /** What a hosted record keeps when it is renamed. */
  id?: string;
  members?: Member[];
  /** Of a local record, by which a Router may name it too. */
  folderName?: string;
  /** The repository or source that it is mirrored from. */
  upstream?: string;
  /** The plugins that have it, where its repository says. */
  plugins?: string[];
  /** Of a team skill that uses files outside its folder. */
  layout?: Layout;
  /** The record that this is only another name for. */
  pointsTo?: Specifier;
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
  /** Whether some records may be missing, so that a name may be less unique than it seems. */
  isPartial?: boolean;
  /** Why the source as a whole is stale or unusable. */
  failure?: Failure;
  /** Single files or folders that were passed over. */
  problems: string[];
}

/** Fields that few rows have, and that a prompt looks through. */
export type RareField = "rules";

/** A place that records come from. Only `open` throws: every other failure shows in `status`. */
export interface Source<Row extends Summary = Summary> {
  readonly id: string;
  /** What follows the `@` in `$name@namespace`. */
  readonly namespace: string;
  /** Whether the records are the user's own files, which shadow the team's. If not, it is a `HostedSource`. */
  readonly isLocal: boolean;

  /** Before each prompt. Waits only if there is nothing to go on yet; otherwise it checks in the background. */
  prepare(): Promise<void>;
  /** Before a named record is loaded or given up on. Looks for changes if that is quick. */
  revalidate(): Promise<void>;
  /** Looks for changes now, and waits for the answer. */
  refresh(): Promise<void>;
  status(): SourceStatus;

  get(name: string): Row | undefined;
  /** With `having`, it may leave out those that lack that field. */
  rows(having?: RareField): Iterable<Row>;
  /** Every row that has this word among its `wordsOf`, and perhaps others. It does not go through all rows each time. */
  rowsCalled(word: string): Row[];
  /** Rows that `get` does not give, since another has the same name. They are reached by their id. */
  duplicates(): Row[];
  /** They have only the rows that `get` gives. */
  shelves(): Shelf<Row>[];

  /** The path of the record's entry file, which is there once `open` has succeeded. */
  locate(row: Row): string;
  /** Puts the files in place, and reads the entry file. `pin` is another version of a row that has versions. */
  open(row: Row, pin?: number): Promise<{ row: Row; bytes: Uint8Array }>;
  /** The id that the record's folder has as a snapshot, if it can be worked out. */
  snapshotOf(row: Row): string | undefined;
}

/** A source on a server, whose records are cached here. */
export interface HostedSource<Row extends Summary = Summary> extends Source<Row> {
  /** While it refuses the user's credentials, its records are offered nowhere, and naming one says why. */
  readonly isRefused: boolean;
  readonly views: Views;
  /** Puts in place and verifies each snapshot whose folder a path or a command line mentions. */
  ensureMentioned(text: string): Promise<void>;
}

export const isHosted = (source: Source): source is HostedSource => !source.isLocal;
