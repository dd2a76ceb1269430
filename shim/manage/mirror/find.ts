import type { Subscription } from "../../../shared/api/subscriptions.ts";
import { SluiceError } from "../../../shared/errors.ts";
import { LocalSource } from "../../catalog/local/source.ts";
import { RemoteSource } from "../../catalog/remote/source.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { RemoteSettings } from "../../settings/sources.ts";
import { gitUpstream, isGitUrl } from "./git.ts";
import { sourceUpstream } from "./source.ts";
import type { Upstream } from "./upstream.ts";

export function upstreamFrom(id: string, name: string | undefined, { catalog, settings }: Workspace): Upstream {
  const sources = catalog.configured.filter(
    (source) => source instanceof LocalSource || source instanceof RemoteSource,
  );
  const source = sources.find((one) => one.id === id);
  const configured = settings.values.sources.find((one) => one.id === id);
  if (source) return sourceUpstream(source, name, configured?.type === "notion" ? configured.database : undefined);
  const known = sources.map((one) => one.id).join(", ") || "none";
  throw new SluiceError("not_found", `No source has the id "${id}". This machine has: ${known}. See docs/notion.md.`);
}

/** A subscription stores its database, so a machine with a token and no settings can sync it. */
export function upstreamOf(
  { name, type, location, database }: Subscription,
  workspace: Workspace,
  signal: AbortSignal,
): Upstream {
  if (type === "git" && isGitUrl(location)) return gitUpstream(location, name, signal);
  const isConfigured = workspace.catalog.sources.some(({ id }) => id === location);
  if (isConfigured || !database) return upstreamFrom(location, name, workspace);
  const settings = RemoteSettings.parse({ id: location, type: "notion", database });
  return sourceUpstream(new RemoteSource(settings, workspace.invocation, signal), name, database);
}
