import { delimiter, dirname, join } from "node:path";
import { stampAt } from "../files.ts";
import { readBrokerConfig } from "./broker-config.ts";
import { type Ask, consentPathOf, withholdUnallowed } from "./consent.ts";
import { readContextJson, readContextVariables } from "./context-json.ts";
import { readDecisionSettings, readProjectAllowLists } from "./decisions-json.ts";
import { failSafe, type Unreadable, withPauses } from "./fail-safe.ts";
import { type Layer, Mapping, readLayer, withinFormat } from "./layer.ts";
import { homeOf, type Surroundings } from "./places.ts";
import { readRouterJson, readRouterVariables } from "./router-json.ts";
import { type AllowListKey, KEYS, MACHINE_WIDE, type SettingKey, Settings } from "./schema.ts";
import { validate } from "./validate.ts";

export const SETTINGS_FORMAT = 1;

/** Whose settings a file holds. */
export type Scope = "global" | "project";

export interface ValidLayer {
  origin: string;
  scope: Scope | "environment" | "session";
  values: Partial<Settings>;
  spellings?: Record<string, string>;
}

export interface LoadedSettings {
  values: Settings;
  /** Where each value that is not the default came from. */
  origins: Partial<Record<SettingKey, string>>;
  /** Weakest first. */
  layers: ValidLayer[];
  /** What the project asks to run, and the user has not allowed. */
  asks: Ask[];
  /** Whether the user may have set a key to something that could not be read. `values` then has its safe value. */
  isUnreadable(key: SettingKey): boolean;
  /** Every file that was looked for, and how it stood. */
  stamps: Record<string, string>;
  problems: string[];
}

export const settingsPathOf = (surroundings: Surroundings, scope: Scope): string =>
  scope === "global" ? join(homeOf(surroundings), "config.yml") : join(surroundings.cwd, ".sluice.yml");

/** What holds for the items of one scope. */
export const allowListOf = ({ layers }: LoadedSettings, key: AllowListKey, scope: Scope): string[] =>
  layers.findLast((layer) => layer.scope === scope && key in layer.values)?.values[key] ?? [];

function* flatten(values: Record<string, unknown>, prefix = ""): Generator<[string, unknown]> {
  for (const [name, value] of Object.entries(values)) {
    const isGroup = KEYS.some((key) => key.startsWith(`${prefix}${name}.`));
    const group = isGroup ? Mapping.safeParse(value ?? {}).data : undefined;
    if (group) yield* flatten(group, `${prefix}${name}.`);
    else yield [prefix + name, value];
  }
}

async function readSettingsFile(path: string): Promise<Layer> {
  const layer = withinFormat(await readLayer(path, dirname(path)), "format", SETTINGS_FORMAT);
  return { ...layer, values: Object.fromEntries(flatten(layer.values)) };
}

async function readProjectFile(surroundings: Surroundings): Promise<Layer> {
  const layer = await readSettingsFile(settingsPathOf(surroundings, "project"));
  for (const key of MACHINE_WIDE.filter((one) => one in layer.values)) {
    delete layer.values[key];
    layer.problems.push(`${layer.origin}: \`${key}\` affects every project, so set it in your own config.yml.`);
  }
  return { ...layer, canSet: KEYS.filter((key) => !MACHINE_WIDE.includes(key)) };
}

const VARIABLES = {
  skillRoots: "SLUICE_SKILL_ROOTS",
  "usage.enabled": "SLUICE_USAGE",
  "decision.model": "SLUICE_DECISION_MODEL",
  "decision.baseUrl": "SLUICE_DECISION_BASE_URL",
} satisfies Partial<Record<SettingKey, string>>;

function readEnvironment({ env, cwd }: Surroundings): Layer {
  const given = Object.fromEntries(Object.entries(VARIABLES).map(([key, name]) => [key, env[name] || null]));
  const values = { ...given, skillRoots: given.skillRoots?.split(delimiter).filter(Boolean) ?? null };
  return { origin: "the environment", base: cwd, values, spellings: VARIABLES, problems: [] };
}

/** Never throws: what cannot be used is reported, and the next layer down answers in its place where that is safe. */
export async function loadSettings(surroundings: Surroundings): Promise<LoadedSettings> {
  const ifTrusted = (read: (surroundings: Surroundings) => Promise<Layer>) =>
    surroundings.trustsProject ? [["project", read(surroundings)] as const] : [];
  const weakestFirst = [
    ["global", readBrokerConfig(surroundings)],
    ["global", readContextJson(surroundings)],
    ...(await readDecisionSettings(surroundings)).map((layer) => ["global", layer] as const),
    ["global", readRouterJson(surroundings, "global")],
    ["global", readSettingsFile(settingsPathOf(surroundings, "global"))],
    ...ifTrusted(readProjectAllowLists),
    ...ifTrusted(() => readRouterJson(surroundings, "project")),
    ...ifTrusted(readProjectFile),
    ["environment", readContextVariables(surroundings)],
    ["environment", readRouterVariables(surroundings)],
    ["environment", readEnvironment(surroundings)],
  ] as const;

  const consent = consentPathOf(surroundings);
  const unreadable: Unreadable = new Map();
  const loaded: LoadedSettings = {
    values: Settings.parse({}),
    origins: {},
    layers: [],
    asks: [],
    isUnreadable: (key) => unreadable.has(key),
    stamps: { [consent]: stampAt(consent) },
    problems: [],
  };
  for (const [scope, reading] of weakestFirst) {
    const layer = await reading;
    const { values, ...found } = await validate(layer);
    loaded.problems.push(...found.problems);
    const asks = scope === "project" ? withholdUnallowed(values, surroundings) : [];
    loaded.asks.push(...asks);
    if (asks.length > 0) {
      const keys = [...new Set(asks.map(({ key }) => `\`${key}\``))].join(" and ");
      loaded.problems.push(
        `${layer.origin}: ${keys} names a program or a service, so it waits for your consent. See /sluice allow, or \`sluice allow\`.`,
      );
    }
    loaded.layers.push({ origin: layer.origin, scope, values, spellings: layer.spellings });
    // A project's gather sources add to the user's.
    const gatherSources = [...loaded.values["gather.sources"], ...(values["gather.sources"] ?? [])];
    Object.assign(loaded.values, values, { "gather.sources": gatherSources });
    Object.assign(loaded.stamps, layer.stamps);
    for (const key of KEYS.filter((one) => one in values)) {
      loaded.origins[key] = layer.origin;
      if (key !== "gather.sources") unreadable.delete(key);
    }
    for (const [key, problem] of found.unreadable) unreadable.set(key, problem);
  }

  const { values, paused } = failSafe(loaded.values, unreadable);
  for (const key of paused.keys()) loaded.origins[key] = "a pause for settings that cannot be read";
  return { ...loaded, values, problems: loaded.problems.map((problem) => withPauses(problem, paused)) };
}
