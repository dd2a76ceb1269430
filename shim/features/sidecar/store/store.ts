import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../../../shared/errors.ts";
import { DAY_MS } from "../../../../shared/limits.ts";
import { rename } from "../../../lib/files.ts";
import { FILES, type Meta, metaFile, SOURCE_ID, type StoredOutput } from "./source.ts";

export interface Retention {
  /** For this and `maxBytes`, 0 means no limit. */
  retentionDays: number;
  maxBytes: number;
  /** The user's `retentionDays` could not be read, and may be longer than any default. */
  isRetentionUnreadable?: boolean;
}

/** A folder that nobody has written to for this long belongs to a process that was killed. */
const ABANDONED_MS = 3_600_000;

export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? "");

/** Gives `fallback` if another process purged what `read` was reading. */
export function unlessPurged<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, "ENOENT")) return fallback;
    throw error;
  }
}

/** A folder of sources. Each appears and disappears by one rename, so processes share it without a lock. */
export class Store {
  readonly root: string;
  #known = new Map<string, StoredOutput>();
  /** Why some folders could not be read, as of the last listing. */
  problems: string[] = [];

  constructor(root: string) {
    this.root = root;
  }

  #names(): string[] {
    return unlessPurged(() => fs.readdirSync(this.root), []);
  }

  /** Throws if a later release wrote it. */
  get(id: string): StoredOutput | undefined {
    if (!SOURCE_ID.test(id)) return undefined;
    const folder = join(this.root, id);
    const meta = metaFile.read(join(folder, FILES.meta));
    return meta && { ...meta, folder };
  }

  list(): StoredOutput[] {
    const known = new Map<string, StoredOutput>();
    this.problems = [];
    for (const name of this.#names()) {
      try {
        const source = this.#known.get(name) ?? this.get(name);
        if (source) known.set(name, source);
      } catch (error) {
        this.problems.push(messageOf(error));
      }
    }
    this.#known = known;
    return [...known.values()];
  }

  /** When it was last captured. Capturing the same text again renews it. */
  storedAt({ folder }: Pick<StoredOutput, "folder">): number {
    return fs.statSync(join(folder, FILES.text), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  diskBytes({ folder }: Pick<StoredOutput, "folder">): number {
    const sizeOf = (name: string) => fs.statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
    return unlessPurged(() => fs.readdirSync(folder), []).reduce((total, name) => total + sizeOf(name), 0);
  }

  /**
   * Lends `fill` a hidden folder, which no other process purges, and then makes that the source whose `meta` it gives.
   * Adding a source that is there renews it.
   */
  async add<T extends { meta: Meta }>(fill: (draft: string) => Promise<T>): Promise<T & { source: StoredOutput }> {
    const draft = join(this.root, `.draft-${randomUUID()}`);
    fs.mkdirSync(draft, { recursive: true, mode: 0o700 });
    try {
      const filled = await fill(draft);
      const source = { ...filled.meta, folder: join(this.root, filled.meta.id) };
      metaFile.write(join(draft, FILES.meta), filled.meta);
      while (!this.#commit(draft, source.folder));
      return { ...filled, source };
    } finally {
      fs.rmSync(draft, { recursive: true, force: true });
    }
  }

  /** False if the source was there and was then purged under us, so that it must be tried again. */
  #commit(draft: string, folder: string): boolean {
    try {
      rename(draft, folder);
      return true;
    } catch (error) {
      // Windows says EPERM of a folder that is there.
      if (!hasCode(error, "ENOTEMPTY", "EEXIST") && !(hasCode(error, "EPERM") && fs.existsSync(folder))) throw error;
    }
    // The same bytes again: this renews the source, and mends it if it was damaged.
    return unlessPurged(() => {
      for (const name of [FILES.meta, FILES.text]) {
        const link = join(draft, `${name}.${randomUUID()}`);
        fs.linkSync(join(draft, name), link);
        rename(link, join(folder, name));
      }
      return true;
    }, false);
  }

  /** Whether this call removed it, and not another process. */
  remove({ folder }: Pick<StoredOutput, "folder">): boolean {
    const trash = join(this.root, `.trash-${randomUUID()}`);
    return unlessPurged(() => {
      rename(folder, trash);
      fs.rmSync(trash, { recursive: true, force: true, maxRetries: 3 });
      return true;
    }, false);
  }

  /** Removes what has expired, then the oldest sources until the rest fit, and what killed processes left behind. */
  enforce({ retentionDays, maxBytes }: Retention): void {
    const folders = this.#names().map((name) => ({ name, folder: join(this.root, name) }));
    for (const { name, folder } of folders.filter(({ name }) => /^\.(?:draft|trash)-/.test(name))) {
      const touched = this.storedAt({ folder }) || fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs || 0;
      if (name.startsWith(".trash") || Date.now() - touched > ABANDONED_MS)
        fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
    if (!retentionDays && !maxBytes) return;

    const newestFirst = folders
      .filter(({ name }) => SOURCE_ID.test(name))
      .map((source) => ({ ...source, storedAt: this.storedAt(source) }))
      .filter(({ storedAt }) => storedAt > 0)
      .sort((a, b) => b.storedAt - a.storedAt);
    let total = 0;
    for (const source of newestFirst) {
      const size = maxBytes ? this.diskBytes(source) : 0;
      // A source larger than the whole limit is removed without counting against the older ones.
      if (size <= maxBytes) total += size;
      const isExpired = retentionDays > 0 && Date.now() - source.storedAt > retentionDays * DAY_MS;
      if (isExpired || size > maxBytes || total > maxBytes) this.remove(source);
    }
  }

  /** Counts bytes that went back into a conversation. Appends from several processes do not mix. */
  recordReturned({ folder }: StoredOutput, bytes: number): void {
    try {
      fs.appendFileSync(join(folder, FILES.returned), `${bytes}\n`, { mode: 0o600 });
    } catch {
      // A statistic is not worth failing a reply for.
    }
  }

  returnedBytes({ folder }: StoredOutput): number {
    const counts = unlessPurged(() => fs.readFileSync(join(folder, FILES.returned), "utf8"), "").split("\n");
    return counts.reduce((total, count) => total + (Number(count) || 0), 0);
  }
}
