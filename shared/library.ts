import type { Candidate, DecisionModel } from "./deciding/model.ts";
import { scoreWithModel } from "./deciding/round.ts";
import {
  DEFAULT_SHORTLIST,
  type FailMode,
  type Pick,
  pickOf,
  type RoundOptions,
  verdictOn,
} from "./deciding/verdict.ts";
import { DEFAULT_LIMIT, DEFAULT_THRESHOLD, decide } from "./ranking/decide.ts";
import { rank } from "./ranking/rank.ts";
import { buildSegment } from "./ranking/segment.ts";
import { signatureOf } from "./ranking/signature.ts";

export { providerModel, workersAiModel } from "./deciding/providers.ts";
export type { Candidate, DecisionModel, Pick };

export interface Item extends Candidate {
  body?: string;
  /** Prompts that it should be picked for. */
  examples?: string[];
}

export interface PickOptions {
  limit?: number;
  /** The least score, from 0 to 1. At 0 nothing but `limit` cuts. */
  threshold?: number;
}

export interface DecideOptions extends PickOptions, Partial<RoundOptions> {
  model: DecisionModel;
  failMode?: FailMode;
  signal?: AbortSignal;
}

/**
 * Indexes items once, to pick from them for any number of tasks.
 *
 * @example
 * const ranker = createRanker([{ name: "rollback", description: "Undo a bad release." }]);
 * ranker.pick("roll back the bad release"); // [{ item, score, why }]
 */
export function createRanker<T extends Item>(items: readonly T[]) {
  const documents = items.map(({ name, description, body = "", examples }) => ({
    name,
    description,
    signature: signatureOf({ body, examples }),
  }));
  const shelves = [{ segment: buildSegment(documents), itemOf: (position: number) => items[position] }];
  return {
    pick: (task: string, { limit = DEFAULT_LIMIT, threshold = DEFAULT_THRESHOLD }: PickOptions = {}): Pick<T>[] =>
      decide(shelves, task, { limit, threshold }).map(pickOf),

    /** Has a model score the ranker's shortlist. If that fails, `failure` says why and `failMode` decides. */
    async decide(task: string, options: DecideOptions): Promise<{ picks: Pick<T>[]; failure?: string }> {
      const { model, limit = DEFAULT_LIMIT, threshold = DEFAULT_THRESHOLD, failMode = "ranker", ...round } = options;
      const shortlist = Math.max(limit, DEFAULT_SHORTLIST);
      const { picks, isOpen, failure } = await verdictOn(rank(shelves, task, shortlist + 1), {
        score: (candidates) => scoreWithModel(model, task, candidates, round),
        shortlist,
        threshold,
        failMode,
        cut: { threshold },
      });
      round.signal?.throwIfAborted();
      return { picks: isOpen ? picks : picks.slice(0, limit), failure };
    },
  };
}
