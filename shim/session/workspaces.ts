import { amongHostSkills } from "../catalog/local/finders.ts";
import { openWorkspace, type Workspace } from "../catalog/workspace.ts";
import type { Host } from "../host/host.ts";
import type { Session } from "../host/session.ts";

/** Opens a session's workspace on first use. OMP keeps one extension across sessions, whose folders may differ. */
export function workspaces(host: Host, signal: AbortSignal): (session: Session) => Promise<Workspace> {
  let current: { cwd: string; workspace: Promise<Workspace> } | undefined;
  return ({ cwd, trustsProject }) => {
    if (current?.cwd !== cwd) {
      const surroundings = { env: process.env, cwd, host: host.name, trustsProject };
      const hostSkills = amongHostSkills(host.name === "pi" ? "Pi" : "OMP", host.skillPaths);
      current = { cwd, workspace: openWorkspace(surroundings, signal, hostSkills) };
    }
    return current.workspace;
  };
}
