import { marked } from "../../shared/marks.ts";
import { plural } from "../../shared/text.ts";
import type { Session } from "../agents/pi/host/session.ts";
import type { Subagents } from "../agents/pi/host/subagents.ts";
import { describeFailure } from "../catalog/status.ts";
import type { Workspace } from "../catalog/workspace.ts";

/** Tells the user of each problem once. */
export class Notices {
  readonly #told = new Set<string>();
  readonly #subagents: Subagents;

  constructor(subagents: Subagents) {
    this.#subagents = subagents;
  }

  once(session: Session, message: string, key = message): void {
    if (this.#told.has(key)) return;
    this.#told.add(key);
    const text = marked(message);
    if (!this.#subagents.tellParent(session, text)) session.tell(`Sluice: ${text}`, "warning");
  }

  /** What recovers and fails again is news again. */
  forget(key: string): void {
    this.#told.delete(key);
  }

  review(session: Session, { catalog, problems }: Workspace): void {
    for (const problem of problems) this.once(session, problem);
    for (const source of catalog.sources) {
      const status = source.status();
      const failure = describeFailure(status);
      const [outage, storage] = [`${source.id} is failing`, `${source.id} cannot be stored`];
      const code = status.failure?.code;
      if (failure)
        this.once(session, failure, code === "unauthorized" ? failure : code === "storage" ? storage : outage);
      else for (const key of [outage, storage]) this.forget(key);

      const [first, ...others] = status.problems;
      const more = others.length > 0 ? ` /sluice lists ${plural(others.length, "more problem")}.` : "";
      if (first) this.once(session, `skipped ${first}${more}`);
    }
  }
}
