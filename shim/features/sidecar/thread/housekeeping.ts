import { formatBytes } from "../../../../shared/limits.ts";
import { clip, plural } from "../../../../shared/text.ts";
import { capReply } from "../reply.ts";
import type { Request } from "../requests.ts";
import { describeSavings } from "../store/savings.ts";
import type { StoredOutput } from "../store/source.ts";
import { type Context, scopeLabel, selectSources } from "./context.ts";

const DEFAULT_LISTED = 10;
/** The age that a purge with no filter takes, when sources are otherwise kept for ever. */
const DEFAULT_PURGE_DAYS = 14;

const total = (sources: StoredOutput[], measure: (source: StoredOutput) => number): number =>
  sources.reduce((sum, source) => sum + measure(source), 0);

export function list({ limit = DEFAULT_LISTED, offset = 0, ...filters }: Request<"list">, context: Context): string {
  const { store } = context;
  const sources = selectSources(context, filters)
    .map((source) => ({ ...source, storedAt: store.storedAt(source) }))
    .sort((a, b) => b.storedAt - a.storedAt);
  const lines = sources
    .slice(offset, offset + limit)
    .map(({ id, tool, bytes, lines, chunkOffsets, storedAt, input, project, session }) => {
      const size = `${formatBytes(bytes)}, ${plural(lines, "line")}, ${plural(chunkOffsets.length, "chunk")}`;
      const scope = filters.global ? `\n  project ${project}, session ${session}` : "";
      return `${id}  ${tool}  ${size}  ${new Date(storedAt).toISOString().slice(0, 16)}Z\n  ${clip(input, 120)}${scope}`;
    });
  const shown =
    lines.length > 0 && lines.length < sources.length ? `; showing ${offset + 1} to ${offset + lines.length}` : "";
  const heading = `${plural(sources.length, "source")} in ${scopeLabel(filters.global)}${shown}.`;
  return capReply([heading, ...lines, ...store.problems.slice(0, 1)].join("\n"));
}

export function stats({ global }: Request<"stats">, context: Context): string {
  const { store, policy } = context;
  const sources = selectSources(context, { global });
  const stored = total(sources, ({ bytes }) => bytes);
  return [
    `Sidecar, for ${scopeLabel(global)}:`,
    `  Stored: ${plural(sources.length, "source")}, ${plural(
      total(sources, ({ chunkOffsets }) => chunkOffsets.length),
      "chunk",
    )}, ${plural(stored, "byte")}`,
    ...describeSavings(sources, store).map((line) => `  ${line}`),
    `  On disk: ${formatBytes(total(sources, (source) => store.diskBytes(source)))} in ${store.root}`,
    `  Kept for: ${policy.retentionDays ? plural(policy.retentionDays, "day") : "ever"}; size cap: ${policy.maxBytes ? formatBytes(policy.maxBytes) : "none"}`,
  ].join("\n");
}

export function purge({ expired, ...filters }: Request<"purge">, context: Context): string {
  const { store, policy } = context;
  const isByRetention = expired || (filters.older_than_days === undefined && !filters.source_id);
  if (isByRetention && policy.isRetentionUnreadable)
    return "Nothing was purged, since the retention period in the settings cannot be read. Run `sluice doctor`.";
  if (expired && !policy.retentionDays) return "Nothing expires, since retention is off. Give older_than_days instead.";
  const usualDays = filters.source_id ? 0 : policy.retentionDays || DEFAULT_PURGE_DAYS;
  const days = expired ? policy.retentionDays : (filters.older_than_days ?? usualDays);
  const removed = selectSources(context, { ...filters, older_than_days: days }).filter((source) =>
    store.remove(source),
  );
  const age = days > 0 ? ` older than ${plural(days, "day")}` : "";
  return `Purged ${plural(removed.length, "source")}${age} (${formatBytes(total(removed, ({ bytes }) => bytes))}) from ${scopeLabel(filters.global)}.`;
}
