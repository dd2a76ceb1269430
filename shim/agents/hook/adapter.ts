// Translates Claude Code's and Codex's events for the pipeline, and delivers its plans.

import { messageOf } from "../../../shared/errors.ts";
import { snapshotRootOf } from "../../catalog/snapshot-cache.ts";
import { surplusIn } from "../../catalog/snapshot-sweep.ts";
import { isOld } from "../../catalog/source.ts";
import { type Workspace, workspaceOpener } from "../../catalog/workspace.ts";
import { specifierOf } from "../../features/activation/prepare.ts";
import { CLI_ARGV } from "../../lib/package.ts";
import { startDetached } from "../../lib/process.ts";
import { Memory } from "../../pipeline/memory.ts";
import { commit, plan } from "../../pipeline/plan.ts";
import { type AgentEvent, type Capabilities, PLAIN_AGENT } from "../../pipeline/types.ts";
import { homeOf, type Invocation } from "../../settings/places.ts";
import { nativeSkillsOf } from "../skill-folders.ts";
import { type HookAgent, type HookEvent, REPLY_BYTES } from "./event.ts";
import { isRefreshDue, noteRefresh } from "./refresh.ts";
import { HookSession } from "./session.ts";

/** Claude Code sends the end of a background command or a subagent as a prompt, with the subagent's own words in it. */
const NOTIFICATION = /^\s*<task-notification>/;
/** Both agents allow a hook 60 s unless they are told otherwise. */
const PROMPT_MS = 50_000;

function eventsOf(
  { hook_event_name: name, source, prompt, tool_input }: HookEvent,
  session: HookSession,
): AgentEvent[] {
  if (name === "PostToolUse") return [{ type: "tool-call", tool: "", input: Object(tool_input) }];
  if (name === "UserPromptSubmit")
    return [NOTIFICATION.test(prompt) ? { type: "tool-round" } : { type: "prompt", text: prompt }];
  const { requested } = session;
  return [{ type: "start" }, source === "compact" ? { type: "compaction", requested } : { type: "tool-round" }];
}

function capabilitiesOf(agent: HookAgent, invocation: Invocation): Capabilities {
  const offered = agent ? nativeSkillsOf(agent, invocation) : new Set<string>();
  const native = { offered, loaded: agent === "codex" ? offered : new Set<string>() };
  return { ...PLAIN_AGENT, replyBytes: REPLY_BYTES, promptMs: PROMPT_MS, waitsForFiles: false, native };
}

/** Starts `sluice refresh` if a check or an eviction is due, or if this process will exit before its own check ends. */
function refreshIfDue({ catalog, invocation }: Workspace): void {
  const home = homeOf(invocation);
  const isCutShort = catalog.isChecking;
  if (!isCutShort && !isRefreshDue(home)) return;
  noteRefresh(home);
  const isStale = catalog.configured.some((one) => isOld(one.status().checkedAt));
  if (isCutShort || isStale || surplusIn(snapshotRootOf(home)).length > 0)
    startDetached([...CLI_ARGV, "refresh"], { cwd: invocation.cwd });
}

/** What one event adds to the model's context, and what the user is told. */
export async function replyTo(event: HookEvent, agent: HookAgent, invocation: Invocation, signal: AbortSignal) {
  const workspace = await workspaceOpener(signal)(invocation);
  const isStart = event.hook_event_name === "SessionStart";
  // A subagent's events have its parent's session.
  const id = [event.session_id, event.agent_id ?? []].flat().join("/");
  const session = new HookSession(id, workspace, new Memory(signal), isStart ? event.source : undefined);
  if (isStart) session.sweep();

  const capabilities = capabilitiesOf(agent, workspace.invocation);
  const events = eventsOf(event, session);
  const plans = [];
  for (const one of events) {
    const planned = await plan(one, session, capabilities);
    capabilities.replyBytes -= Buffer.byteLength(`${planned.texts.join("\n\n")}\n\n`);
    plans.push(planned);
  }
  const texts = plans.flatMap((one) => one.texts);
  try {
    const markers = plans.flatMap((one) => commit(one, session) ?? []);
    const requested = plans.flatMap(({ loaded, reused }) => [...loaded, ...reused]).map(specifierOf);
    const given = [...texts, ...plans.flatMap(({ spilled }) => spilled)];
    const prompt = events[0]?.type === "prompt" ? event.prompt : undefined;
    if (isStart || prompt !== undefined) await session.keepEvidence(prompt);
    session.save(given, markers, prompt === undefined ? undefined : requested);
    refreshIfDue(workspace);
  } catch (error) {
    session.notices.add(`This session's state was not saved, so skills may be repeated. ${messageOf(error)}`);
  }
  const notices = [...plans.flatMap((one) => one.notices), ...session.notices.take()];
  return { forModel: texts.join("\n\n"), forUser: notices.map((notice) => `Sluice: ${notice}`).join("\n") };
}
