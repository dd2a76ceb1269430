import { amongHostSkills } from "../catalog/local/finders.ts";
import { type Workspace, workspaceOpener } from "../catalog/workspace.ts";
import type { Host } from "../host/host.ts";
import type { Session } from "../host/session.ts";

/**
 * Gives a session's workspace as its settings stand now, so a change needs no restart.
 * OMP keeps one extension across sessions, whose folders may differ.
 */
export function workspaces(host: Host, signal: AbortSignal): (session: Session) => Promise<Workspace> {
  const open = workspaceOpener(signal, amongHostSkills(host.name === "pi" ? "Pi" : "OMP", host.skillPaths));
  let latest: Promise<Workspace | undefined> = Promise.resolve(undefined);

  return ({ cwd, trustsProject }) => {
    const fits = ({ surroundings, isStale }: Workspace) =>
      surroundings.cwd === cwd && surroundings.trustsProject === trustsProject && !isStale();
    const next = latest.then((last) =>
      last && fits(last) ? last : open({ env: process.env, cwd, host: host.name, trustsProject }),
    );
    latest = next.catch(() => undefined);
    return next;
  };
}
