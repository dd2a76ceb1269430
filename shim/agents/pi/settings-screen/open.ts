import { existsSync } from "node:fs";
import { KEYS, schemaOf } from "../../../settings/schema.ts";
import { storeFor } from "../../../settings/stores.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { hasScreen, withScreen } from "../screen/open.ts";
import { Editor } from "./editor.ts";
import { findTab, tabsOf } from "./fields.ts";
import { hintsFor } from "./hints.ts";
import { showOverview } from "./overview.ts";
import { renderReport } from "./report.ts";
import type { Start } from "./start.ts";

export async function showSettings(
  runtime: Runtime,
  session: Session,
  start: Start,
  hints = hintsFor(runtime, session),
) {
  const tabs = tabsOf(Object.fromEntries(KEYS.map((key) => [key, schemaOf(key)])));
  const tab = start.tab === undefined ? undefined : findTab(tabs, start.tab);
  const current = await runtime.workspaceOf(session);
  if (!hasScreen(session)) return renderReport(current, tab ? [tab] : tabs);

  const { invocation } = current;
  const hasProjectFile =
    invocation.trustsProject && existsSync(storeFor(tab?.prefix ?? "").pathOf(invocation, "project"));
  const scope = start.scope ?? (hasProjectFile ? "project" : "global");
  await withScreen(session, runtime.loadToolkit, (screen) =>
    showOverview(new Editor(screen, scope, hints, runtime, session), tabs, tab ?? tabs[0]!),
  );
  return undefined;
}
