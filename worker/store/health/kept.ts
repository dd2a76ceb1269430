/** An answer may name every record, so only a few are kept. */
const MOST_KEPT = 6;

/** Long work, kept by key. It runs one piece at a time, so that two never need their memory at once. */
export class KeptWork {
  readonly #answers = new Map<string, Promise<unknown>>();
  #state = "";
  #last: Promise<unknown> = Promise.resolve();

  /** All that was kept for another `state` is dropped. */
  get<T>(state: string, key: string, work: () => Promise<T>): Promise<T> {
    if (state !== this.#state) this.#answers.clear();
    this.#state = state;
    let answer = this.#answers.get(key);
    if (!answer) {
      answer = this.#last.then(work);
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
