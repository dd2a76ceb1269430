import { delimiter, dirname, join } from "node:path";
import { stampAt } from "../lib/files.ts";
import { readBrokerConfig } from "./broker-config.ts";
import { type Ask, consentPathsOf, isAllowed } from "./consent.ts";
import { readContextJson, readContextVariables } from "./context-json.ts";
import { projectAllowListsPathOf, readDecisionSettings, readProjectAllowLists } from "./decisions-json.ts";
import { failSafe, type Unreadable, withPauses } from "./fail-safe.ts";
import { type Layer, mappingOf, readLayer, withinFormat } from "./layer.ts";
import { homeOf, type Invocation } from "./places.ts";
import { type Guard, Project } from "./project.ts";
import { joinLists, MACHINE_WIDE, type UserSide, withholdUnallowed } from "./project-rules.ts";
import { withoutProjectVariables } from "./project-variables.ts";
import { readRouterJson, readRouterVariables, routerPathOf } from "./router-json.ts";
import { type AllowListKey, DEFAULTS, KEYS, type SettingKey, type Settings } from "./schema.ts";
import { pathsIn, validate } from "./validate.ts";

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
  /** What the project's settings ask for, and the user has not allowed. */
  asks: Ask[];
  project: Project;
  /** The folders and catalogs in `values` whose content is the project's doing, and so is guarded. */
  brought: string[];
  /** As they were given, but for variables that the project set. */
  invocation: Invocation;
  /** Whether the user may have set a key to something that could not be read. `values` then has its safe value. */
  isUnreadable(key: SettingKey): boolean;
  /** Every file that was looked for, and how it stood. */
  stamps: Record<string, string>;
  problems: string[];
}

export const settingsPathOf = (invocation: Invocation, scope: Scope): string =>
  scope === "global" ? join(homeOf(invocation), "config.yml") : join(invocation.cwd, ".sluice.yml");

export const projectFilesOf = (invocation: Invocation, { folders }: Project): string[] => [
  projectAllowListsPathOf(invocation),
  routerPathOf(invocation, "project"),
  ...folders.map((cwd) => settingsPathOf({ ...invocation, cwd }, "project")),
];

/** What holds for the items of one scope. */
export const allowListOf = ({ layers }: LoadedSettings, key: AllowListKey, scope: Scope): string[] =>
  layers.findLast((layer) => layer.scope === scope && key in layer.values)?.values[key] ?? [];

function* flatten(values: Record<string, unknown>, prefix = ""): Generator<[string, unknown]> {
  for (const [name, value] of Object.entries(values)) {
    const isGroup = KEYS.some((key) => key.startsWith(`${prefix}${name}.`));
    const group = isGroup ? mappingOf(value ?? {}) : undefined;
    if (group) yield* flatten(group, `${prefix}${name}.`);
    else yield [prefix + name, value];
  }
}

async function readSettingsFile(path: string, guard?: Guard): Promise<Layer> {
  const layer = withinFormat(await readLayer(path, dirname(path), guard), "format", SETTINGS_FORMAT);
  const entries = [...flatten(layer.values)];
  for (const [key, { length }] of Map.groupBy(entries, ([one]) => one))
    if (length > 1) layer.problems.push(`${path}: \`${key}\` is set twice, and the last counts. Delete one.`);
  return { ...layer, hasOwnBase: true, values: Object.fromEntries(entries) };
}

async function readProjectFile(invocation: Invocation, guard: Guard): Promise<Layer> {
  const layer = await readSettingsFile(settingsPathOf(invocation, "project"), guard);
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

function readEnvironment({ env, cwd }: Invocation): Layer {
  const given = Object.fromEntries(Object.entries(VARIABLES).map(([key, name]) => [key, env[name] || null]));
  const values = { ...given, skillRoots: given.skillRoots?.split(delimiter).filter(Boolean) ?? null };
  return { origin: "the environment", base: cwd, values, spellings: VARIABLES, problems: [] };
}

/** Weakest first. */
async function readLayers(invocation: Invocation, project: Project) {
  const guard = project.guardOver(projectFilesOf(invocation, project));
  const readAbove = async (folder: string) => ({
    ...(await readProjectFile({ ...invocation, cwd: folder }, guard)),
    folder,
  });
  const ifTrusted = (read: (invocation: Invocation, guard: Guard) => Promise<Layer>) =>
    invocation.trustsProject ? [["project", read(invocation, guard)] as const] : [];
  return [
    ["global", readBrokerConfig(invocation)],
    ["global", readContextJson(invocation)],
    ...(await readDecisionSettings(invocation)).map((layer) => ["global", layer] as const),
    ["global", readRouterJson(invocation, "global")],
    ["global", readSettingsFile(settingsPathOf(invocation, "global"))],
    ...project.folders
      .slice(1)
      .reverse()
      .flatMap((folder) => ifTrusted(() => readAbove(folder))),
    ...ifTrusted(readProjectAllowLists),
    ...ifTrusted(() => readRouterJson(invocation, "project", guard)),
    ...ifTrusted(readProjectFile),
    ["environment", readContextVariables(invocation)],
    ["environment", readRouterVariables(invocation)],
    ["environment", readEnvironment(invocation)],
  ] as const;
}

/** Never throws: what cannot be used is reported, and the next layer down answers in its place where that is safe. */
export async function loadSettings(given: Invocation): Promise<LoadedSettings> {
  const { invocation, layers: dotenv } = withoutProjectVariables(given);
  const project = new Project(invocation);
  const weakestFirst = [
    ...(await readLayers(invocation, project)),
    ...dotenv.map((layer) => ["environment", layer] as const),
  ];

  const unreadable: Unreadable = new Map();
  const usersPaths = new Set<string>();
  const loaded: LoadedSettings = {
    values: { ...DEFAULTS },
    origins: {},
    layers: [],
    asks: [],
    project,
    brought: [],
    invocation,
    isUnreadable: (key) => unreadable.has(key),
    stamps: Object.fromEntries(consentPathsOf(invocation, project.folders).map((path) => [path, stampAt(path)])),
    problems: [],
  };
  // Each of a project's files is held against the user's settings, and not against another of them.
  let user: UserSide | undefined;
  const userSide = (): UserSide => {
    const chosen = new Set([...Object.keys(loaded.origins), ...unreadable.keys()]);
    const own = failSafe(loaded.values, unreadable).values;
    return { project, own, isChosen: (key) => chosen.has(key), isAllowed: (ask) => isAllowed(invocation, ask) };
  };
  for (const [scope, reading] of weakestFirst) {
    const layer = await reading;
    const { origin, spellings, stamps } = layer;
    const valid = await validate(layer);
    const isProjects = scope === "project";
    if (isProjects) user ??= userSide();
    const { values, asks, problems } =
      isProjects && user
        ? withholdUnallowed(layer, valid.values, user)
        : { values: valid.values, asks: [], problems: [] };
    loaded.problems.push(...valid.problems, ...problems);
    loaded.asks.push(...asks);
    loaded.layers.push({ origin, scope, values, spellings });
    Object.assign(loaded.stamps, stamps);
    if (!isProjects) for (const path of valid.fixedPaths) usersPaths.add(path);

    // Gather sources add up from every layer, so none answers for another's.
    const gatherSources = [...loaded.values["gather.sources"], ...(values["gather.sources"] ?? [])];
    const joined = isProjects && joinLists(values, loaded.values);
    Object.assign(loaded.values, values, joined, { "gather.sources": gatherSources });
    for (const key of KEYS.filter((one) => values[one] !== undefined)) {
      loaded.origins[key] = origin;
      if (key !== "gather.sources") unreadable.delete(key);
    }
    for (const [key, problem] of valid.unreadable) unreadable.set(key, problem);
  }

  const { values, paused } = failSafe(loaded.values, unreadable);
  for (const key of paused.keys()) loaded.origins[key] = "a pause for settings that cannot be read";
  const brought = pathsIn(values).filter((path) => !usersPaths.has(path));
  return { ...loaded, values, brought, problems: loaded.problems.map((problem) => withPauses(problem, paused)) };
}
