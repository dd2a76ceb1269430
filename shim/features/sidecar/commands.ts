import { formatBytes } from "../../../shared/limits.ts";
import { plural } from "../../../shared/text.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { saveSidecarPreset } from "../../settings/context-json.ts";
import type { SettingKey } from "../../settings/schema.ts";
import { PRESET_NAMES } from "../../settings/sidecar-presets.ts";
import { REQUESTS } from "./requests.ts";
import { taskOptionsOf } from "./sidecar.ts";
import type { Task } from "./thread/protocol.ts";

const USAGE = `Usage:
  /sidecar list [limit, up to 50]
  /sidecar stats
  /sidecar settings [${PRESET_NAMES.join("|")}]
  /sidecar purge [days|expired|source <id>]`;

function describeSettings(workspace: Workspace): string {
  const { values, origins } = workspace.settings;
  const line = (label: string, text: string, ...keys: SettingKey[]) =>
    `  ${label}: ${text} (${[...new Set(keys.map((key) => origins[key] ?? "default"))].join(", ")})`;
  const above = (label: string, kind: "capture" | "mcp") => {
    const [bytes, lines] = [`sidecar.${kind}MaxBytes`, `sidecar.${kind}MaxLines`] as const;
    return line(label, `${formatBytes(values[bytes])} or ${plural(values[lines], "line")}`, bytes, lines);
  };
  const [days, mb] = [values["sidecar.retentionDays"], values["sidecar.maxMb"]];
  return [
    "Sidecar settings, and where each comes from:",
    line("Preset", values["sidecar.preset"], "sidecar.preset"),
    above("Captures output over", "capture"),
    above("Captures MCP output over", "mcp"),
    line("Ages out older results", values["sidecar.ageOut"] ? "yes" : "no", "sidecar.ageOut"),
    line("Keeps output for", days ? plural(days, "day") : "ever", "sidecar.retentionDays"),
    line("Size cap", mb ? `${mb} MiB` : "none", "sidecar.maxMb"),
    line("Sweeps at shutdown", values["sidecar.purgeOnShutdown"] ? "yes" : "no", "sidecar.purgeOnShutdown"),
    line("Folder", taskOptionsOf(workspace, { project: "", session: "", receipts: [] }).folder, "sidecar.folder"),
  ].join("\n");
}

async function settings(name: string | undefined, open: () => Promise<Workspace>): Promise<string> {
  const preset = PRESET_NAMES.find((known) => known === name?.toLowerCase());
  if (name && !preset) return USAGE;
  if (preset) await saveSidecarPreset((await open()).invocation, preset);
  return describeSettings(await open());
}

function purgeRequest([what, id]: string[]): object | undefined {
  if (what === "source") return id ? { source_id: id } : undefined;
  if (what === "expired") return { expired: true, global: true };
  return what === undefined ? {} : { older_than_days: Number(what) };
}

/** `/sidecar …`, which works in the conversation's scope like the tools. */
export async function runCommand(
  args: string,
  open: () => Promise<Workspace>,
  run: (task: Task) => Promise<string>,
): Promise<string> {
  const [name, ...rest] = args.split(/\s+/);
  if (name === "settings") return settings(rest[0], open);
  if (name === "stats") {
    const both = [false, true].map((global) => run({ name, request: { global } }));
    return (await Promise.all(both)).join("\n");
  }
  if (name === "purge") {
    const request = REQUESTS.purge.safeParse(purgeRequest(rest)).data;
    return request ? run({ name, request }) : USAGE;
  }
  const request = REQUESTS.list.safeParse({ limit: rest[0] && Number(rest[0]) }).data;
  return name === "list" && request ? run({ name, request }) : USAGE;
}
