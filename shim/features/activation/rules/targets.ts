import { foldName } from "../../../../shared/records/names.ts";
import { resolve, shortToken } from "../../../catalog/lookup.ts";
import type { CatalogRecord } from "../../../catalog/source.ts";
import type { Workspace } from "../../../catalog/workspace.ts";
import { isInside } from "../../../lib/files.ts";
import { parseReference } from "../references.ts";

/** The record that a rule or a phrase may load, or why there is none. */
export function targetOf(target: string, { catalog, settings }: Workspace, isOwn = false): CatalogRecord | string {
  const [, prefix, word = ""] = /^(?:(router|bundle):)?(.*)$/is.exec(target.trim()) ?? [];
  const kind = prefix ? "router" : "skill";
  const resolution = resolve(catalog, { ...(parseReference(word) ?? { name: foldName(word) }), kind });
  if (resolution.outcome === "unknown") return `no ${prefix ? "Router" : "skill"} is named "${word}". Correct the name`;
  if (resolution.outcome === "ambiguous") {
    return `several records are named "${word}". Write ${resolution.choices.map((one) => shortToken(catalog, one).slice(1)).join(" or ")}`;
  }
  const { record } = resolution;
  // A project needs no consent to lift this for its own skills, which it could as well mark one by one.
  const isLifted =
    settings.asks.some(({ key }) => key === "activation.requireAutoload") &&
    settings.brought.some((folder) => settings.project.has(folder) && isInside(folder, record.location));
  const isGated = record.source.requiresAutoload ?? (settings.values["activation.requireAutoload"] && !isLifted);
  if (record.kind === "router" || isOwn || record.autoload || !isGated) return record;
  return `${record.name} has no \`autoload.enabled: true\`. Add that, or turn off \`activation.requireAutoload\``;
}
