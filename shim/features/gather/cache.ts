import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { storedJson } from "../../lib/files.ts";
import { removeTree } from "../../lib/folders.ts";
import { attempt, modifiedAt, pathsIn, tryEach } from "../../lib/leftovers.ts";
import { Result } from "./results.ts";

const entryFile = storedJson(1, { source: z.string(), expiresAt: z.number(), results: z.array(Result) });
/** A session that has gathered nothing for this long is over. */
const ABANDONED_MS = 86_400_000;

/** One session's answers, redacted, each for as long as its source's TTL. */
export class GatherCache {
  readonly #root: string;
  readonly #folder: string;

  constructor(home: string, session: string) {
    this.#root = join(home, "cache", "gather");
    this.#folder = join(this.#root, sha256(session).slice(0, 32));
  }

  #pathOf = (key: unknown): string => join(this.#folder, `${sha256(JSON.stringify(key)).slice(0, 32)}.json`);

  get(key: unknown): Result[] | undefined {
    const entry = entryFile.read(this.#pathOf(key));
    return entry && entry.expiresAt > Date.now() ? entry.results : undefined;
  }

  /** A cache that cannot be written costs only the next call's time. */
  set(key: unknown, source: string, results: Result[], ttl: number): void {
    attempt(() => entryFile.write(this.#pathOf(key), { source, results, expiresAt: Date.now() + ttl }));
    const abandoned = pathsIn(this.#root).filter(
      (folder) => Date.now() - (modifiedAt(folder) || Infinity) > ABANDONED_MS,
    );
    tryEach(abandoned, removeTree);
  }

  stats(): { source: string; fresh: number; expired: number }[] {
    const entries = pathsIn(this.#folder).flatMap((path) => (path.endsWith(".json") && entryFile.read(path)) || []);
    return [...Map.groupBy(entries, ({ source }) => source)].map(([source, own]) => {
      const fresh = own.filter(({ expiresAt }) => expiresAt > Date.now()).length;
      return { source, fresh, expired: own.length - fresh };
    });
  }

  clear(): void {
    removeTree(this.#folder);
  }
}
