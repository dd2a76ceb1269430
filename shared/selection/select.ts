// The one selector: the ranker finds candidates, a judge or a model says which pass, and the limit caps them.
import type { Match } from "../ranking/rank.ts";
import { askModel, DEFAULT_SHORTLIST, type ModelStage } from "./model-stage.ts";
import { type Picked, pickOf, type Verdict } from "./picks.ts";

export const DEFAULT_LIMIT = 12;

export interface Question<T> {
  task: string;
  /** The ranker's best. Those that are `known` count too, since relevance falls off from the best of all. */
  rank(limit: number): Match<T>[];
  /** Which of them pass when no model has a say, in the order that they are to be given. */
  judge(matches: Match<T>[]): Match<T>[];
  limit: number;
  /** Whether `rank` gives all that could pass the judge, however few it is asked for. */
  findsAllThatPass?: boolean;
  /** What needs no picking again. `size` may be too large, but not too small. */
  known?: { size: number; has(item: T): boolean };
  /** A pool of fewer than `size` is picked whole, up to its own `limit`: that costs less than a miss. */
  smallPool?: { size: number; limit: number };
}

export interface Selection<T> extends Verdict<T> {
  /** Those that passed too, but not within the limit. */
  nextBest: Picked<T>[];
  /** Whether the pool was so small that nothing was judged. */
  isWholePool?: boolean;
}

function capped<T>(verdict: Verdict<T>, limit: number): Selection<T> {
  const cap = verdict.isOpen ? Infinity : limit;
  return { ...verdict, picks: verdict.picks.slice(0, cap), nextBest: verdict.picks.slice(cap) };
}

/** All that needs no model: the new candidates, and what is selected from them unless a model is to be asked. */
function rankAndJudge<T>({ rank, judge, limit, findsAllThatPass, known, smallPool }: Question<T>, shortlist = 0) {
  const least = smallPool?.size ?? 0;
  // One more shows whether the pool is larger than the shortlist.
  const depth = (known?.size ?? 0) + Math.max(shortlist, limit, least, DEFAULT_SHORTLIST) + 1;
  const matches = rank(findsAllThatPass && shortlist === 0 ? least : depth);
  const isNew = ({ item, isRuledOut }: Match<T>) => !isRuledOut && !known?.has(item);
  const candidates = matches.filter(isNew);

  if (smallPool && matches.length < smallPool.size) {
    const note = `with fewer than ${smallPool.size} skills, all are advertised`;
    const picks = candidates.map(pickOf).map((pick) => ({ ...pick, why: `${pick.why}; ${note}` }));
    return { candidates, passed: picks, limit: smallPool.limit, isWholePool: true };
  }
  return { candidates, passed: judge(matches).filter(isNew).map(pickOf), limit, isWholePool: false };
}

/** `select` for callers that have no model and cannot wait. */
export function selectWithoutModel<T>(question: Question<T>): Selection<T> {
  const { passed, limit, isWholePool } = rankAndJudge(question);
  return { ...capped({ picks: passed, isOpen: false }, limit), isWholePool };
}

/**
 * What a task needs, best first. If the model fails, `failure` says why and its `failMode` decides.
 *
 * @example await select({ task, rank: (limit) => rank([shelfOf(skills)], task, limit), judge: cutAt({ threshold: 0.4 }), limit: 5 })
 */
export async function select<T>(question: Question<T>, model?: ModelStage<T>): Promise<Selection<T>> {
  const { candidates, passed, limit, isWholePool } = rankAndJudge(question, model?.shortlist);
  const isAsking = model && !isWholePool && question.task.trim() !== "";
  const verdict = isAsking ? await askModel(model, candidates, passed) : { picks: passed, isOpen: false };
  return { ...capped(verdict, limit), isWholePool };
}
