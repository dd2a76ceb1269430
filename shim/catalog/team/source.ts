import { rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, sep } from "node:path";
import type * as z from "zod";
import { CatalogHead, etagOf, Policy, SnapshotId, TeamRecord } from "../../../shared/api/records.ts";
import { sha256 } from "../../../shared/digest.ts";
import { SluiceError } from "../../../shared/errors.ts";
import type { Shelf } from "../../../shared/ranking/rank.ts";
import { describeRevocation, type Revocation } from "../../../shared/records/revocation.ts";
import { storedJson } from "../../files.ts";
import type { Login } from "../../settings/login.ts";
import { finishesWithin, inBackground } from "../../waiting.ts";
import { Checker } from "../checker.ts";
import { Listing } from "../listing.ts";
import { SnapshotCache, type SnapshotName, snapshotRootOf } from "../snapshot-cache.ts";
import type { Source, SourceStatus, Views } from "../source.ts";
import { TeamClient } from "./client.ts";
import { unreachable } from "./transport.ts";
import { UsageLog } from "./usage-log.ts";
import { teamViews } from "./views.ts";

const DOWNLOAD_WAIT_MS = 15_000;

const Cursor = CatalogHead.extend(Policy.shape);
const NO_POLICY: Policy = { views: [], revocations: [], unrevoked: [], rollbacks: [] };
const versionFile = storedJson(1, { record: TeamRecord });

const shortHash = (text: string): string => sha256(text).slice(0, 16);

/** The team's catalog, served from the machine's cache and kept current in the background. */
export class TeamSource implements Source<TeamRecord> {
  readonly id = "team";
  readonly namespace = "team";
  readonly isLocal = false;
  readonly client: TeamClient;
  readonly views: Views;
  /** Absent if the user has opted out. */
  readonly usage?: UsageLog;
  readonly #signal: AbortSignal;
  readonly #listing: Listing<TeamRecord, z.infer<typeof Cursor>>;
  readonly #folder: string;
  readonly #checker: Checker;
  readonly #snapshots: SnapshotCache;
  #ruled?: { contents: unknown; rows: TeamRecord[] };

  constructor(login: Login, home: string, signal: AbortSignal, options: { view?: string; countsUse?: boolean } = {}) {
    const folder = join(home, "cache", `team-${shortHash(login.url)}`);
    this.client = new TeamClient(login, signal);
    this.#signal = signal;
    this.#listing = new Listing({ folder, row: TeamRecord, cursor: Cursor, keyOf: ({ name }) => name });
    this.#folder = folder;
    this.views = teamViews(() => this.#listing.cursor?.views ?? [], options.view);
    if (options.countsUse) this.usage = new UsageLog(join(folder, "usage-v1"), this.client);
    this.#checker = new Checker({
      logPath: join(folder, `check-${shortHash(login.token)}.json`),
      signal,
      load: () => {
        this.#listing.load();
        return this.#listing.cursor !== undefined;
      },
      sync: async () => {
        await this.#sync();
        inBackground(signal, async () => this.usage?.sendIfDue());
      },
      tooSlow: (waitedMs) => this.#tooSlow(waitedMs),
    });
    this.#snapshots = new SnapshotCache(snapshotRootOf(home), (id) => this.#download(id));
  }

  /** Whether this machine has synced this catalog before. */
  isCached = () => this.#checker.isCached();
  prepare = () => this.#checker.prepare();
  revalidate = () => this.#checker.revalidate();
  refresh = () => this.#checker.refresh();

  async #sync(): Promise<void> {
    const listing = this.#listing;
    const { cursor: from, contents: base } = listing;
    let [cursor, contents, isWhole] = [from, base, false];
    try {
      for await (const page of this.client.pagesSince(from)) {
        isWhole ||= page.isWhole;
        contents = listing.stage(page.isWhole ? listing.empty : contents, page.changes);
        cursor = { ...NO_POLICY, ...(!page.isWhole && cursor), ...page.head, ...page.policy };
      }
      if (!cursor || cursor === from) return;
      listing.load();
    } catch (error) {
      listing.abandon(contents, base);
      throw error;
    }
    // Another session synced while we waited, or the cache was wiped. What is held now may be newer than what we got.
    if ((listing.cursor && etagOf(listing.cursor)) !== (from && etagOf(from))) {
      listing.abandon(contents, base);
      return this.#sync();
    }
    // After a restore, a version's number may stand for other content.
    if (isWhole) rmSync(join(this.#folder, "versions"), { recursive: true, force: true });
    if (cursor.revocations !== from?.revocations) for (const one of cursor.revocations) this.#snapshots.discard(one);
    listing.commit(contents, cursor);
  }

  #tooSlow(waitedMs: number): SluiceError {
    return unreachable(this.client.login.url, `no answer in ${waitedMs / 1000} s`);
  }

  async #download(id: string): Promise<Uint8Array> {
    return this.client.download(id).catch((error: unknown) => {
      const isAboutWorker = error instanceof SluiceError && ["unauthorized", "unreachable"].includes(error.code);
      if (isAboutWorker && !this.#signal.aborted) this.#checker.log.failed(error);
      throw error;
    });
  }

  get isRefused(): boolean {
    return this.#checker.log.isRefused;
  }

  get revocations(): Revocation[] {
    return this.#listing.cursor?.revocations ?? [];
  }

  /** `snapshot` is an id, or as much of one as a cache folder's name has. */
  revocationOf(snapshot: string): Revocation | undefined {
    return this.revocations.find((one) => one.snapshot.startsWith(snapshot));
  }

  /** Of the highest revoked version of a name. */
  revocationNamed(name: string): Revocation | undefined {
    return this.revocations.findLast((one) => one.name === name);
  }

  /** Whether a rollback has left this version behind. */
  isRolledBack(name: string, version: number): boolean {
    const { rollbacks } = this.#listing.cursor ?? NO_POLICY;
    return rollbacks.some((one) => one.name === name && one.restores < version && version < one.version);
  }

  #assertNotRevoked(snapshot: string): void {
    const revocation = this.revocationOf(snapshot);
    if (revocation) throw new SluiceError("revoked", describeRevocation(revocation));
  }

  get(name: string): TeamRecord | undefined {
    return this.#listing.get(name);
  }

  rows(): Iterable<TeamRecord> {
    return this.#listing.rows();
  }

  rowsWithRules(): TeamRecord[] {
    const { contents } = this.#listing;
    if (this.#ruled?.contents !== contents)
      this.#ruled = { contents, rows: [...contents.rows()].filter((row) => row.rules) };
    return this.#ruled.rows;
  }

  /** A version never changes, so a pin that has been used once holds offline too. */
  async versionOf({ name }: TeamRecord, version: number): Promise<TeamRecord> {
    const path = join(this.#folder, "versions", `${name}@${version}.json`);
    const stored = versionFile.read(path);
    if (stored) return stored.record;
    const record = await this.client.recordAt(name, version);
    versionFile.write(path, { record });
    return record;
  }

  shelves(): Shelf<TeamRecord>[] {
    return this.#listing.shelves();
  }

  idOf(): undefined {}

  status(): SourceStatus {
    return {
      origin: this.client.login.url,
      records: this.#checker.log.isRefused ? 0 : this.#listing.size,
      revision: this.#listing.cursor?.revision,
      checkedAt: this.#checker.log.last.succeededAt,
      failure: this.#checker.log.last.failure,
      problems: [],
    };
  }

  snapshotOf({ snapshot }: TeamRecord): string {
    return snapshot;
  }

  locate(record: TeamRecord): string {
    return this.#snapshots.folderOf(record) + sep + record.entryFile;
  }

  async open(record: TeamRecord): Promise<Uint8Array> {
    await this.#ensure(record);
    return readFile(this.locate(record));
  }

  async #ensure(record: SnapshotName): Promise<void> {
    const { failure } = this.#checker.log.last;
    if (failure && this.#checker.log.isRefused) throw new SluiceError(failure.code, failure.message);
    this.#assertNotRevoked(record.snapshot);
    if (!(await finishesWithin(this.#snapshots.ensure(record), DOWNLOAD_WAIT_MS)))
      throw this.#tooSlow(DOWNLOAD_WAIT_MS);
  }

  async ensureMentioned(text: string): Promise<void> {
    const mentioned = this.#snapshots.mentionedIn(text);
    if (mentioned.length > 0) await this.revalidate();
    for (const { name, snapshot } of mentioned) {
      const live = this.#listing.get(name);
      const id = live?.snapshot.startsWith(snapshot) ? live.snapshot : SnapshotId.safeParse(snapshot).data;
      const advice = live ? `Read the current one at ${this.locate(live)}.` : "Go on without it.";
      const revocation = this.revocationOf(snapshot);
      if (revocation) throw new SluiceError("revoked", `${describeRevocation(revocation)} ${advice}`);
      if (!id) throw new SluiceError("not_found", `That version of "${name}" has left the catalog. ${advice}`);
      await this.#ensure({ name, snapshot: id });
    }
  }
}
