import type { Workspace } from "../../../catalog/workspace.ts";
import { historyOf } from "../../../conversation/marker.ts";
import { lazily } from "../../../lib/lazily.ts";
import { renderStatus } from "../../../pipeline/diagnostics/status.ts";
import { allow, describeAsks } from "../../../settings/consent.ts";
import type { Session } from "../host/session.ts";
import type { Runtime } from "../runtime.ts";
import { openSettings, startOf } from "../settings-screen/start.ts";
import { viewChoicesOf } from "../view-choice.ts";

const loadReports = lazily(() => import("../../../pipeline/diagnostics/reports.ts"));
const loadDiagnosis = lazily(() => import("../../../pipeline/diagnostics/diagnose.ts"));
const loadAsks = lazily(() => import("../../../pipeline/diagnostics/asks.ts"));
const loadOlderTools = lazily(() => import("../older-tools.ts"));
const loadFeedback = lazily(() => import("./feedback.ts"));
const loadViews = lazily(() => import("./views.ts"));

const NAMES = {
  sluice: "Skills: what was loaded and why, sources, Views, feedback, doctor and settings",
  "context-broker": "The same as /sluice",
};
const NEEDS_WORDS: Record<string, string> = { find: "WORDS", explain: "NAME" };

type Subcommand = (
  workspace: Workspace,
  session: Session,
  words: string[],
  command: string,
) => Promise<string | undefined>;

/** `/sluice`, which also answers to the name that users of pi-context-broker know. */
export function addSluice(runtime: Runtime): void {
  const { host, workspaceOf } = runtime;
  const status: Subcommand = async (workspace, session) => renderStatus(workspace, historyOf(session.markers()));
  const subcommands: Record<string, Subcommand> = {
    status,
    async doctor(workspace, session) {
      const olderTools = await (await loadOlderTools()).olderTools(workspace.invocation, host.extensionPaths());
      const checks = await (await loadDiagnosis()).diagnose(workspace, { olderTools, views: viewChoicesOf(session) });
      return (await loadReports()).renderChecks(checks);
    },
    refresh: (workspace, ...rest) => workspace.catalog.refresh().then(() => status(workspace, ...rest)),
    sources: async (workspace) => (await loadReports()).renderSources(workspace),
    roots: async (workspace) => (await loadReports()).renderRoots(workspace),
    catalogs: async (workspace) => (await loadReports()).renderCatalogs(workspace),
    find: async (workspace, _, words) => (await loadReports()).renderFind(workspace, words.join(" ")),
    explain: async (workspace, _, words) => (await loadReports()).renderExplanation(workspace, words.join(" ")),
    views: async ({ catalog }, session, _, command) => (await loadViews()).listViews(catalog, session, command),
    view: async ({ catalog }, session, words) => (await loadViews()).useView(words, catalog, host, session),
    feedback: async (workspace, _, words, command) => (await loadFeedback()).giveFeedback(workspace, words, command),
    async allow(workspace, session) {
      const asks = await (await loadAsks()).findAsks(workspace, host.skillPaths());
      if (asks.length === 0) return "This project asks for nothing that you have not allowed.";
      if (!(await session.confirm("Allow these?", describeAsks(asks)))) return "Nothing was allowed.";
      allow(workspace.invocation, asks);
      return "Allowed, until those settings or links change.";
    },
    settings: (_, session, words) => openSettings(runtime, session, startOf(words)),
  };

  const verbs = Object.keys(subcommands);
  for (const [name, description] of Object.entries(NAMES)) {
    host.addCommand({
      name,
      description,
      subcommands: verbs,
      async run(args, session) {
        const [first = "", ...words] = args.split(/\s+/);
        const verb = first.toLowerCase() || "status";
        if (!verbs.includes(verb)) return `Usage: /${name} [${verbs.join("|")}]`;
        if (words.length === 0 && NEEDS_WORDS[verb]) return `Usage: /${name} ${verb} ${NEEDS_WORDS[verb]}`;
        const workspace = await workspaceOf(session);
        if (verb !== "settings") await workspace.catalog.prepare();
        return subcommands[verb]!(workspace, session, words, `/${name}`);
      },
    });
  }
}
