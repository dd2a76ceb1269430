import { amongHostSkills } from "../../catalog/local/finders.ts";
import { type Workspace, workspaceOpener } from "../../catalog/workspace.ts";
import type { Host } from "./host/host.ts";
import type { Session } from "./host/session.ts";
import type { Overrides } from "./overrides.ts";

/**
 * Gives a session's workspace as its settings stand now, so a change needs no restart.
 * OMP keeps one extension across sessions, whose folders may differ.
 */
export function workspaces(
  host: Host,
  overrides: Overrides,
  signal: AbortSignal,
): (session: Session) => Promise<Workspace> {
  const open = workspaceOpener(signal, amongHostSkills(host.name === "pi" ? "Pi" : "OMP", host.skillPaths));
  let latest: Promise<Workspace | undefined> = Promise.resolve(undefined);

  return (session) => {
    const { cwd, trustsProject } = session;
    const overridden = overrides.of(session);
    const fits = ({ invocation, isStale }: Workspace) =>
      invocation.cwd === cwd && invocation.trustsProject === trustsProject && !isStale();
    const next = latest.then((last) =>
      last && fits(last) ? last : open({ env: process.env, cwd, host: host.name, trustsProject }),
    );
    latest = next.catch(() => undefined);
    return next.then((workspace) => overrides.applyTo(workspace, overridden));
  };
}
