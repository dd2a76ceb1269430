import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { sha256 } from "../../../shared/digest.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import {
  digestOf,
  type HookState,
  outlineOf,
  readState,
  sessionsFolderOf,
  withoutReasons,
  writeState,
} from "../../catalog/hook-log.ts";
import type { Turn } from "../../conversation/conversation.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import { historyOf, type Marker } from "../../conversation/marker.ts";
import { writeAtomic } from "../../lib/files.ts";
import { removeTree } from "../../lib/folders.ts";
import { modifiedAt, pathsIn, tryEach } from "../../lib/leftovers.ts";

const KEPT_MS = 30 * DAY_MS;

/** What another agent's session has been given. Its own transcript is not ours to read, so this stands in for it. */
export class Conversation {
  readonly #folder: string;
  readonly #state: HookState;
  #hasChanged = false;

  constructor(home: string, id: string) {
    this.#folder = join(sessionsFolderOf(home), digestOf(id));
    // Without an id nothing can be known to be in view.
    this.#state = (id ? readState(this.#folder) : undefined) ?? {
      texts: [],
      markers: [],
      told: [],
    };
  }

  /** These agents know no `skill://`, so paths are always whole. It sees whole texts and their tags, and no other part. */
  get turn(): Turn {
    const texts = [...this.#state.texts];
    return {
      history: historyOf(this.#state.markers),
      pathMode: "absolute",
      visible: () => texts,
      sees(text) {
        const digest = digestOf(text);
        return texts.some((seen) => seen.startsWith(digest) || seen.includes(text));
      },
    };
  }

  add(texts: string[], choices?: Partial<Marker>): void {
    this.#state.texts.push(...texts.map(outlineOf));
    if (choices)
      this.#state.markers.push(withoutReasons({ format: ENTRY_FORMAT, loaded: [], advertised: [], ...choices }));
    this.#hasChanged ||= texts.length > 0 || choices !== undefined;
  }

  /** Compaction keeps what was chosen and drops the text. Clearing drops both. */
  forget(what: "texts" | "all"): void {
    this.#state.texts = [];
    if (what === "all") this.#state.markers = [];
    this.#hasChanged = true;
  }

  hasTold(message: string): boolean {
    return this.#state.told.includes(digestOf(message));
  }

  /** Those of the messages that the user has not had yet. */
  news(messages: string[]): string[] {
    const fresh = [...new Set(messages)].filter((message) => !this.hasTold(message));
    this.#state.told.push(...fresh.map(digestOf));
    this.#hasChanged ||= fresh.length > 0;
    return fresh;
  }

  /** Whether a source's failure is news. One that has recovered and fails again is. */
  isNewFailure(source: string, failure: string | undefined): boolean {
    const prefix = `${digestOf(source)} `;
    const last = this.#state.told.find((entry) => entry.startsWith(prefix));
    const now = failure && prefix + failure;
    if (now === last) return false;
    this.#state.told = [...this.#state.told.filter((entry) => entry !== last), ...(now ? [now] : [])];
    this.#hasChanged = true;
    return now !== undefined;
  }

  /** Keeps text that is too long for a reply, and gives its path. */
  spill(text: string): string {
    const path = join(this.#folder, `${sha256(text).slice(0, 12)}.md`);
    writeAtomic(path, text);
    return path;
  }

  /** For when one of them may hold a skill that was taken back. */
  dropSpills(): void {
    tryEach(pathsIn(this.#folder), (path) => path.endsWith(".md") && rmSync(path));
  }

  save(): void {
    if (this.#hasChanged) writeState(this.#folder, this.#state);
  }

  /** Deletes the sessions that have been idle for a month. */
  sweep(): void {
    tryEach(
      pathsIn(dirname(this.#folder)),
      (folder) => Date.now() - modifiedAt(folder) > KEPT_MS && removeTree(folder),
    );
  }
}
