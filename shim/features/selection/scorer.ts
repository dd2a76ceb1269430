import { MAX_SCORING_MS } from "../../../shared/api/decisions.ts";
import { isProvider, PROVIDERS, parseModelName } from "../../../shared/deciding/backends.ts";
import type { Scores, ScoringOptions } from "../../../shared/deciding/model.ts";
import { type Candidate, type DecisionModel, ModelError } from "../../../shared/deciding/model.ts";
import { providerModel } from "../../../shared/deciding/providers.ts";
import { boundForModel, scoreWithModel } from "../../../shared/deciding/score.ts";
import { failureOf } from "../../../shared/errors.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { fetchByProxy } from "../../lib/http.ts";

/** What a host adds to the ways of reaching a decision model. */
export interface HostModels {
  /** The longest that the agent can wait for scores. */
  timeoutMs: number;
  hasClassifiers: boolean;
  /** The key that the user has logged in with. */
  keyFor(provider: string): Promise<string | undefined>;
  /** Pi's classifiers that have credentials, as `provider/id`. */
  classifiers(): Promise<string[]>;
  classifier(name: string): DecisionModel | undefined;
  /** Aborted when the user stops the run, where the host says so. */
  signal?: AbortSignal;
}

/** The share of the deadline that the Worker gets, so that a partial answer still arrives. */
const WORKER_SHARE = 0.9;

const wrongSetup = (message: string) => new ModelError(message, { isSetup: true });

function scoringOptionsOf({ settings: { values } }: Workspace, models?: HostModels): ScoringOptions {
  return {
    timeoutMs: Math.min(values["decision.timeoutMs"], models?.timeoutMs ?? Infinity),
    chunkSize: values["decision.chunkSize"],
    concurrency: values["decision.concurrency"],
    maxPromptChars: values["decision.maxPromptChars"],
    maxDescriptionChars: values["decision.maxDescriptionChars"],
  };
}

async function openModel({ settings, invocation }: Workspace, models?: HostModels): Promise<DecisionModel> {
  const { backend, model } = parseModelName(settings.values["decision.model"]);
  if (isProvider(backend)) {
    const { label, keyVariable } = PROVIDERS[backend];
    const key = (await models?.keyFor(backend)) || invocation.env[keyVariable];
    const baseUrl = settings.values["decision.baseUrl"];
    if (key) return providerModel({ provider: backend, model, key, baseUrl, fetch: fetchByProxy });
    throw wrongSetup(`There is no key for ${label}. Set ${keyVariable}, or run /login ${backend}`);
  }
  const classifier = models?.classifier(model ?? "");
  if (classifier) return classifier;
  throw wrongSetup(
    models?.hasClassifiers
      ? `Pi has no classifier ${model}. Choose a model in /decisions`
      : "Pi's classifiers work only inside Pi",
  );
}

async function askTeam(
  workspace: Workspace,
  task: string,
  candidates: Candidate[],
  options: ScoringOptions & { signal?: AbortSignal },
) {
  const client = workspace.team?.client;
  if (!client) throw wrongSetup("The team's model needs a login. Run `sluice login`");
  const timeoutMs = Math.min(Math.ceil(options.timeoutMs * WORKER_SHARE), MAX_SCORING_MS);
  const request = { ...boundForModel(task, candidates, options), timeoutMs };
  return client.score(request, { timeoutMs: options.timeoutMs, signal: options.signal });
}

/** Has the model that the settings name score candidates. Every failure comes back as data. */
export async function score(
  workspace: Workspace,
  task: string,
  candidates: Candidate[],
  { models, signal }: { models?: HostModels; signal?: AbortSignal },
): Promise<Scores> {
  const options = { ...scoringOptionsOf(workspace, models), signal };
  try {
    if (parseModelName(workspace.settings.values["decision.model"]).backend === "team") {
      return await askTeam(workspace, task, candidates, options);
    }
    return await scoreWithModel(await openModel(workspace, models), task, candidates, options);
  } catch (error) {
    const { code, message } = failureOf(error);
    const isSetup = error instanceof ModelError ? error.isSetup : code === "no_model" || code === "unauthorized";
    return { scores: [], failure: { message: message.replace(/\.$/, ""), isSetup } };
  }
}

/** What stands in the way of the chosen model. With no candidates, nothing is paid for. */
export const setupProblem = async (workspace: Workspace, models: HostModels): Promise<string | undefined> =>
  (await score(workspace, "", [], { models })).failure?.message;
