import { dirname, join } from "node:path";
import { SluiceError } from "../../shared/errors.ts";
import { KiB } from "../../shared/limits.ts";
import { writeUserFile } from "../lib/files.ts";
import { type Layer, readLayer, readVariables, withinFormat } from "./layer.ts";
import { expandPath, type Invocation } from "./places.ts";
import type { SettingKey } from "./schema.ts";
import { PRESETS, type PresetName } from "./sidecar-presets.ts";

/** pi-context's name for each setting, in its file and after `MY_PI_CONTEXT_`. */
const NAMES: [SettingKey, inFile: string, variable?: string][] = [
  ["sidecar.preset", "preset"],
  ["sidecar.retentionDays", "retention_days", "RETENTION_DAYS"],
  ["sidecar.maxMb", "max_mb", "MAX_MB"],
  ["sidecar.purgeOnShutdown", "purge_on_shutdown", "PURGE_ON_SHUTDOWN"],
  ["sidecar.captureMaxBytes", "capture_max_bytes", "CAPTURE_MAX_KB"],
  ["sidecar.captureMaxLines", "capture_max_lines", "CAPTURE_MAX_LINES"],
  ["sidecar.mcpMaxBytes", "mcp_max_bytes", "MCP_MAX_KB"],
  ["sidecar.mcpMaxLines", "mcp_max_lines", "MCP_MAX_LINES"],
];
const LIFTED_BY_NULL = ["retention_days", "max_mb"];

const pathOf = ({ env, cwd }: Invocation): string =>
  expandPath(env.MY_PI_CONTEXT_CONFIG || join(env.XDG_CONFIG_HOME || "~/.config", "my-pi", "context.json"), cwd);

const readFile = async (invocation: Invocation): Promise<Layer> =>
  withinFormat(await readLayer(pathOf(invocation), invocation.cwd), "version", 1);

export async function readContextJson(invocation: Invocation): Promise<Layer> {
  const layer = await readFile(invocation);
  const given = NAMES.filter(([, name]) => name in layer.values);
  const read = (name: string) => layer.values[name] ?? (LIFTED_BY_NULL.includes(name) ? 0 : null);
  return {
    ...layer,
    values: Object.fromEntries(given.map(([key, name]) => [key, read(name)])),
    spellings: Object.fromEntries(given.map(([key, name]) => [key, name])),
    canSet: NAMES.map(([key]) => key),
    strangers: Object.fromEntries(
      Object.entries(layer.values).filter(([one]) => !NAMES.some(([, name]) => name === one)),
    ),
    isShared: true,
  };
}

export function readContextVariables(invocation: Invocation): Layer {
  const { env, cwd } = invocation;
  const variables = NAMES.flatMap(([key, , suffix]) => (suffix ? [[key, `MY_PI_CONTEXT_${suffix}`]] : []));
  const layer = readVariables(invocation, Object.fromEntries(variables));
  for (const [key, text] of Object.entries(layer.values))
    if (key.endsWith("Bytes") && Number(text) > 0) layer.values[key] = Math.ceil(Number(text) * KiB);
  // That tool's database is left alone, and our folder goes beside it.
  if (env.MY_PI_CONTEXT_DB)
    layer.values["sidecar.folder"] = join(dirname(expandPath(env.MY_PI_CONTEXT_DB, cwd)), "sluice-sidecar");
  return layer;
}

/** Writes a preset to `context.json`, keeping the file's other keys, its permissions and any link to it. */
export async function saveSidecarPreset(invocation: Invocation, preset: PresetName): Promise<void> {
  const { origin, values, problems } = await readFile(invocation);
  if (problems.length > 0) throw new SluiceError("conflict", `Nothing was saved. ${problems.join(" ")}`);
  const chosen: Partial<Record<SettingKey, number>> = PRESETS[preset];
  const limits = NAMES.filter(([key]) => key in chosen).map(([key, name]) => [name, chosen[key] || null]);
  const text = `${JSON.stringify({ version: 1, ...values, preset, ...Object.fromEntries(limits) }, null, 2)}\n`;
  writeUserFile(origin, text);
}
