import type { Workspace } from "../../../catalog/workspace.ts";
import { historyOf } from "../../../conversation/marker.ts";
import { lazily } from "../../../lib/lazily.ts";
import { renderStatus } from "../../../pipeline/diagnostics/status.ts";
import { allow, describeAsks } from "../../../settings/consent.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { type SettingsScreen, startOf } from "../settings-screen/start.ts";
import { viewChoicesOf } from "../view-choice.ts";

const loadReports = lazily(() => import("../../../pipeline/diagnostics/reports.ts"));
const loadDiagnosis = lazily(() => import("../../../pipeline/diagnostics/diagnose.ts"));
const loadAsks = lazily(() => import("../../../pipeline/diagnostics/asks.ts"));
const loadOlderTools = lazily(() => import("../older-tools.ts"));
const loadViews = lazily(() => import("./views.ts"));

interface Call {
  words: string[];
  workspace: Workspace;
  session: Session;
  command: string;
}

/** `/sluice`, which also answers to the name that users of pi-context-broker know. */
export function addSluice({ host, workspaceOf }: Runtime, settingsScreen: SettingsScreen): void {
  const status = async ({ workspace, session }: Call) => renderStatus(workspace, historyOf(session.markers()));
  const subcommands = new Map<string, (call: Call) => Promise<string | undefined>>(
    Object.entries({
      status,
      async doctor({ workspace, session }: Call) {
        const checks = await (await loadDiagnosis()).diagnose(workspace, {
          olderTools: await (await loadOlderTools()).olderTools(workspace.invocation, host.extensionPaths()),
          views: viewChoicesOf(session),
        });
        return (await loadReports()).renderChecks(checks);
      },
      refresh: (call: Call) => call.workspace.catalog.refresh().then(() => status(call)),
      sources: async ({ workspace }: Call) => (await loadReports()).renderSources(workspace),
      roots: async ({ workspace }: Call) => (await loadReports()).renderRoots(workspace),
      catalogs: async ({ workspace }: Call) => (await loadReports()).renderCatalogs(workspace),
      find: async ({ workspace, words, command }: Call) =>
        words.length > 0
          ? (await loadReports()).renderFind(workspace, words.join(" "))
          : `Usage: ${command} find WORDS`,
      explain: async ({ workspace, words, command }: Call) =>
        words.length > 0
          ? (await loadReports()).renderExplanation(workspace, words.join(" "))
          : `Usage: ${command} explain NAME`,
      views: async ({ workspace, session, command }: Call) =>
        (await loadViews()).listViews(workspace.catalog, session, command),
      view: async ({ workspace, session, words }: Call) =>
        (await loadViews()).useView(words, workspace.catalog, host, session),
      async allow({ workspace, session }: Call) {
        const asks = await (await loadAsks()).findAsks(workspace, host.skillPaths());
        if (asks.length === 0) return "This project asks for nothing that you have not allowed.";
        if (!(await session.confirm("Allow these?", describeAsks(asks)))) return "Nothing was allowed.";
        allow(workspace.invocation, asks);
        return "Allowed, until those settings or links change.";
      },
      settings: ({ session, words }: Call) => settingsScreen.open(session, startOf(words)),
    }),
  );

  for (const name of ["sluice", "context-broker"]) {
    host.addCommand({
      name,
      description:
        name === "sluice"
          ? "Skills: what was loaded and why, sources, Views, doctor and settings"
          : "The same as /sluice",
      subcommands: [...subcommands.keys()],
      async run(args, session) {
        const [verb = "", ...words] = args.split(/\s+/);
        const run = subcommands.get(verb.toLowerCase() || "status");
        if (!run) return `Usage: /${name} [${[...subcommands.keys()].join("|")}]`;
        const workspace = await workspaceOf(session);
        if (verb !== "settings") await workspace.catalog.prepare();
        return run({ words, workspace, session, command: `/${name}` });
      },
    });
  }
}
