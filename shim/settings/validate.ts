import { isAbsolute } from "node:path";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { lazily } from "../lib/lazily.ts";
import type { Unreadable } from "./fail-safe.ts";
import type { Layer } from "./layer.ts";
import { expandCommand, expandPath } from "./places.ts";
import { KEYS, type SettingKey, type Settings, schemaOf } from "./schema.ts";
import { PRESETS } from "./sidecar-presets.ts";

const loadMisspelling = lazily(() => import("./misspelling.ts"));

const PRESET_KEYS = KEYS.filter((key) => key in PRESETS.default);
const Identified = z.object({ id: z.string() });

/** The folders and catalog files that some settings name. */
export const pathsIn = ({
  skillRoots = [],
  discoveryCatalogs = [],
  ruleRoots = [],
  sources = [],
}: Partial<Settings>) => [
  ...skillRoots,
  ...discoveryCatalogs,
  ...ruleRoots,
  ...sources.flatMap((source) => (source.type === "filesystem" ? source.roots : [])),
];

function expandPaths(settings: Partial<Settings>, base: string): void {
  const expand = (paths: string[]) => paths.map((path) => expandPath(path, base));
  for (const key of ["skillRoots", "discoveryCatalogs", "ruleRoots"] as const) settings[key] &&= expand(settings[key]);
  settings.sources &&= settings.sources.map((source) =>
    source.type === "filesystem"
      ? { ...source, roots: expand(source.roots) }
      : {
          ...source,
          cacheDir: source.cacheDir && expandPath(source.cacheDir, base),
          command: source.command && expandCommand(source.command, base),
        },
  );
  for (const key of ["sidecar.folder", "activation.logFile", "codebase.indexBin"] as const)
    settings[key] &&= expandPath(settings[key], base);
  settings["gather.sources"] &&= settings["gather.sources"].map((source) => ({
    ...source,
    command: source.command && expandCommand(source.command, base),
  }));
}

/** What is left of a list without its wrong items. */
function withoutWrongItems(key: SettingKey, items: unknown[], { issues }: z.ZodError): unknown {
  const wrong = new Set(issues.map(({ path }) => path[0]));
  const kept = schemaOf(key).safeParse(items.filter((_, at) => !wrong.has(at))).data;
  if (key !== "gather.sources" || !Array.isArray(kept)) return kept;
  // A wrong change to a preset may have been meant to turn it off.
  const changed = items.flatMap((item, at) => (wrong.has(at) && Identified.safeParse(item).data) || []);
  const off = changed.flatMap(({ id }) => schemaOf(key).safeParse([{ id, enabled: false }]).data ?? []);
  return [...kept, ...off];
}

/** A wrong value is dropped alone, and so is a wrong item of a list. */
export async function validate(layer: Layer) {
  const { origin, base, spellings, fault, canSet = KEYS } = layer;
  const valid: Record<string, unknown> = {};
  const unreadable: Unreadable = new Map();
  const problems = [...layer.problems];
  const blame = (keys: SettingKey[], problem: string) => {
    const filled = keys.includes("sidecar.preset") ? PRESET_KEYS : [];
    for (const key of [...keys, ...filled]) if (canSet.includes(key)) unreadable.set(key, problem);
  };

  const strangers = Object.entries(layer.strangers ?? {});
  for (const [name, value] of Object.entries(layer.values)) {
    const key = KEYS.find((known) => known === name);
    if (!key) strangers.push([name, value]);
    if (!key || value === null || value === undefined) continue;

    const { data, error } = schemaOf(key).safeParse(value);
    for (const { path, message } of error?.issues ?? []) {
      problems.push(`${origin}: \`${spellings?.[key] ?? key}${toDotPath(path)}\` is ignored. ${message}.`);
    }
    const kept = error && Array.isArray(value) ? withoutWrongItems(key, value, error) : data;
    if (kept === undefined) blame([key], problems.at(-1)!);
    else valid[key] = kept;
  }
  for (const [name, value] of strangers) {
    const { keysMeantBy, nearestTo } = await loadMisspelling();
    const meant = keysMeantBy(name, value).filter((key) => canSet.includes(key));
    // An older tool's file has other names for its keys.
    const near = name in layer.values && !spellings && nearestTo(name, value, meant);
    const problem = `${origin}: \`${name}\` is not a setting. ${near ? `Did you mean \`${near}\`?` : "See docs/settings.md."}`;
    if (meant.length > 0 || !layer.isShared) problems.push(problem);
    blame(meant, problem);
  }
  for (const key of KEYS) if (key in valid) unreadable.delete(key);
  if (fault) blame(canSet, fault);

  const values: Partial<Settings> = valid;
  // The folders and catalogs that it names from the root or the home folder, and so alike in every project.
  const fixedPaths = pathsIn(values)
    .filter((path) => layer.hasOwnBase || isAbsolute(path) || /^~(?:$|[\\/])/.test(path))
    .map((path) => expandPath(path, base));
  expandPaths(values, base);
  // A preset fills in what its own layer leaves out.
  const preset = values["sidecar.preset"] ?? "custom";
  const filled: Partial<Settings> = { ...layer.defaults, ...(preset !== "custom" && PRESETS[preset]), ...values };
  return { values: filled, unreadable, fixedPaths, problems };
}
