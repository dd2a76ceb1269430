/** The providers that are called over HTTP with a key. */
export const PROVIDERS = {
  typesafe: {
    label: "TypeSafe",
    origin: "https://api.typesafe.ai",
    path: "/v1/systemone",
    keyVariable: "TYPESAFE_API_KEY",
    model: "jev-latest",
  },
  openai: {
    label: "OpenAI",
    origin: "https://api.openai.com",
    path: "/v1/decisions",
    keyVariable: "OPENAI_API_KEY",
    model: "gpt-6-luna",
  },
  openrouter: {
    label: "OpenRouter",
    origin: "https://openrouter.ai",
    path: "/api/alpha/decisions",
    keyVariable: "OPENROUTER_API_KEY",
    model: "typesafe/jev-1.13",
  },
} as const;

export type Provider = keyof typeof PROVIDERS;

/** What tells a Worker which model to call. */
export const MODEL_VARIABLES = [
  "SLUICE_DECISION_MODEL",
  "SLUICE_DECISION_BASE_URL",
  "SLUICE_DECISION_CALLS_PER_MINUTE",
  ...Object.values(PROVIDERS).map(({ keyVariable }) => keyVariable),
] as const;
export type ModelVariable = (typeof MODEL_VARIABLES)[number];

export const isProvider = (backend: string): backend is Provider => Object.hasOwn(PROVIDERS, backend);

/**
 * A model as settings name it.
 *
 * @example parseModelName("openrouter:typesafe/jev-1.13") // { backend: "openrouter", model: "typesafe/jev-1.13" }
 */
export function parseModelName(name: string): { backend: string; model?: string } {
  const [backend = "", ...rest] = name.trim().split(":");
  return { backend: backend.toLowerCase(), model: rest.join(":") || undefined };
}
