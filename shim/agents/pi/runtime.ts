import type { Workspace } from "../../catalog/workspace.ts";
import type { Notices } from "../../conversation/notices.ts";
import type { Host } from "./host/host.ts";
import type { Session } from "./host/session.ts";
import type { Overrides } from "./overrides.ts";
import type { SettingsScreen } from "./settings-screen/start.ts";

/** What `extension.ts` hands each feature. */
export interface Runtime {
  host: Host;
  notices: Notices;
  overrides: Overrides;
  settingsScreen: SettingsScreen;
  workspaceOf(session: Session): Promise<Workspace>;
  /** Aborted at shutdown. */
  signal: AbortSignal;
}
