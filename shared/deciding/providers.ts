import * as z from "zod";
import { PROVIDERS, type Provider } from "./backends.ts";
import {
  batchLimitOf,
  type Deadline,
  type DecisionModel,
  instructionsFor,
  LEVELS,
  ModelError,
  questionsAbout,
  type State,
} from "./model.ts";
import { type Endpoint, postJson } from "./post.ts";
import { type AiBinding, runOnWorkersAi } from "./workers-ai.ts";

/** Anything else, such as a refusal, is no answer. It is not a zero. */
const Level = z
  .object({ score: z.number().min(0).max(2.001) })
  .optional()
  .catch(undefined);

const Keyed = z.object({ answers: z.record(z.string(), Level) });
/** Workers AI wraps some models' replies once, and some twice. */
const KeyedReply = z.union([
  Keyed,
  z.object({ result: Keyed }).transform(({ result }) => result),
  z.object({ result: z.object({ result: Keyed }) }).transform(({ result }) => result.result),
]);
const ListedReply = z.object({ answers: z.array(z.looseObject({ name: z.string().nullish() })) });

const unreadable = (provider: string) => new ModelError(`${provider} gave a reply that is not a decision`);

const levelsOf = (answers: [string, z.infer<typeof Level>][]): Map<string, number> =>
  new Map(answers.flatMap(([id, answer]) => (answer ? [[id, answer.score]] : [])));

/** Reads a reply whose answers are by id. */
function readAnswers(reply: unknown, provider: string): Map<string, number> {
  const { data } = KeyedReply.safeParse(reply);
  if (!data) throw unreadable(provider);
  return levelsOf(Object.entries(data.answers));
}

export interface ProviderOptions {
  provider: Provider;
  key: string | undefined;
  model?: string;
  /** Replaces the provider's origin, as for a gateway. */
  baseUrl?: string;
  /** Replaces the global `fetch`, as for a proxy. */
  fetch?: Endpoint["fetch"];
}

/** Models that refuse a state that is an object. */
const TEXT_ONLY = ["respan/span-01-lite"];

/**
 * A decision model at TypeSafe, OpenAI or OpenRouter.
 *
 * @example providerModel({ provider: "typesafe", key: process.env.TYPESAFE_API_KEY })
 */
export function providerModel({
  provider,
  key,
  model = PROVIDERS[provider].model,
  baseUrl,
  fetch,
}: ProviderOptions): DecisionModel {
  const { label, origin, path } = PROVIDERS[provider];
  const endpoint = {
    provider: label,
    url: (baseUrl || origin).replace(/\/+$/, "") + path,
    key: key?.trim() ?? "",
    fetch,
  };

  async function askOpenAi(state: State, deadline: Deadline) {
    const ids = Object.keys(state.candidates);
    const levels = LEVELS.map((level) => ({ label: level }));
    const questions = ids.map((name) => ({ type: "score", name, instructions: instructionsFor(name), levels }));
    // Its 504 means that the call itself is too long.
    const reply = await postJson(
      { ...endpoint, finalStatuses: [504] },
      { model, input: JSON.stringify(state), questions },
      deadline,
    );
    const { data } = ListedReply.safeParse(reply);
    if (!data) throw unreadable(label);
    return levelsOf(data.answers.map((answer, at) => [answer.name ?? ids[at] ?? "", Level.parse(answer)]));
  }

  async function askByIds(state: State, deadline: Deadline) {
    const request = {
      model,
      state: TEXT_ONLY.includes(model) ? JSON.stringify(state) : state,
      questions: questionsAbout(state),
    };
    return readAnswers(await postJson(endpoint, request, deadline), label);
  }

  return { batchLimit: batchLimitOf(model), ask: provider === "openai" ? askOpenAi : askByIds };
}

export const workersAiModel = (ai: AiBinding, model = "@cf/cloudflare/clef-flash"): DecisionModel => ({
  batchLimit: batchLimitOf(model),
  async ask(state, { signal }) {
    // The binding takes the model's full id, and the input its short name.
    const input = { model: model.split("/").at(-1), state, questions: questionsAbout(state) };
    return readAnswers(await runOnWorkersAi(ai, model, input, signal), "Workers AI");
  },
});
