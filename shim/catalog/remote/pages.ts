import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { entryFileOf } from "../../../shared/records/kinds.ts";
import { assertSafePaths, assertWithinLimits, manifestOf, snapshotId } from "../../../shared/records/snapshot.ts";
import { storedJson } from "../../lib/files.ts";
import { folderName, noteUse, readSnapshot, verifiedManifest, writeSnapshot } from "../snapshot-cache.ts";
import { hasCode, SourceError } from "./errors.ts";
import type { CachePolicy, Remote, RemoteRow } from "./remote.ts";

/** The latest snapshot that this machine holds of a page. */
const heldFile = storedJson(1, {
  folder: z.string(),
  snapshot: z.string(),
  version: z.string(),
  /** The state of the row that it was fetched for. */
  stamp: z.string(),
  checkedAt: z.number(),
});

const stampOf = ({ name, kind, edited }: RemoteRow): string => `${name} ${kind} ${edited}`;

/**
 * The snapshots of a remote's pages. A page is advertised before it is fetched, so its folder is named after the row and
 * not after the content. Content that changes under the same row gets a folder of its own, and no folder ever changes.
 */
export class Pages {
  readonly #remote: Remote;
  readonly #cache: string;
  readonly #root: string;
  readonly #fetches = new Map<string, Promise<string>>();

  constructor(remote: Remote, cache: string, snapshotRoot: string) {
    this.#remote = remote;
    this.#cache = cache;
    this.#root = snapshotRoot;
  }

  #pathOf = ({ id }: RemoteRow): string => join(this.#cache, "pages", `${id}.json`);

  #nameFolder(row: RemoteRow, snapshot = ""): string {
    return folderName(row.name, sha256(`${this.#cache} ${row.id} ${stampOf(row)} ${snapshot}`), false);
  }

  #heldFor(row: RemoteRow) {
    const held = heldFile.read(this.#pathOf(row));
    return held?.stamp === stampOf(row) ? held : undefined;
  }

  folderOf = (row: RemoteRow): string => join(this.#root, this.#heldFor(row)?.folder ?? this.#nameFolder(row));
  snapshotOf = (row: RemoteRow): string | undefined => this.#heldFor(row)?.snapshot;

  /** Gives the folder of a verified snapshot that was current at `since` or later. */
  ensure(row: RemoteRow, since: number, policy: CachePolicy): Promise<string> {
    const fetching =
      this.#fetches.get(row.id) ?? this.#ensure(row, since, policy).finally(() => this.#fetches.delete(row.id));
    this.#fetches.set(row.id, fetching);
    return fetching;
  }

  async #ensure(row: RemoteRow, since: number, policy: CachePolicy): Promise<string> {
    const held = heldFile.read(this.#pathOf(row));
    const heldFolder = join(this.#root, held?.folder ?? "");
    const manifest = held && verifiedManifest(heldFolder, held.snapshot);
    if (manifest) noteUse(heldFolder);
    const isSameRow = held?.stamp === stampOf(row);
    if (manifest && isSameRow && (policy.offline || held.checkedAt > since)) return heldFolder;

    const checkedAt = Date.now();
    const isReusable = manifest?.some(({ path }) => path === entryFileOf(row.kind));
    const fetched = await this.#remote
      .fetch(row, isReusable ? held?.version : undefined, policy)
      .catch((error: unknown) => {
        throw hasCode(error, "NOT_FOUND") ? new SourceError("NOT_FOUND", "not_found") : error;
      });
    const files = fetched.files ?? readSnapshot(heldFolder, manifest);
    assertWithinLimits(
      files.length,
      files.reduce((total, { bytes }) => total + bytes.length, 0),
    );
    assertSafePaths(files.map(({ path }) => path));

    const snapshot = snapshotId(manifestOf(files));
    const isHeld = isSameRow && snapshot === held.snapshot;
    const folder = isHeld ? held.folder : this.#nameFolder(row, isSameRow ? snapshot : "");
    if (!manifest || folder !== held?.folder) writeSnapshot(join(this.#root, folder), files);
    heldFile.write(this.#pathOf(row), { folder, snapshot, version: fetched.version, stamp: stampOf(row), checkedAt });
    return join(this.#root, folder);
  }
}
