import { batchLimitOf, ModelError, questionsAbout } from "../../../../shared/deciding/model.ts";
import type { HostModels } from "../../../features/selection/scorer.ts";
import type { Host } from "./host.ts";
import type { Session } from "./session.ts";

/** What the rest of a prompt's work keeps of its time. */
const OTHER_WORK_MS = 6000;

export function modelsOf({ ctx: { modelRegistry: registry, signal } }: Session, { promptBudgetMs }: Host): HostModels {
  const hasClassifiers = "classify" in registry;
  return {
    signal,
    timeoutMs: promptBudgetMs - OTHER_WORK_MS,
    hasClassifiers,
    async keyFor(provider) {
      const key = await registry.getApiKeyForProvider(provider).catch(() => undefined);
      // A subscription's sign-in token is a JWT, which no decision API takes.
      return key?.startsWith("eyJ") ? undefined : key;
    },
    async classifiers() {
      const models = hasClassifiers ? await registry.getAvailableOfType("classifier") : [];
      return models.map(({ provider, id }) => `${provider}/${id}`);
    },
    classifier(name) {
      const [provider = "", ...rest] = name.split("/");
      const model = hasClassifiers && registry.findOfType("classifier", provider, rest.join("/"));
      if (!model) return undefined;
      return {
        batchLimit: batchLimitOf(model.id),
        async ask(state, { signal: deadline }) {
          const context = { state: JSON.parse(JSON.stringify(state)), questions: questionsAbout(state) };
          const { answers, stopReason } = await registry.classify(model, context, { signal: deadline });
          deadline.throwIfAborted();
          if (stopReason !== "stop") throw new ModelError(`Pi's classifier ${name} failed. Check its /login`);
          return new Map(
            Object.entries(answers).flatMap(([id, answer]) => (answer.type === "score" ? [[id, answer.score]] : [])),
          );
        },
      };
    },
  };
}
