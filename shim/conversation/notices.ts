import { sha256 } from "../../shared/digest.ts";
import { plural } from "../../shared/text.ts";
import { describeFailure } from "../catalog/status.ts";
import type { Workspace } from "../catalog/workspace.ts";
import { WAITS_FOR_CONSENT } from "../settings/consent.ts";

const idOf = (key: string): string => sha256(key).slice(0, 32);

/** What the user is yet to be told. A lasting problem is told once. */
export class Notices {
  /** Digests, since an adapter may store them, and a notice can quote a skill. */
  readonly told: Set<string>;
  readonly #waiting: string[] = [];

  constructor(told: Iterable<string> = []) {
    this.told = new Set(told);
  }

  add(message: string): void {
    this.#waiting.push(message);
  }

  has(key: string): boolean {
    return this.told.has(idOf(key));
  }

  remember(key: string): void {
    this.told.add(idOf(key));
  }

  once(message: string, key = message): void {
    if (!this.has(key)) this.add(message);
    this.remember(key);
  }

  /** What recovers and fails again is news again. */
  forget(key: string): void {
    this.told.delete(idOf(key));
  }

  /** Tells of what is wrong with the settings and the sources. */
  review({ catalog, problems }: Workspace): void {
    for (const problem of problems) this.once(problem);
    for (const source of catalog.sources) {
      const status = source.status();
      const failure = describeFailure(status);
      const [failing, refusing] = [`${source.id} is failing`, `${source.id} is refusing`];
      if (failure) this.once(failure, status.failure?.code === "unauthorized" ? refusing : failing);
      else for (const key of [failing, refusing]) this.forget(key);

      const [first, ...others] = status.problems;
      const more = others.length > 0 ? ` \`sluice doctor\` lists ${plural(others.length, "more problem")}.` : "";
      if (first) this.once(`skipped ${first}${more}`);
      // The first stands for the rest, but not for one that waits for the user's word.
      const waiting = status.problems.find((problem) => problem.includes(WAITS_FOR_CONSENT));
      if (waiting && waiting !== first) this.once(`skipped ${waiting}`);
    }
  }

  /** Each text once: a full disk fails every source in the same words. */
  take(): string[] {
    return [...new Set(this.#waiting.splice(0))];
  }
}
