import { isProvider, PROVIDERS, parseModelName } from "../../shared/deciding/backends.ts";
import type { Candidate, DecisionModel, Scores } from "../../shared/deciding/model.ts";
import { providerModel, workersAiModel } from "../../shared/deciding/providers.ts";
import { batchSizeOf, boundForModel, scoreWithModel } from "../../shared/deciding/score.ts";
import { sha256 } from "../../shared/digest.ts";
import { SluiceError } from "../../shared/errors.ts";
import type { Bindings } from "../bindings.ts";
import type { Database } from "./database.ts";

const DEFAULT_CALLS_PER_MINUTE = 30;
const KEPT_MS = 86_400_000;
/** Cloudflare's limit on the connections that one request holds open. */
const PARALLEL_CALLS = 6;

const notConfigured = (message: string) => new SluiceError("no_model", message);

function openModel(bindings: Bindings): DecisionModel {
  const { backend, model } = parseModelName(bindings.SLUICE_DECISION_MODEL ?? "");
  if (backend === "workers-ai") {
    if (bindings.AI) return workersAiModel(bindings.AI, model);
    throw notConfigured("The Worker has no AI binding. An admin adds [ai] to wrangler.toml");
  }
  if (!isProvider(backend)) {
    throw notConfigured(
      "The Worker has no decision model. An admin sets SLUICE_DECISION_MODEL to typesafe, openai, openrouter or workers-ai",
    );
  }
  const { keyVariable } = PROVIDERS[backend];
  const key = bindings[keyVariable];
  if (key) return providerModel({ provider: backend, model, key, baseUrl: bindings.SLUICE_DECISION_BASE_URL });
  throw notConfigured(
    `The Worker has no key for its decision model. An admin runs: wrangler secret put ${keyVariable}`,
  );
}

/** The team's decision model, behind a cache and each token's rate limit. Of a task, only a keyed hash is stored. */
export class ModelCalls {
  readonly #db: Database;
  readonly #bindings: Bindings;
  readonly #running = new Map<string, Promise<Scores>>();

  constructor(db: Database, bindings: Bindings) {
    this.#db = db;
    this.#bindings = bindings;
  }

  get isChosen(): boolean {
    return Boolean(this.#bindings.SLUICE_DECISION_MODEL?.trim());
  }

  /** The count is stored, since the object loses its memory after ten idle seconds. */
  #charge(caller: string, calls: number): void {
    const limit = Number(this.#bindings.SLUICE_DECISION_CALLS_PER_MINUTE) || DEFAULT_CALLS_PER_MINUTE;
    const now = Date.now();
    const query = "SELECT since, calls FROM model_rates WHERE caller = ? AND since > ?";
    const used = this.#db.first<{ since: number; calls: number }>(query, caller, now - 60_000) ?? {
      since: now,
      calls: 0,
    };
    if (used.calls + calls > limit) {
      throw new SluiceError(
        "rate_limited",
        `This token may make ${limit} model calls a minute. An admin can raise SLUICE_DECISION_CALLS_PER_MINUTE`,
      );
    }
    this.#db.all("INSERT OR REPLACE INTO model_rates VALUES (?, ?, ?)", caller, used.since, used.calls + calls);
  }

  #remember(key: string, result: Scores): Scores {
    if (result.failure) return result;
    this.#db.all("DELETE FROM model_scores WHERE stored_at < ?", Date.now() - KEPT_MS);
    this.#db.all(
      "INSERT OR REPLACE INTO model_scores VALUES (?, ?, ?)",
      key,
      JSON.stringify(result.scores),
      Date.now(),
    );
    return result;
  }

  /** The key covers what the model would be told, so a revision that changes a candidate is asked about again. */
  async score(task: string, candidates: Candidate[], caller: string, timeoutMs?: number): Promise<Scores> {
    const model = openModel(this.#bindings);
    if (candidates.length === 0) return { scores: [] };
    const { SLUICE_ADMIN_TOKEN, SLUICE_DECISION_MODEL } = this.#bindings;
    const key = sha256(JSON.stringify([SLUICE_ADMIN_TOKEN, SLUICE_DECISION_MODEL, boundForModel(task, candidates)]));
    const query = "SELECT scores FROM model_scores WHERE key = ? AND stored_at >= ?";
    const cached = this.#db.first<{ scores: string }>(query, key, Date.now() - KEPT_MS);
    if (cached) return { scores: JSON.parse(cached.scores) };

    let running = this.#running.get(key);
    if (!running) {
      this.#charge(caller, Math.ceil(candidates.length / batchSizeOf(model)));
      running = scoreWithModel(model, task, candidates, {
        concurrency: PARALLEL_CALLS,
        ...(timeoutMs && { timeoutMs }),
      })
        .then((result) => this.#remember(key, result))
        .finally(() => this.#running.delete(key));
      this.#running.set(key, running);
    }
    return running;
  }
}
