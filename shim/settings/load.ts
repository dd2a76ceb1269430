import { delimiter, dirname, join } from "node:path";
import * as z from "zod";
import { readBrokerConfig } from "./broker-config.ts";
import { readContextJson, readContextVariables } from "./context-json.ts";
import { type Layer, Mapping, readLayer, withinFormat } from "./layer.ts";
import { expandPath, homeOf, type Surroundings } from "./places.ts";
import { MACHINE_WIDE, type SettingKey, Settings } from "./schema.ts";
import { PRESETS } from "./sidecar-presets.ts";

const FORMAT = 1;
const KEYS = Settings.keyof().options;

export interface LoadedSettings {
  values: Settings;
  /** Where each value that is not the default came from. */
  origins: Partial<Record<SettingKey, string>>;
  problems: string[];
}

function* flatten(values: Record<string, unknown>, prefix = ""): Generator<[string, unknown]> {
  for (const [name, value] of Object.entries(values)) {
    const isGroup = KEYS.some((key) => key.startsWith(`${prefix}${name}.`));
    const group = isGroup ? Mapping.safeParse(value ?? {}).data : undefined;
    if (group) yield* flatten(group, `${prefix}${name}.`);
    else yield [prefix + name, value];
  }
}

async function readSettingsFile(path: string): Promise<Layer> {
  const layer = withinFormat(await readLayer(path, dirname(path)), "format", FORMAT);
  return { ...layer, values: Object.fromEntries(flatten(layer.values)) };
}

async function readProjectFile({ cwd }: Surroundings): Promise<Layer> {
  const layer = await readSettingsFile(join(cwd, ".sluice.yml"));
  for (const key of MACHINE_WIDE.filter((one) => one in layer.values)) {
    delete layer.values[key];
    layer.problems.push(`${layer.origin}: \`${key}\` affects every project, so set it in your own config.yml.`);
  }
  return layer;
}

function readEnvironment({ env, cwd }: Surroundings): Layer {
  const values = {
    skillRoots: env.SLUICE_SKILL_ROOTS ? env.SLUICE_SKILL_ROOTS.split(delimiter).filter(Boolean) : null,
  };
  return { origin: "the environment", base: cwd, values, problems: [] };
}

/** A wrong value is dropped alone, and so is a wrong item of a list. */
function validate({ origin, base, values, spellings }: Layer, problems: string[]): Partial<Settings> {
  const valid: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(values)) {
    const key = KEYS.find((known) => known === name);
    if (!key) problems.push(`${origin}: \`${name}\` is not a setting. See docs/settings.md.`);
    if (!key || value === null) continue;

    const schema: z.ZodType = Settings.shape[key];
    const { data, error } = schema.safeParse(value);
    for (const { path, message } of error?.issues ?? []) {
      problems.push(`${origin}: \`${spellings?.[key] ?? key}${z.core.toDotPath(path)}\` is ignored. ${message}.`);
    }
    const isGood = (_: unknown, at: number) => !error?.issues.some(({ path }) => path[0] === at);
    const kept = error && Array.isArray(value) ? schema.safeParse(value.filter(isGood)).data : data;
    if (kept !== undefined) valid[key] = kept;
  }

  const settings: Partial<Settings> = valid;
  const expand = (paths: string[]) => paths.map((path) => expandPath(path, base));
  settings.skillRoots &&= expand(settings.skillRoots);
  settings.sources &&= settings.sources.map((source) => ({ ...source, roots: expand(source.roots) }));
  settings["sidecar.folder"] &&= expandPath(settings["sidecar.folder"], base);
  // A preset fills in what its own layer leaves out.
  const preset = settings["sidecar.preset"] ?? "custom";
  return preset === "custom" ? settings : { ...PRESETS[preset], ...settings };
}

/** Never throws: what cannot be used is reported, and the next layer down answers in its place. */
export async function loadSettings(surroundings: Surroundings): Promise<LoadedSettings> {
  const weakestFirst = await Promise.all([
    readBrokerConfig(surroundings),
    readContextJson(surroundings),
    readSettingsFile(join(homeOf(surroundings), "config.yml")),
    ...(surroundings.trustsProject ? [readProjectFile(surroundings)] : []),
    readContextVariables(surroundings),
    readEnvironment(surroundings),
  ]);
  const loaded: LoadedSettings = { values: Settings.parse({}), origins: {}, problems: [] };
  for (const layer of weakestFirst) {
    loaded.problems.push(...layer.problems);
    const values = validate(layer, loaded.problems);
    Object.assign(loaded.values, values);
    for (const key of KEYS) if (key in values) loaded.origins[key] = layer.origin;
  }
  return loaded;
}
