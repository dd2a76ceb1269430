import { MiB } from "../../../shared/limits.ts";
import type { Database } from "../database.ts";

/** An answer may name every record, so only a few are kept. */
const MOST_KEPT = 6;
/** A row may hold 2 MB. */
const MOST_STORED_CHARS = 1 * MiB;

/** What took long to find, in a place that outlasts an idle spell. It holds only records' ids, so an erasure leaves nothing here. */
export interface Stored {
  ids: number[][] | undefined;
  save(ids: number[][]): void;
}

type Findings = { state: string; entries: [key: string, ids: number[][]][] };

/** Long work, kept by key. It runs one piece at a time, so that two never need their memory at once. */
export class KeptWork {
  readonly #db: Database;
  readonly #answers = new Map<string, Promise<unknown>>();
  #state = "";
  #last: Promise<unknown> = Promise.resolve();

  constructor(db: Database) {
    this.#db = db;
  }

  #entriesFor(state: string): Findings["entries"] {
    const findings: Findings | null = JSON.parse(this.#db.state("healthFindings") ?? "null");
    return findings?.state === state ? findings.entries : [];
  }

  #stored(state: string, key: string): Stored {
    return {
      ids: new Map(this.#entriesFor(state)).get(key),
      save: (ids) => {
        const entries = [...this.#entriesFor(state), [key, ids]].slice(-MOST_KEPT);
        const text = JSON.stringify({ state, entries });
        if (text.length <= MOST_STORED_CHARS) this.#db.setState("healthFindings", text);
      },
    };
  }

  /** All that was kept for another `state` is dropped. */
  get<T>(state: string, key: string, work: (stored: Stored) => Promise<T>): Promise<T> {
    if (state !== this.#state) this.#answers.clear();
    this.#state = state;
    let answer = this.#answers.get(key);
    if (!answer) {
      answer = this.#last.then(() => work(this.#stored(state, key)));
      this.#last = answer.then(
        () => {},
        () => this.#answers.delete(key),
      );
    }
    // A Map keeps the order of insertion, so its first key is the one that was asked for longest ago.
    this.#answers.delete(key);
    this.#answers.set(key, answer);
    if (this.#answers.size > MOST_KEPT) this.#answers.delete(this.#answers.keys().next().value!);
    return answer as Promise<T>;
  }
}
