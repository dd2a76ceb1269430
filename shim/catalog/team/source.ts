import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { TEAM } from "../../../shared/activation/lookup.ts";
import { pinError } from "../../../shared/activation/requests.ts";
import { SnapshotId, type TeamRecord } from "../../../shared/api/records.ts";
import { SluiceError } from "../../../shared/errors.ts";
import type { Layout } from "../../../shared/records/layout.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import type { Checker } from "../checker.ts";
import type { SnapshotName } from "../snapshot-cache.ts";
import type { HostedSource, RareField, SourceStatus, Views } from "../source.ts";
import type { TeamCache } from "./cache.ts";
import type { TeamClient } from "./client.ts";
import { type TeamListing, wordFor } from "./listing.ts";
import type { SnapshotCache } from "./snapshots.ts";
import { tooSlow } from "./transport.ts";
import type { Withdrawals } from "./withdrawals.ts";

const DOWNLOAD_WAIT_MS = 15_000;

interface Parts {
  client: TeamClient;
  cache: TeamCache;
  checker: Checker;
  withdrawals: Withdrawals;
  snapshots: SnapshotCache;
  views: Views;
  /** Evicts what has long gone unused. */
  sweep(): void;
}

/** The team's records, served from the machine's cache and kept current in the background. */
export class TeamSource implements HostedSource<TeamRecord> {
  readonly id = TEAM;
  readonly namespace = TEAM;
  readonly isLocal = false;
  readonly views: Views;
  readonly #parts: Parts;
  readonly #listing: TeamListing;

  constructor(parts: Parts) {
    this.views = parts.views;
    this.#parts = parts;
    this.#listing = parts.cache.listing;
  }

  prepare = () => this.#parts.checker.prepare();
  revalidate = () => this.#parts.checker.checkBefore("lookup");

  async refresh(): Promise<void> {
    await this.#parts.checker.refresh();
    this.#parts.sweep();
  }

  get isRefused(): boolean {
    return this.#parts.checker.log.isRefused;
  }

  get = (name: string) => this.#listing.get(name);
  rowsCalled = (word: string) => this.#listing.rowsCalled(word);
  duplicates = (): TeamRecord[] => [];
  shelves = () => this.#listing.shelves();
  snapshotOf = ({ snapshot }: TeamRecord): string => snapshot;

  rows(having?: RareField): Iterable<TeamRecord> {
    return having ? this.#listing.rowsCalled(wordFor(having)) : this.#listing.rows();
  }

  status(): SourceStatus {
    const { client, checker } = this.#parts;
    return {
      origin: client.login.url,
      records: this.isRefused ? 0 : this.#listing.size,
      revision: this.#listing.cursor?.revision,
      checkedAt: checker.log.last.succeededAt,
      failure: checker.log.last.failure,
      problems: [],
    };
  }

  locate(record: TeamRecord): string {
    const { layout, entryFile } = record;
    return this.#parts.snapshots.folderOf(record) + sep + (layout ? join(layout.folder, entryFile) : entryFile);
  }

  async open(live: TeamRecord, pin?: number) {
    const row = pin ? await this.#pinned(live, pin) : live;
    // A listing that an earlier release stored has no layouts.
    const opened = { ...row, layout: await this.#ensure(row) };
    return { row: opened, bytes: readFileSync(this.locate(opened)) };
  }

  async #pinned(live: TeamRecord, version: number): Promise<TeamRecord> {
    const { withdrawals, cache, checker } = this.#parts;
    const revocation = withdrawals.revocations.find((one) => one.name === live.name && one.version === version);
    if (revocation) withdrawals.assertReadable(revocation);
    return cache.pins.get(live, version, this.#listing.cursor?.base, checker.isDown).catch((error) => {
      throw pinError(error);
    });
  }

  async #ensure(record: SnapshotName): Promise<Layout | undefined> {
    const { withdrawals, snapshots, client } = this.#parts;
    withdrawals.assertReadable(record);
    const ensuring = snapshots.ensure(record);
    if (!(await finishesWithin(ensuring, DOWNLOAD_WAIT_MS))) throw tooSlow(client.login.url, DOWNLOAD_WAIT_MS);
    return ensuring;
  }

  /** Puts in place a snapshot that a conversation holds, of whose id it may have only the start. */
  async restore({ name, snapshot }: SnapshotName): Promise<void> {
    const live = this.get(name);
    const advice = live ? `Read the current one at ${this.locate(live)}.` : "Go on without it.";
    const blocked = this.#parts.withdrawals.whyUnreadable({ name, snapshot });
    if (blocked) throw new SluiceError(blocked.code, `${blocked.message} ${advice}`);
    const known = live?.snapshot.startsWith(snapshot) ? live.snapshot : SnapshotId.safeParse(snapshot).data;
    const id = known ?? (live && (await this.#parts.client.findSnapshot(name, snapshot)));
    if (!id) throw new SluiceError("not_found", `That version of "${name}" has left the catalog. ${advice}`);
    await this.#ensure({ name, snapshot: id });
  }

  async ensureMentioned(text: string): Promise<void> {
    const mentioned = this.#parts.snapshots.mentionedIn(text);
    if (mentioned.length > 0) await this.#parts.checker.checkBefore("load");
    for (const one of mentioned) await this.restore(one);
  }
}
