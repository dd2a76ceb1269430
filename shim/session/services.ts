import type { Workspace } from "../catalog/workspace.ts";
import type { Host } from "../host/host.ts";
import type { Session } from "../host/session.ts";
import type { SettingsScreen } from "../settings-screen/wire.ts";
import type { Notices } from "./notices.ts";
import type { Overrides } from "./overrides.ts";

/** What `extension.ts` hands each feature. */
export interface Services {
  host: Host;
  notices: Notices;
  overrides: Overrides;
  settingsScreen: SettingsScreen;
  workspaceOf(session: Session): Promise<Workspace>;
  /** Aborted at shutdown. */
  signal: AbortSignal;
}
