import type { FailMode } from "../../../shared/selection/model-stage.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import type { HostModels } from "./scorer.ts";
import { type Selector, selectorOf } from "./selector.ts";

export type Subject = "skills" | "tools";

export interface Outcome {
  /** The model's name, or "the ranker". */
  by: string;
  passed: number;
  ms: number;
  failure?: string;
}

const CONSEQUENCES: Record<FailMode, string> = {
  ranker: "The built-in ranker decides meanwhile.",
  closed: "Nothing is added meanwhile.",
  open: "Every candidate is added meanwhile.",
};
const FAILING = "the decision model is failing";

/** A session's decisions: it keeps how the last one went, and tells the user once when the model fails. */
export class Decisions {
  readonly last = new Map<Subject, Outcome>();
  readonly #lifetime: AbortSignal;

  constructor(lifetime: AbortSignal) {
    this.#lifetime = lifetime;
  }

  about(subject: Subject, { workspace, notices }: Conversation, models?: HostModels): Selector {
    const { values } = workspace.settings;
    const select = selectorOf(workspace, {
      models,
      signal: AbortSignal.any([this.#lifetime, models?.signal ?? []].flat()),
    });
    return async (question) => {
      const start = performance.now();
      const selection = await select(question);
      const { picks, nextBest, declined, failure, isOpen } = selection;
      const by = declined ? values["decision.model"] : "the ranker";
      this.last.set(subject, {
        by,
        passed: picks.length + nextBest.length,
        ms: Math.round(performance.now() - start),
        failure,
      });

      const failMode = values["decision.failMode"];
      const consequence = CONSEQUENCES[failMode === "open" && !isOpen ? "closed" : failMode];
      if (failure) notices.once(`${failure}. ${consequence}`, `${FAILING}: ${by}`);
      else if (declined) notices.forget(`${FAILING}: ${by}`);
      return selection;
    };
  }
}
