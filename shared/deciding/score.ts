import pMap from "p-map";
import { redact } from "../redaction/redact.ts";
import { LONGEST_MATCH } from "../redaction/secret.ts";
import { clip, oneLine } from "../text.ts";
import {
  type Candidate,
  type DecisionModel,
  ModelError,
  SCORING_DEFAULTS,
  type Scores,
  type ScoringOptions,
} from "./model.ts";

const NAME_CHARS = 64;

/** An option that is missing, or is no positive number, has its default. */
function withDefaults(options: Partial<ScoringOptions>): ScoringOptions {
  const keys = Object.keys(SCORING_DEFAULTS) as (keyof ScoringOptions)[];
  const given = keys.flatMap((key) => (Number(options[key]) >= 1 ? [[key, Math.floor(Number(options[key]))]] : []));
  return { ...SCORING_DEFAULTS, ...Object.fromEntries(given) };
}

/** Redacted before it is cut, so that the cut cannot leave half a secret that no longer looks like one. */
const outgoing = (text: string, maxChars: number): string =>
  clip(redact(text.slice(0, maxChars + LONGEST_MATCH)), maxChars);

/** All that a model is told: the start of the task and of each description, with secrets removed. */
export function boundForModel(task: string, candidates: readonly Candidate[], options: Partial<ScoringOptions> = {}) {
  const { maxPromptChars, maxDescriptionChars } = withDefaults(options);
  return {
    task: outgoing(task.trim(), maxPromptChars),
    candidates: candidates.map(({ name, description }) => ({
      name: outgoing(name, NAME_CHARS),
      description: oneLine(outgoing(description, maxDescriptionChars)),
    })),
  };
}

export const batchSizeOf = (model: DecisionModel, chunkSize = SCORING_DEFAULTS.chunkSize): number =>
  Math.min(chunkSize, model.batchLimit);

/**
 * Has a model score candidates, in batches and under one deadline. It never throws: what a batch that fails or comes
 * late was about stays unscored, and the answers of the others count.
 */
export async function scoreWithModel(
  model: DecisionModel,
  task: string,
  candidates: readonly Candidate[],
  options: Partial<ScoringOptions> & { signal?: AbortSignal } = {},
): Promise<Scores> {
  const { timeoutMs, chunkSize, concurrency } = withDefaults(options);
  const { signal: cancellation } = options;
  const endsAt = Date.now() + timeoutMs;
  const bounded = boundForModel(task, candidates, options);
  const size = batchSizeOf(model, chunkSize);
  const result: Scores = { scores: candidates.map(() => null) };
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  const signal = cancellation ? AbortSignal.any([cancellation, deadline.signal]) : deadline.signal;

  const fail = (error: unknown) => {
    const reason = deadline.signal.aborted
      ? `The model gave no answer in ${timeoutMs / 1000} s`
      : "The model call failed";
    const { message, isSetup } = error instanceof ModelError ? error : { message: reason, isSetup: false };
    result.failure ??= { message, isSetup };
  };
  async function scoreBatch(first: number): Promise<void> {
    const batch = bounded.candidates.slice(first, first + size).map((candidate, at) => [`c${at}`, candidate] as const);
    const levels = await model.ask({ task: bounded.task, candidates: Object.fromEntries(batch) }, { signal, endsAt });
    batch.forEach(([id], at) => {
      const level = levels.get(id);
      if (level !== undefined) result.scores[first + at] = Math.min(1, level / 2);
    });
  }

  const starts = Array.from({ length: Math.ceil(candidates.length / size) }, (_, batch) => batch * size);
  await pMap(starts, (first) => scoreBatch(first).catch(fail), { concurrency: concurrency || Infinity, signal }).catch(
    fail,
  );
  clearTimeout(timer);
  if (starts.length > 0 && result.scores.every((score) => score === null))
    fail(new ModelError("The model refused to answer"));
  // A copy, which a batch that ignores the signal can no longer change.
  return structuredClone(result);
}
