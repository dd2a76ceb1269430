// Translates Pi's and OMP's events for the pipeline, and delivers its plans.

import type { Specifier } from "../../../shared/activation/resolver.ts";
import { newerFormat } from "../../../shared/errors.ts";
import { ENTRY_FORMAT } from "../../conversation/entry-format.ts";
import { specifierOf } from "../../features/activation/prepare.ts";
import { lazily } from "../../lib/lazily.ts";
import { inBackground } from "../../lib/waiting.ts";
import { SYSTEM_GUIDANCE } from "../../pipeline/compose.ts";
import { SKILL_SEARCH } from "../../pipeline/model-tools.ts";
import { commit, plan } from "../../pipeline/plan.ts";
import type { AgentEvent, Capabilities } from "../../pipeline/types.ts";
import { changesIn } from "../file-changes.ts";
import { MESSAGE_TYPE, type Session } from "./host/session.ts";
import { Refusal } from "./host/submission.ts";
import { adaptPastOutputs } from "./past-outputs.ts";
import type { Runtime } from "./runtime.ts";
import { transcriptOf } from "./transcript-lines.ts";

const loadMenu = lazily(() => import("./menu.ts"));

export function adapt(runtime: Runtime): void {
  const { host, memory, workspaceOf } = runtime;
  const accepted = new Map<string, Specifier>();
  /** What the prompts of the current run have loaded, in case it is compacted. */
  let requested: Specifier[] = [];
  let isInUse = false;
  let hasMenu = false;
  let hasHostSkills = false;

  /** With no source and no skills there is no tool and no guidance. Once there are, both stay. */
  async function open(session: Session) {
    const workspace = await workspaceOf(session);
    hasHostSkills ||= host.skillPaths().length > 0;
    if (!isInUse && (hasHostSkills || workspace.catalog.configured.some(({ id }) => id !== "host"))) {
      isInUse = true;
      runtime.addTool(SKILL_SEARCH);
    }
    return workspace;
  }

  /** Plans an event, and shows the user their part of the plan. */
  async function handle(event: AgentEvent, session: Session, limits: Partial<Capabilities> = {}, arriving = "") {
    const conversation = await runtime.conversationOf(session, arriving);
    const { workspace } = conversation;
    const planned = await plan(event, conversation, { ...runtime.capabilitiesOf(session, workspace), ...limits });
    const marker = commit(planned, conversation);
    runtime.tell(session, planned.notices);
    if (!planned.refusal) host.transcript.add(transcriptOf(planned, workspace));
    requested.push(...[...planned.loaded, ...planned.reused].map(specifierOf));
    const text = planned.texts.join("\n\n");
    return { ...planned, marker, addition: text ? { text, marker } : undefined };
  }

  host.onSessionStart(async (session) => {
    const { catalog, settings } = await open(session);
    if (isInUse && settings.values["selection.enabled"]) void memory.projects.in(session.cwd);
    inBackground(memory.lifetime, () => catalog.prepare());
    if (!session.isInteractive || hasMenu) return;
    hasMenu = true;
    const { addCompleter, referenceCompleter } = await loadMenu();
    addCompleter(
      session,
      referenceCompleter(async () => (await open(session)).catalog, accepted),
    );
  });

  host.onPrompt({
    async prepare(text, session, { progress, mayRefuse }) {
      await open(session);
      const event = { type: "submit", text, accepted, progress } as const;
      const { refusal, submitted } = await handle(event, session, { refusesPrompts: mayRefuse });
      if (refusal) throw new Refusal(refusal);
      accepted.clear();
      return async (current, arriving) => {
        const format = current.latestFormat();
        if (format > ENTRY_FORMAT)
          runtime.tellOnce(current, newerFormat("A choice stored in this conversation", format, ENTRY_FORMAT).message);
        return (await handle({ type: "prompt", text, submitted }, current, {}, arriving)).addition;
      };
    },
    addBetweenTurns: async (session) => (await handle({ type: "tool-round" }, session)).addition,
    restore: async (session) => (await handle({ type: "compaction", requested }, session)).addition?.text,
    onNewRun() {
      requested = [];
    },
    async systemPrompt(session) {
      const dropsHostSkills = (await open(session)).settings.values["selection.enabled"] && hasHostSkills;
      return isInUse ? { guidance: SYSTEM_GUIDANCE, dropsHostSkills } : undefined;
    },
  });

  host.onRunEnd(async (session) => {
    await handle({ type: "run-end" }, session);
    const { workspace, history } = await runtime.conversationOf(session);
    if (history.loaded.size + history.read.length === 0) return;
    // The model may finish before the catalog check does.
    inBackground(memory.lifetime, () =>
      workspace.catalog.check("lookup").then(() => handle({ type: "run-end" }, session)),
    );
  });

  host.beforeToolCall(async (tool, input, session) => {
    const planned = await handle(
      { type: "tool-call", tool, input, changes: changesIn(tool, input, session.cwd) },
      session,
    );
    if (planned.refusal) throw new Error(planned.refusal);
    if (planned.marker) host.remember(MESSAGE_TYPE, planned.marker);
    return planned.input;
  });

  host.onToolResult((given, session) => {
    const result = host.tools.own.has(given.tool) ? { ...given, isReport: true } : given;
    // A throw would let the original through, keys and all.
    return handle({ type: "tool-result", result }, session).then(
      ({ output }) => output,
      () => memory.sidecar.replace(result),
    );
  });
  // After that, so that a `!command` is redacted before it is kept.
  adaptPastOutputs(host, handle);
}
