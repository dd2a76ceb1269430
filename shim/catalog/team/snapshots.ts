import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import pMap from "p-map";
import type { TeamRecord } from "../../../shared/api/records.ts";
import { failureOf } from "../../../shared/errors.ts";
import { type Layout, layoutIn, placer } from "../../../shared/records/layout.ts";
import { manifestOf, type SnapshotFile, snapshotId } from "../../../shared/records/snapshot.ts";
import { tryOr } from "../../lib/files.ts";
import { lazily } from "../../lib/lazily.ts";
import { attempt } from "../../lib/leftovers.ts";
import {
  cachePathsIn,
  folderName,
  isInPlace,
  type Manifest,
  manifestFile,
  noteUse,
  type SnapshotName,
  verifiedManifest,
  writeSnapshot,
} from "../snapshot-cache.ts";
import { layOut, type Placement, siblingsOf } from "../snapshot-layout.ts";
import { removePart } from "../snapshot-sweep.ts";

const loadArchiver = lazily(() => import("../../../shared/records/archive.ts"));
const DOWNLOADS_AT_ONCE = 8;

type Fetched = Placement & { files: SnapshotFile[] };

const keyOf = (parts: Omit<Placement, "name">[]) => parts.map(({ snapshot, folder }) => `${snapshot} ${folder}`).join();

/** A snapshot's own bytes, if its cache folder still has them all. */
function storedFiles(folder: string, id: string): SnapshotFile[] | undefined {
  const { files = [], laidOut } = manifestFile.read(`${folder}.json`) ?? {};
  const originals = new Map(laidOut?.originals);
  return tryOr(() => {
    const kept = [...originals].map(([path, text]) => ({ path, executable: false, bytes: Buffer.from(text) }));
    const placeOf = placer(layoutIn(kept));
    const read = files.map(({ path, executable }) => ({
      path,
      executable,
      bytes: kept.find((one) => one.path === path)?.bytes ?? readFileSync(join(folder, placeOf(path)!)),
    }));
    return snapshotId(manifestOf(read)) === id ? read : undefined;
  }, undefined);
}

/** Writes a snapshot and its siblings, and takes away what earlier siblings left. */
function write(folder: string, own: Fetched, siblings: Fetched[]): void {
  const all = [own, ...siblings];
  const written = layOut(folder, all);
  const layout = layoutIn(own.files);
  const untouched = new Set(written[0]!.map(({ bytes }) => bytes));
  const originals = own.files.flatMap(({ path, bytes }): [string, string][] =>
    untouched.has(bytes) ? [] : [[path, Buffer.from(bytes).toString()]],
  );
  const parts = all.map(({ snapshot, folder }, at) => ({ snapshot, folder, files: manifestOf(written[at]!) }));
  const paths = new Set(written.flat().map(({ path }) => path));
  for (const { files } of manifestFile.read(`${folder}.json`)?.laidOut?.parts ?? [])
    removePart(folder, { files: files.filter(({ path }) => !paths.has(path)) });
  const how = originals.length === 0 ? { isPlain: true } : { laidOut: { root: folder, layout, parts, originals } };
  writeSnapshot(folder, written.flat(), { files: manifestOf(own.files), ...how });
}

/** The team's snapshots, unpacked into real folders. Files that a skill's own scripts add to one are left alone. */
export class SnapshotCache {
  readonly #root: string;
  readonly #download: (record: SnapshotName) => Promise<Uint8Array>;
  readonly #siblingOf: (name: string, user: string) => TeamRecord | undefined;
  readonly #builds = new Map<string, Promise<Layout | undefined>>();
  readonly #fetches = new Map<string, Promise<SnapshotFile[]>>();

  constructor(
    root: string,
    download: (record: SnapshotName) => Promise<Uint8Array>,
    siblingOf: (name: string, user: string) => TeamRecord | undefined,
  ) {
    this.#root = root;
    this.#download = download;
    this.#siblingOf = siblingOf;
  }

  folderOf({ name, snapshot }: SnapshotName): string {
    // Every prompt asks this for each match and each earlier offer, and `join` is slow.
    return `${this.#root}${sep}${folderName(name, snapshot, true)}`;
  }

  /** The cache folders that a path or a command line mentions. `snapshot` is the whole id if one was unpacked there. */
  mentionedIn(text: string): SnapshotName[] {
    return cachePathsIn(text, this.#root).flatMap(({ folder, name, id, isTeam }) => {
      if (!isTeam) return [];
      const files = manifestFile.read(join(this.#root, `${folder}.json`))?.files;
      const whole = files && snapshotId(files);
      return { name, snapshot: whole?.startsWith(id) ? whole : id };
    });
  }

  #siblings(user: string, layout: Layout | undefined): Placement[] {
    return siblingsOf(layout, (name) => this.#siblingOf(name, user));
  }

  #isStale(name: string, { laidOut }: Partial<Manifest> = {}): boolean {
    return keyOf(laidOut?.parts.slice(1) ?? []) !== keyOf(this.#siblings(name, laidOut?.layout));
  }

  hasStaleSiblings(record: SnapshotName): boolean {
    return this.#isStale(record.name, manifestFile.read(`${this.folderOf(record)}.json`));
  }

  /** Checks every file, and builds the folder again if one is missing or altered, or a sibling has changed. */
  async ensure(record: SnapshotName): Promise<Layout | undefined> {
    const folder = this.folderOf(record);
    const manifest = manifestFile.read(`${folder}.json`);
    const { files = [], isPlain, laidOut } = manifest ?? {};
    const isCurrent = isPlain || (laidOut?.root === folder && !this.#isStale(record.name, manifest));
    const written = laidOut?.parts.flatMap((part) => part.files) ?? files;
    if (isCurrent && snapshotId(files) === record.snapshot && written.every((file) => isInPlace(folder, file))) {
      noteUse(folder);
      return laidOut?.layout;
    }
    const build = this.#builds.get(folder) ?? this.#build(record, folder).finally(() => this.#builds.delete(folder));
    this.#builds.set(folder, build);
    return build;
  }

  async #fetch(record: SnapshotName): Promise<SnapshotFile[]> {
    const { snapshot: id } = record;
    const stored = storedFiles(this.folderOf(record), id);
    if (stored) return stored;
    const unpack = async () => {
      const archive = await this.#download(record);
      return (await loadArchiver()).unpackDownload(archive, id);
    };
    const fetching = this.#fetches.get(id) ?? unpack().finally(() => this.#fetches.delete(id));
    this.#fetches.set(id, fetching);
    return fetching;
  }

  /** A sibling is kept in its own folder too, so that it is downloaded once however many skills use it. */
  async #fetchSibling(sibling: Placement): Promise<SnapshotFile[]> {
    const files = await this.#fetch(sibling);
    const folder = this.folderOf(sibling);
    if (!manifestFile.read(`${folder}.json`))
      attempt(() => write(folder, { ...sibling, folder: layoutIn(files)?.folder ?? ".", files }, []));
    return files;
  }

  #wasWhole(record: SnapshotName): boolean {
    const folder = this.folderOf(record);
    const parts = manifestFile.read(`${folder}.json`)?.laidOut?.parts ?? [];
    return parts.length > 1 && verifiedManifest(folder, record.snapshot) !== undefined;
  }

  async #build(record: SnapshotName, folder: string): Promise<Layout | undefined> {
    const files = await this.#fetch(record);
    const layout = layoutIn(files);
    const fetched = new Map<string, SnapshotFile[]>();
    const take = async (sibling: Placement) => {
      try {
        fetched.set(sibling.snapshot, await this.#fetchSibling(sibling));
      } catch (error) {
        // The Worker may know of a revocation or a removal before this machine does.
        if (!["revoked", "not_found"].includes(failureOf(error).code)) throw error;
      }
    };
    try {
      await pMap(this.#siblings(record.name, layout), take, { concurrency: DOWNLOADS_AT_ONCE });
    } catch (error) {
      // In an outage, the siblings that are there will do. A revoked one has been deleted.
      if (failureOf(error).code === "unreachable" && this.#wasWhole(record)) return layout;
      throw error;
    }
    // The listing may have changed meanwhile, and nothing that has been revoked may be written.
    const siblings = this.#siblings(record.name, layout).flatMap((one) => {
      const its = fetched.get(one.snapshot);
      return its ? { ...one, files: its } : [];
    });
    write(folder, { ...record, folder: layout?.folder ?? ".", files }, siblings);
    return layout;
  }
}
