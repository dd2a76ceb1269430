import { rmSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { etagOf, type Policy, type TeamRecord } from "../../../shared/api/records.ts";
import { shortHash } from "../../../shared/digest.ts";
import { maySibling } from "../../../shared/records/layout.ts";
import { stampAt, storedJson } from "../../lib/files.ts";
import { attempt, modifiedAt } from "../../lib/leftovers.ts";
import type { ChangeStream } from "../listing.ts";
import { shortIdOf, snapshotRootOf } from "../snapshot-cache.ts";
import { removeTeamSnapshots, teamSnapshotsIn } from "../snapshot-sweep.ts";
import type { TeamClient } from "./client.ts";
import { teamFolderOf } from "./folders.ts";
import { knows, listingIn, listingsBeside, type TeamListing } from "./listing.ts";
import { machineHeader, machineIdOf } from "./machine.ts";
import { Pins } from "./pins.ts";
import { purgeCopies, purgeRefused, purgeUnknown } from "./purge.ts";

const NO_POLICY: Policy = { views: [], revocations: [], unrevoked: [], rollbacks: [], scopes: [] };

/** A digest of the revocations whose text is known to be gone. */
const purgedFile = storedJson(1, { revocations: z.string() });
/** The whole listing after which all that it lacks is known to be gone. */
const clearedFile = storedJson(1, { base: z.string().optional() });
/** Digests of the names that a refused token could once load. */
const namesFile = storedJson(1, { names: z.array(z.string()) });

/** Passes changes on, and keeps `removed` up to date with them. */
function* notingRemovals(changes: ChangeStream<TeamRecord>, removed: Set<string>): ChangeStream<TeamRecord> {
  for (const change of changes) {
    if (change[1]) removed.delete(change[0]);
    else removed.add(change[0]);
    yield change;
  }
}

/** What this machine holds of a Worker's catalog for one login. It holds nothing that is withdrawn, or hidden from it. */
export class TeamCache {
  readonly folder: string;
  readonly listing: TeamListing;
  readonly pins: Pins;
  readonly #home: string;
  #forgotten?: { stamp: string; names: Set<string> };
  readonly #client: TeamClient;
  readonly #agent: string;

  constructor(home: string, client: TeamClient, agent = "command") {
    this.#agent = agent;
    this.folder = teamFolderOf(home, client.login);
    this.listing = listingIn(this.folder);
    this.pins = new Pins(this.folder, client);
    this.#home = home;
    this.#client = client;
  }

  get policy(): Policy {
    return this.listing.cursor ?? NO_POLICY;
  }

  /**
   * Fetches the Worker's changes, or everything if another ranker indexed the listing or an earlier release stored it.
   * `assertWanted` throws if they must no longer be stored.
   */
  async sync(assertWanted: () => void): Promise<void> {
    const { listing } = this;
    const startedAt = Date.now();
    const { cursor: from, contents: held, isOutdated } = listing;
    let [cursor, contents] = [from, held];
    const removed = new Set(from?.removed);
    /** Whether another session has synced while we waited. What it wrote may be newer than what we got. */
    const isOvertaken = () => {
      assertWanted();
      listing.load();
      return listing.isOutdated !== isOutdated || (listing.cursor && etagOf(listing.cursor)) !== (from && etagOf(from));
    };
    const machine = machineHeader(machineIdOf(this.#home, this.#client.login.url), this.#agent, listing);
    try {
      for await (const page of this.#client.pagesSince(isOutdated || !from?.removed ? undefined : from, machine)) {
        if (isOvertaken()) break;
        if (page.isWhole) removed.clear();
        contents = listing.stage(page.isWhole ? listing.empty : contents, notingRemovals(page.changes, removed));
        const before = page.isWhole ? { base: etagOf(page.head) } : cursor;
        cursor = { ...NO_POLICY, ...before, ...page.head, ...page.policy };
      }
      if (!cursor || isOvertaken()) {
        listing.abandon(contents, held);
        return this.sync(assertWanted);
      }
    } catch (error) {
      listing.abandon(contents, held);
      throw error;
    }

    if (cursor !== from) cursor.removed = this.#withFiles(removed);
    const names = new Set(cursor.revocations.map(({ name }) => name));
    const ids = new Set(cursor.revocations.map(({ snapshot }) => shortIdOf(snapshot)));
    // By name too, since a record's other versions have much the same words.
    const isRevoked = ({ name, snapshot }: TeamRecord) => names.has(name) || ids.has(shortIdOf(snapshot));
    try {
      contents = listing.compact(contents, isRevoked);
      if (cursor !== from || contents !== held || !listing.isSaved) listing.commit(contents, cursor);
    } finally {
      attempt(() => this.#purge(ids, isRevoked, startedAt));
      attempt(() => this.#purgeHidden(startedAt));
    }
  }

  #withFiles(names: Set<string>): string[] {
    if (names.size === 0) return [];
    return [...names.intersection(new Set(teamSnapshotsIn(snapshotRootOf(this.#home)).map(({ name }) => name)))];
  }

  readonly siblingOf = (name: string, user: string): TeamRecord | undefined => {
    const row = this.listing.get(name);
    return row && maySibling(this.listing.get(user), row) ? row : undefined;
  };

  knows(name: string): boolean {
    return knows(this.listing, name);
  }

  /** A record is hidden only by a listing that is sent whole without it. Its files stay while another login may see it. */
  #purgeHidden(before: number): void {
    const { listing, folder } = this;
    const [path, base] = [join(folder, "cleared.json"), listing.cursor?.base];
    if (!listing.cursor || clearedFile.read(path)?.base === base) return;
    listing.purge(({ name }) => !listing.get(name), before);
    const failures = purgeUnknown(this.#home, [listing, ...listingsBeside(this.#home, folder)], before);
    if (failures.length === 0 && listing.isSaved) clearedFile.write(path, { base });
  }

  /** A revocation holds whether or not this succeeds, and the next check tries again. */
  #purge(ids: Set<string>, isRevoked: (row: TeamRecord) => boolean, before: number): void {
    const { listing } = this;
    const isUnwanted = (id: string) => ids.has(id);
    this.pins.purge(
      listing.cursor?.base,
      ({ name, snapshot }) => isUnwanted(shortIdOf(snapshot)) || !listing.get(name),
    );
    const path = join(this.folder, "purged.json");
    if (ids.size === 0) return void rmSync(path, { force: true });
    listing.purge(isRevoked, before);

    const revocations = shortHash([...ids].join());
    // Going through the hook's sessions is too slow for every check.
    if (purgedFile.read(path)?.revocations === revocations) removeTeamSnapshots(snapshotRootOf(this.#home), isUnwanted);
    else if (purgeCopies(this.#home, isUnwanted, before).length === 0) purgedFile.write(path, { revocations });
  }

  /** Deletes the team's text because the token is refused, unless a session has synced since `refusedAt`. */
  forget(refusedAt: number): void {
    if (modifiedAt(this.listing.headPath) > refusedAt) return;
    const names = [...this.listing.rows()].flatMap(({ name, aliases = [] }) => [name, ...aliases]).map(shortHash);
    if (names.length > 0) attempt(() => namesFile.write(join(this.folder, "names.json"), { names }));
    purgeRefused(this.#home, this.folder);
    this.listing.load();
  }

  /** Whether the listing had this name when it was forgotten. */
  onceHad(name: string): boolean {
    const path = join(this.folder, "names.json");
    const stamp = stampAt(path);
    if (this.#forgotten?.stamp !== stamp) this.#forgotten = { stamp, names: new Set(namesFile.read(path)?.names) };
    return this.#forgotten.names.has(shortHash(name));
  }
}
