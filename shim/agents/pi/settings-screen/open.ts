import { existsSync } from "node:fs";
import type { Workspace } from "../../../catalog/workspace.ts";
import type { Hints } from "../../../settings/hints.ts";
import { Settings } from "../../../settings/schema.ts";
import { storeFor } from "../../../settings/stores.ts";
import type { Session } from "../host/session.ts";
import { hasScreen, withScreen } from "../screen/open.ts";
import type { LoadToolkit } from "../screen/toolkit.ts";
import { Editor } from "./editor.ts";
import { findTab, tabsOf } from "./fields.ts";
import { showOverview } from "./overview.ts";
import { renderReport } from "./report.ts";
import type { Start } from "./start.ts";

interface Opening {
  session: Session;
  start: Start;
  hints: Hints;
  loadToolkit: LoadToolkit;
  workspace(): Promise<Workspace>;
  clearOverrides(): void;
}

export async function openSettings({ session, start, hints, loadToolkit, workspace, clearOverrides }: Opening) {
  const tabs = tabsOf(Settings.shape);
  const tab = start.tab === undefined ? undefined : findTab(tabs, start.tab);
  const current = await workspace();
  if (!hasScreen(session)) return renderReport(current, tab ? [tab] : tabs);

  const { invocation } = current;
  const hasProjectFile =
    invocation.trustsProject && existsSync(storeFor(tab?.prefix ?? "").pathOf(invocation, "project"));
  const scope = start.scope ?? (hasProjectFile ? "project" : "global");
  await withScreen(session, loadToolkit, (screen) =>
    showOverview(new Editor({ screen, hints, workspace, scope, clearOverrides }), tabs, tab ?? tabs[0]!),
  );
  return undefined;
}
