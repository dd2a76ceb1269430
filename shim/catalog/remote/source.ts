import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { wordsOf } from "../../../shared/activation/lookup.ts";
import { sha256 } from "../../../shared/digest.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { onlyWith, type Shelf } from "../../../shared/ranking/rank.ts";
import { entryFileOf } from "../../../shared/records/kinds.ts";
import { storedJson } from "../../lib/files.ts";
import { inBackground } from "../../lib/waiting.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import type { RemoteSettings } from "../../settings/sources.ts";
import { Checker } from "../checker.ts";
import { CommandRemote } from "../command/remote.ts";
import { type Changes, Listing } from "../listing.ts";
import { groupByWord } from "../listing-words.ts";
import { NotionRemote } from "../notion/remote.ts";
import { cachePathsIn, snapshotRootOf, verifiedManifest } from "../snapshot-cache.ts";
import { claimSweep, sweepSnapshots } from "../snapshot-sweep.ts";
import type { HostedSource, SourceStatus, Views } from "../source.ts";
import { SourceError } from "./errors.ts";
import { Pages } from "./pages.ts";
import { type CachePolicy, type Remote, RemoteRow } from "./remote.ts";
import { remoteViews } from "./views.ts";

const Cursor = z.object({ account: z.string(), isPartial: z.boolean(), problems: z.array(z.string()) });
const forcedFile = storedJson(1, { at: z.number() });

/** A row, with the folder of the snapshot that was chosen for it. */
type Row = RemoteRow & { folder?: string };

const policyOf = ({ maxAge, offline }: RemoteSettings["discovery"]): CachePolicy => ({ maxAgeMs: maxAge, offline });
/** The listing keeps rows without their undefined keys, and with a blank signature. */
const comparable = (row: object | undefined) => JSON.parse(JSON.stringify({ ...row, signature: undefined }));

/** Records that live in Notion, served from the machine's cache. Listing them loads no body. */
export class RemoteSource implements HostedSource<Row> {
  readonly id: string;
  readonly namespace: string;
  readonly isLocal = false;
  readonly remote: Remote;
  readonly views: Views;
  readonly #settings: RemoteSettings;
  readonly #listing: Listing<RemoteRow, z.infer<typeof Cursor>>;
  readonly #checker: Checker;
  readonly #pages: Pages;
  readonly #root: string;
  readonly #forcedPath: string;
  #index?: { cursor: unknown; byWord: Map<string, RemoteRow[]>; duplicates: RemoteRow[] };
  #isForced = false;

  constructor(settings: RemoteSettings, invocation: Invocation, signal: AbortSignal) {
    const remote = new (settings.command?.length ? CommandRemote : NotionRemote)(settings, invocation, signal);
    const home = homeOf(invocation);
    const key = sha256(JSON.stringify(remote.cacheKey)).slice(0, 16);
    const cache = join(settings.cacheDir ?? join(home, "cache"), `notion-${key}`);
    const policy = policyOf(settings.discovery);
    this.id = settings.id;
    this.namespace = settings.namespace ?? settings.id;
    this.remote = remote;
    this.#settings = settings;
    this.#root = snapshotRootOf(home);
    this.#forcedPath = join(cache, "refreshed.json");
    this.#listing = new Listing({ folder: cache, row: RemoteRow, cursor: Cursor, keyOf: ({ id }) => id });
    this.#pages = new Pages(remote, cache, this.#root);
    this.views = {
      configured: settings.default_view_id,
      ...remoteViews(remote, cache, policy, signal, this.#forcedAt),
    };
    this.#checker = new Checker({
      logPath: join(cache, policy.offline ? "check-offline.json" : "check.json"),
      signal,
      maxAgeMs: policy.maxAgeMs,
      load: () => {
        this.#listing.load();
        return this.#listing.cursor !== undefined;
      },
      sync: async () => {
        await this.#sync(this.#isForced ? { ...policy, maxAgeMs: 0 } : policy);
        inBackground(signal, async () => claimSweep(home) && sweepSnapshots(this.#root));
      },
      tooSlow: () => new SourceError("TIMEOUT"),
    });
  }

  #forcedAt = (): number => forcedFile.read(this.#forcedPath)?.at ?? 0;

  prepare = () => this.#checker.prepare();
  revalidate = () => this.#checker.checkBefore("lookup");

  /** Also makes each snapshot and View due for a check when it is next used. */
  async refresh(): Promise<void> {
    this.#isForced = true;
    await this.#checker.refresh();
    this.#isForced = false;
    sweepSnapshots(this.#root);
    if (!this.#checker.log.last.failure) forcedFile.write(this.#forcedPath, { at: Date.now() });
  }

  async #sync(policy: CachePolicy): Promise<void> {
    if (policy.offline && this.#listing.cursor) return;
    const { rows, ...cursor } = await this.remote.list(this.#listing.rows(), policy);
    this.#listing.load();
    if (this.#listing.cursor?.account !== cursor.account) this.#listing.clear();

    const changes: Changes<RemoteRow> = new Map();
    if (!cursor.isPartial) for (const { id } of this.#listing.rows()) changes.set(id, null);
    for (const row of rows) {
      if (isDeepStrictEqual(comparable(row), comparable(this.#listing.get(row.id)))) changes.delete(row.id);
      else changes.set(row.id, row);
    }
    if (changes.size > 0 || !isDeepStrictEqual(cursor, this.#listing.cursor)) this.#listing.apply(changes, cursor);
  }

  #indexed() {
    const { cursor } = this.#listing;
    if (!this.#index || this.#index.cursor !== cursor) {
      const rows = [...this.#listing.rows()];
      const duplicates = [...Map.groupBy(rows, ({ name }) => name).values()].filter(({ length }) => length > 1).flat();
      this.#index = { cursor, byWord: groupByWord(rows, wordsOf), duplicates };
    }
    return this.#index;
  }

  get isRefused(): boolean {
    return this.#checker.log.isRefused;
  }

  get(name: string): Row | undefined {
    const [row, namesake] = this.rowsCalled(name).filter((one) => one.name === name);
    return namesake ? undefined : row;
  }

  rows = (): Iterable<Row> => this.#listing.rows();
  rowsCalled = (word: string): Row[] => this.#indexed().byWord.get(word) ?? [];
  duplicates = (): Row[] => this.#indexed().duplicates;
  shelves = (): Shelf<Row>[] => onlyWith(this.#listing.shelves(), ({ name }) => this.get(name) !== undefined);
  snapshotOf = (row: Row): string | undefined => this.#pages.snapshotOf(row);
  locate = (row: Row): string => join(row.folder ?? this.#pages.folderOf(row), entryFileOf(row.kind));

  status(): SourceStatus {
    const { failure, succeededAt } = this.#checker.log.last;
    return {
      origin: this.remote.origin,
      records: this.isRefused ? 0 : this.#listing.size,
      checkedAt: succeededAt,
      isPartial: this.#listing.cursor?.isPartial,
      failure: failure && { ...failure, message: `The source ${this.id} is unavailable. ${failure.message}` },
      problems: this.#listing.cursor?.problems ?? [],
    };
  }

  /** Puts the page's current snapshot in place. Only asking tells which one that is. */
  async fetch(row: Row): Promise<Row & { folder: string }> {
    const { failure } = this.status();
    if (failure && this.isRefused) throw new SluiceError(failure.code, failure.message);
    const policy = policyOf(this.#settings.activation);
    const since = Math.max(Date.now() - policy.maxAgeMs, this.#forcedAt());
    return { ...row, folder: await this.#pages.ensure(row, since, { ...policy, maxAgeMs: Date.now() - since }) };
  }

  async open(row: Row) {
    const fetched = await this.fetch(row);
    return { row: fetched, bytes: await readFile(this.locate(fetched)) };
  }

  async ensureMentioned(text: string): Promise<void> {
    for (const { folder, name, isTeam } of cachePathsIn(text, this.#root)) {
      const rows = isTeam ? [] : this.rowsCalled(name).filter((row) => row.name === name);
      if (rows.length === 0 || (!this.isRefused && verifiedManifest(join(this.#root, folder)))) continue;
      const row = rows.find((one) => basename(this.#pages.folderOf(one)) === folder);
      // It may be another source's page of the same name, so only this source's own are answered for.
      if (row) await this.fetch(row);
    }
  }
}
