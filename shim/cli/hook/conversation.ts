import { readdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { DAY_MS } from "../../../shared/limits.ts";
import { storedJson, writeAtomic } from "../../files.ts";
import { ENTRY_FORMAT } from "../../host/entry-format.ts";
import { historyOf, type Marker } from "../../session/marker.ts";
import type { Turn } from "../../session/turn.ts";

const KEPT_MS = 30 * DAY_MS;

const stateFile = storedJson(1, {
  texts: z.array(z.string()),
  markers: z.array(z.unknown()),
  told: z.array(z.string()),
});

/** What another agent's session has been given. Its own transcript is not ours to read, so this stands in for it. */
export class Conversation {
  readonly #folder: string;
  readonly #state;
  #hasChanged = false;

  constructor(home: string, id: string) {
    this.#folder = join(home, "hook", "sessions", sha256(id).slice(0, 32));
    // Without an id nothing can be known to be in view.
    this.#state = (id ? stateFile.read(join(this.#folder, "state.json")) : undefined) ?? {
      texts: [],
      markers: [],
      told: [],
    };
  }

  /** These agents know no `skill://`, so paths are always whole. */
  get turn(): Turn {
    const texts = [...this.#state.texts];
    return {
      history: historyOf(this.#state.markers),
      pathMode: "absolute",
      visible: () => texts,
      sees: (text) => texts.some((seen) => seen.includes(text)),
    };
  }

  add(texts: string[], choices?: Partial<Marker>): void {
    this.#state.texts.push(...texts);
    if (choices) this.#state.markers.push({ format: ENTRY_FORMAT, loaded: [], advertised: [], ...choices });
    this.#hasChanged ||= texts.length > 0 || choices !== undefined;
  }

  /** Compaction keeps what was chosen and drops the text. Clearing drops both. */
  forget(what: "texts" | "all"): void {
    this.#state.texts = [];
    if (what === "all") this.#state.markers = [];
    this.#hasChanged = true;
  }

  /** Those of the messages that the user has not had yet. */
  news(messages: string[]): string[] {
    const fresh = [...new Set(messages)].filter((message) => !this.#state.told.includes(message));
    this.#state.told.push(...fresh);
    this.#hasChanged ||= fresh.length > 0;
    return fresh;
  }

  /** Keeps text that is too long for a reply, and gives its path. */
  spill(text: string): string {
    const path = join(this.#folder, `${sha256(text).slice(0, 12)}.md`);
    writeAtomic(path, text);
    return path;
  }

  /** For when one of them may hold a skill that was taken back. */
  dropSpills(): void {
    for (const name of readdirSync(this.#folder))
      if (name.endsWith(".md")) rmSync(join(this.#folder, name), { force: true });
  }

  save(): void {
    if (this.#hasChanged) stateFile.write(join(this.#folder, "state.json"), this.#state);
  }

  /** Deletes the sessions that have been idle for a month. */
  sweep(): void {
    const root = dirname(this.#folder);
    for (const name of statSync(root, { throwIfNoEntry: false }) ? readdirSync(root) : []) {
      const changedAt = statSync(join(root, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - changedAt > KEPT_MS) rmSync(join(root, name), { recursive: true, force: true });
    }
  }
}
