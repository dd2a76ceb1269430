import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { wordsOf } from "../../../shared/activation/lookup.ts";
import { sha256 } from "../../../shared/digest.ts";
import { failureOf, messageOf, SluiceError } from "../../../shared/errors.ts";
import { onlyWith, type Shelf } from "../../../shared/ranking/rank.ts";
import { foldName } from "../../../shared/records/names.ts";
import { manifestOf, snapshotId } from "../../../shared/records/snapshot.ts";
import { shared } from "../../../shared/shared-run.ts";
import { tryOr } from "../../lib/files.ts";
import { inBackground } from "../../lib/waiting.ts";
import type { Guard } from "../../settings/project.ts";
import { type Changes, Listing } from "../listing.ts";
import { groupByWord } from "../listing-words.ts";
import { isOld, type Source, type SourceStatus } from "../source.ts";
import { assignNames } from "./claims.ts";
import type { PathProblem } from "./discover.ts";
import { type Finder, screenOf } from "./finders.ts";
import { readFolder } from "./read-folder.ts";
import { type LocalEntry, LocalRow, readRow, rowStampOf, sideFileOf } from "./row.ts";
import { folderAt, NOT_PLAIN, type Screen } from "./walk.ts";

/** Raise this when the same file would give another row, so that cached rows are read again. */
const PARSER_VERSION = 4;

export interface LocalSourceOptions {
  id: string;
  namespace: string;
  finder: Finder;
  /** For the files that a project brings. */
  guard?: Guard;
  /** The folders that a mirror of it takes. */
  mirrored?: string[];
  /** Whether it offers, and lets rules load, only the skills that have `autoload.enabled`. */
  requiresAutoload?: boolean;
  home: string;
  signal: AbortSignal;
}

/** Records in the user's own folders. Only a file that has changed is parsed again; a body is always read afresh. */
export class LocalSource implements Source<LocalRow> {
  readonly id: string;
  readonly namespace: string;
  readonly isLocal = true;
  readonly requiresAutoload?: boolean;
  readonly mirrored: string[];
  /** Passes over the links that wait for consent. */
  readonly screen: Screen;
  readonly #finder: Finder;
  readonly #guard: Guard;
  readonly #signal: AbortSignal;
  readonly #listing: Listing<LocalRow, typeof PARSER_VERSION>;
  #byName = new Map<string, LocalRow>();
  #byWord?: Map<string, LocalRow[]>;
  #duplicates: LocalRow[] = [];
  #entries: LocalEntry[] = [];
  #listsAll = false;
  #lastScan: Pick<SourceStatus, "checkedAt" | "failure" | "problems"> = { problems: [] };

  constructor(options: LocalSourceOptions) {
    const { id, namespace, finder, guard = () => undefined, mirrored = [], requiresAutoload, home, signal } = options;
    this.id = id;
    this.namespace = namespace;
    this.requiresAutoload = requiresAutoload;
    this.mirrored = mirrored;
    this.screen = screenOf(guard);
    this.#finder = finder;
    this.#guard = guard;
    this.#signal = signal;
    const folder = join(home, "cache", `local-${sha256(finder.origin).slice(0, 16)}`);
    this.#listing = new Listing({
      folder,
      row: z.lazy(() => LocalRow),
      cursor: z.literal(PARSER_VERSION),
      keyOf: ({ path }) => path,
    });
  }

  async prepare(): Promise<void> {
    const { checkedAt } = this.#lastScan;
    if (checkedAt === undefined) await this.revalidate();
    else if (isOld(checkedAt)) inBackground(this.#signal, this.revalidate);
    if (this.#finder.hasChanged?.()) await this.revalidate();
  }

  /** Lists every folder, since on some file systems a folder's time does not follow its contents. */
  refresh(): Promise<void> {
    this.#listsAll = true;
    return this.revalidate();
  }

  readonly revalidate = shared(async () => {
    let failure: SourceStatus["failure"];
    const useCache = (step: () => void) => {
      try {
        step();
      } catch (error) {
        failure ??= failureOf(error);
      }
    };
    useCache(() => this.#listing.load());

    const known = new Map(this.#listing.contents.all().map((row) => [row.path, row]));
    const leaves = (path: string) => (this.#listsAll ? undefined : known.get(path)?.leafStamp);
    const { groups, problems } = this.#finder.find(this.#guard, leaves);
    this.#listsAll = false;
    const changes: Changes<LocalRow> = new Map();
    const byName = new Map<string, LocalRow>();
    const duplicates: LocalRow[] = [];
    for (const entries of groups) {
      const unreadable: PathProblem[] = [];
      const rows = await this.#readRows(entries, known, changes, unreadable);
      const { winners, losers } = assignNames(rows, unreadable);
      const tied = new Set(duplicates.map(({ name }) => name));
      for (const row of winners) if (!byName.has(row.name) && !tied.has(row.name)) byName.set(row.name, row);
      duplicates.push(...rows.filter((row) => byName.get(row.name)?.digest !== row.digest));
      problems.push(...unreadable, ...losers);
    }
    // The host's skills differ by project and share one listing, so only a file that is gone leaves it.
    for (const { path, name } of known.values()) {
      if (byName.get(name)?.path !== path && !existsSync(path)) changes.set(path, null);
    }
    if (changes.size > 0) useCache(() => this.#listing.apply(changes, PARSER_VERSION));

    this.#byName = byName;
    this.#byWord = undefined;
    this.#duplicates = duplicates;
    this.#entries = groups.flat();
    this.#lastScan = {
      checkedAt: Date.now(),
      failure,
      problems: problems.map(({ path, message }) => `${path}: ${message}`),
    };
  });

  async #readRows(
    entries: LocalEntry[],
    known: Map<string, LocalRow>,
    changes: Changes<LocalRow>,
    problems: PathProblem[],
  ): Promise<LocalRow[]> {
    const rows: LocalRow[] = [];
    for (const entry of entries) {
      if (this.#signal.aborted) break;
      try {
        const stats = statSync(entry.path);
        this.assertReadable(entry.path, stats);
        const { maxBytes = Infinity } = this.#finder;
        if (stats.size > maxBytes)
          throw new Error(`It is over \`scan.maxSkillBytes\`, ${maxBytes}. Shorten it, or raise that setting.`);
        let row = known.get(entry.path);
        const beside = sideFileOf(entry, this.#guard);
        if (row?.stamp !== rowStampOf(stats, beside) || row.leafStamp !== entry.leafStamp) {
          row = await readRow(entry, stats, beside);
          changes.set(entry.path, row);
          await setImmediate();
        }
        rows.push(row);
      } catch (error) {
        problems.push({ path: entry.path, message: messageOf(error) });
      }
    }
    return rows;
  }

  get(name: string): LocalRow | undefined {
    return this.#byName.get(name);
  }

  rows(): Iterable<LocalRow> {
    return this.#byName.values();
  }

  rowsCalled(word: string): LocalRow[] {
    this.#byWord ??= groupByWord(this.rows(), wordsOf);
    return this.#byWord.get(word) ?? [];
  }

  duplicates(): LocalRow[] {
    return this.#duplicates;
  }

  shelves(): Shelf<LocalRow>[] {
    return onlyWith(this.#listing.shelves(), ({ name, path }) => this.#byName.get(name)?.path === path);
  }

  status(): SourceStatus {
    return { origin: this.#finder.origin, records: this.#byName.size, ...this.#lastScan };
  }

  locate({ path }: LocalRow): string {
    return path;
  }

  /** Asked at each read, since a `git pull` can put a link where a scan found a file. */
  assertReadable(path: string, stats = statSync(path, { throwIfNoEntry: false })): void {
    const refusal = this.#guard(path) ?? (stats && !stats.isFile() && !stats.isDirectory() && NOT_PLAIN);
    if (refusal) throw new SluiceError("forbidden", refusal);
  }

  /** Throws if a folder of this name was found, and must not be read. */
  assertNotWithheld(name: string): void {
    for (const { folderName, path } of this.#entries) if (foldName(folderName) === name) this.assertReadable(path);
  }

  async open(row: LocalRow) {
    this.assertReadable(row.path);
    return { row, bytes: readFileSync(row.path) };
  }

  filesBeside(entryFile: string) {
    return readFolder(folderAt(dirname(entryFile)), this.screen).files;
  }

  snapshotOf({ path }: LocalRow): string | undefined {
    if (this.#guard(dirname(path))) return undefined;
    return tryOr(() => snapshotId(manifestOf(this.filesBeside(path))), undefined);
  }
}
