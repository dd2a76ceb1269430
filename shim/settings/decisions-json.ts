// The files of pi-context-decisions, in each layout that its releases wrote.

import { join } from "node:path";
import * as z from "zod";
import { type Layer, mappingOf, readLayer } from "./layer.ts";
import { agentFoldersOf, type Invocation } from "./places.ts";
import type { Guard } from "./project.ts";
import { ALLOW_LISTS, KEYS, type SettingKey } from "./schema.ts";

const capitalized = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
const under = (group: string) => KEYS.filter((key) => key.startsWith(`${group}.`));

/** Its other names for our keys. Those under `decision` and `tools` also have the same name there. */
const NAMES: Partial<Record<SettingKey, string[]>> = {
  ...Object.fromEntries(under("decision").map((key) => [key, [`decision${capitalized(key.split(".")[1]!)}`]])),
  "selection.enabled": ["relevance.enabled", "skillFilteringEnabled"],
  "selection.maxSkills": ["relevance.maxSkills", "skillMaxAdded"],
  "selection.minPool": ["relevance.minCandidates", "skillMinCandidates"],
  "selection.cadence": ["relevance.cadence", "skillCadence"],
  "selection.alwaysAllowed": ["globalAllowlist", "relevance.pinned", "pinnedSkills", "alwaysAllowed"],
  "tools.enabled": ["toolFilteringEnabled"],
  "tools.mode": ["toolMode"],
  "tools.cadence": ["toolCadence"],
  "tools.maxAdded": ["toolMaxAdded"],
  "tools.minCandidates": ["toolMinCandidates"],
  "tools.alwaysAllowedTools": ["alwaysAllowedTools"],
  "tools.alwaysAllowedMcpServers": ["alwaysAllowedMcpServers"],
  "tools.allowSubagentInheritedTools": ["allowSubagentInheritedTools"],
};
const SAME_NAME: SettingKey[] = [...under("decision"), ...under("tools")].filter((key) => key !== "tools.threshold");
/** Its earliest files set these for skills and for tools apart. */
const PER_FEATURE = /^(?:relevance|tools)\.(threshold|failMode|timeoutMs|chunkSize|concurrency|max\w+Chars)$/;
/** They shaped its own screen. */
const UNUSED = ["$schema", "version", "iconStyle", "constantMatrix", "historyModel", "historyEnabled"];
const CREDENTIAL = /api.?key|token|secret|password|authorization/i;

const Backend = z.union([
  z
    .object({ backend: z.literal("pi"), provider: z.string(), id: z.string() })
    .transform(({ provider, id }) => `pi:${provider}/${id}`),
  z
    .object({ backend: z.string(), model: z.string().optional() })
    .transform(({ backend, model }) => (model ? `${backend}:${model}` : backend)),
]);

function keyFor(name: string): SettingKey | undefined {
  const shared = PER_FEATURE.exec(name)?.[1];
  if (name === "backend") return "decision.model";
  return KEYS.find((key) =>
    shared ? key === `decision.${shared}` : NAMES[key]?.includes(name) || (key === name && SAME_NAME.includes(key)),
  );
}

/** Where two of its keys are one of ours, lists add up and otherwise the stricter wins. */
function combine(key: SettingKey, earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (key === "decision.threshold") return Number(earlier) > Number(later) ? earlier : later;
  return key === "decision.failMode" && earlier === "closed" ? earlier : later;
}

function translate(file: Layer, accepts: (key: SettingKey) => boolean): Layer {
  const spellings: Record<string, string> = {};
  const strangers: Record<string, unknown> = {};
  const canSet = KEYS.filter((key) => key in NAMES || SAME_NAME.includes(key)).filter(accepts);
  const layer: Layer = { ...file, values: {}, spellings, strangers, canSet };
  const { enabled, ...others } = file.values;
  const entries = Object.entries(others).flatMap(([name, value]): [string, unknown][] => {
    const group = name !== "backend" && mappingOf(value);
    return group ? Object.entries(group).map(([inner, one]) => [`${name}.${inner}`, one]) : [[name, value]];
  });
  const inBackend = Object.keys(mappingOf(others.backend) ?? {}).map((name) => `backend.${name}`);
  const credentials = [...entries.map(([name]) => name), ...inBackend].filter((name) => CREDENTIAL.test(name));
  for (const name of credentials) {
    layer.problems.push(`${file.origin}: \`${name}\` is refused. Keys belong in the environment or the host's /login.`);
  }

  for (const [name, value] of entries) {
    if (value === null || credentials.includes(name) || UNUSED.includes(name.split(".")[0]!)) continue;
    const key = keyFor(name);
    if (key && accepts(key)) {
      layer.values[key] = combine(
        key,
        layer.values[key],
        name === "backend" ? (Backend.safeParse(value).data ?? value) : value,
      );
      spellings[key] = name;
    } else {
      strangers[name] = value;
    }
  }
  if (enabled === false && accepts("selection.enabled"))
    Object.assign(layer.values, { "selection.enabled": false, "tools.enabled": false });
  return layer;
}

async function readFolder(folder: string, cwd: string): Promise<Layer[]> {
  const read = async (name: string) =>
    translate(await readLayer(join(folder, "pi-context-decisions", name), cwd), () => true);
  const [settings, lists] = await Promise.all([read("settings.json"), read("allowlists.json")]);
  for (const key of ALLOW_LISTS) lists.values[key] &&= combine(key, settings.values[key], lists.values[key]);
  return [settings, { ...lists, canSet: [...ALLOW_LISTS] }];
}

export const readDecisionSettings = async (invocation: Invocation): Promise<Layer[]> =>
  (await Promise.all(agentFoldersOf(invocation).map((folder) => readFolder(folder, invocation.cwd)))).flat();

export const projectAllowListsPathOf = ({ cwd }: Invocation): string => join(cwd, ".pi", "pi-context-decisions.json");

export const readProjectAllowLists = async (invocation: Invocation, guard: Guard): Promise<Layer> =>
  translate(await readLayer(projectAllowListsPathOf(invocation), invocation.cwd, guard), (key) =>
    key.includes("alwaysAllowed"),
  );
