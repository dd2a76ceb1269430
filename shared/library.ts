import type { Candidate, DecisionModel, ScoringOptions } from "./deciding/model.ts";
import { scoreWithModel } from "./deciding/score.ts";
import { rank } from "./ranking/rank.ts";
import { buildSegment } from "./ranking/segment.ts";
import { signatureOf } from "./ranking/signature.ts";
import { cutAt, DEFAULT_THRESHOLD } from "./selection/judge.ts";
import { DEFAULT_SHORTLIST, type FailMode } from "./selection/model-stage.ts";
import type { Picked } from "./selection/picks.ts";
import { DEFAULT_LIMIT, select, selectWithoutModel } from "./selection/select.ts";

export { providerModel, workersAiModel } from "./deciding/providers.ts";
export type { Candidate, DecisionModel, Picked };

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

export interface DecideOptions extends PickOptions, Partial<ScoringOptions> {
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
  const question = (task: string, { limit = DEFAULT_LIMIT, threshold = DEFAULT_THRESHOLD }: PickOptions = {}) => ({
    task,
    rank: (count: number) => rank(shelves, task, count),
    judge: cutAt({ threshold }),
    limit,
  });
  return {
    pick: (task: string, options?: PickOptions): Picked<T>[] => selectWithoutModel(question(task, options)).picks,

    /** Has a model score the ranker's shortlist. If that fails, `failure` says why and `failMode` decides. */
    async decide(task: string, options: DecideOptions): Promise<{ picks: Picked<T>[]; failure?: string }> {
      const asked = question(task, options);
      const { picks, failure } = await select(asked, {
        score: (candidates) => scoreWithModel(options.model, task, candidates, options),
        shortlist: Math.max(asked.limit, DEFAULT_SHORTLIST),
        threshold: options.threshold ?? DEFAULT_THRESHOLD,
        failMode: options.failMode ?? "ranker",
      });
      options.signal?.throwIfAborted();
      return { picks, failure };
    },
  };
}
