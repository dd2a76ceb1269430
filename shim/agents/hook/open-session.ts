// Finds the conversation that an event belongs to, and what has become of it since the last one.
import { digestOf } from "../../catalog/hook-folders.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { statOf } from "../../lib/files.ts";
import type { Memory } from "../../pipeline/memory.ts";
import type { HookEvent } from "./event.ts";
import { phaseOf, toolOf } from "./names.ts";
import type { HookAgent } from "./registration.ts";
import { type Address, HookSession, TASKS } from "./session.ts";
import { hasRemovals, textInView } from "./transcript.ts";

export interface OpenSession {
  session: HookSession;
  address: Address;
  /** It has lost messages, and no event has said so. */
  isCompacted?: boolean;
  /** The type of subagent that the reply is for. */
  subagentType?: string;
  save(): void;
}

/** Of an outline, all but the digest on its first line. */
const tagsOf = (outline: string): string[] => outline.split("\n").slice(1);

/** Drops the texts that Gemini CLI's transcript no longer has, and says whether it had lost any message. */
function catchUp(session: HookSession, transcript: string): boolean {
  if (!hasRemovals(transcript, session.last("transcriptAt") ?? 0)) return false;
  const inView = textInView(transcript);
  const isKept = (tags: string[]) => tags.length > 0 && tags.every((tag) => inView.includes(tag));
  session.note({ drops: "texts", texts: session.visible().filter((outline) => isKept(tagsOf(outline))) });
  return true;
}

/** Codex goes on from a rewind in a new file, and does not say how far back that starts. */
function followRollout(session: HookSession, rollout: string): void {
  const last = session.last("rollout");
  if (last !== rollout) session.note(last ? { rollout, drops: "texts" } : { rollout });
}

export function openSession(
  event: HookEvent,
  agent: HookAgent | undefined,
  workspace: Workspace,
  memory: Memory,
): OpenSession {
  const { session_id, agent_id, agent_type, tool_input, transcript_path: transcript = "" } = event;
  const [phase, isTask] = [phaseOf(event.hook_event_name), toolOf(event.tool_name) === "task"];
  const open = (subagent: string | undefined, isBlank = false) => {
    const address = { session: session_id, subagent };
    return { address, session: new HookSession(address, workspace, memory, isBlank) };
  };
  const own = open(agent_id);
  const ofTasks = (subagentType: string, isBlank: boolean): OpenSession => {
    const tasks = open(TASKS, isBlank);
    return { ...tasks, subagentType, save: () => [own, tasks].forEach(({ session }) => void session.save()) };
  };
  const withWatch = (transcriptAt?: number) => () => {
    own.session.save();
    own.session.watch(transcriptAt);
  };

  // A Gemini CLI subagent's events look like its parent's, so they are known by coming while a task is out.
  const awaited = own.session.last("awaits") ?? "";
  const isHandingOut = phase === "before-tool" && isTask;
  const isStillOut = !isTask && (phase === "before-tool" || phase === "after-tool");
  const called = String(tool_input.subagent_type ?? tool_input.agent_name ?? "general-purpose");
  const awaits = isHandingOut ? called : isStillOut ? awaited : "";
  if (agent === "gemini" && awaits !== awaited) own.session.note({ awaits });
  if (isHandingOut) return ofTasks(called, true);
  if (agent === "codex" && phase === "start" && transcript) followRollout(own.session, digestOf(transcript));
  if (agent !== "gemini") return { ...own, subagentType: agent_type, save: withWatch() };
  if (awaits) return ofTasks(awaits, false);
  // Nothing can be given back before a call.
  if (phase === "before-tool") return { ...own, save: () => own.session.save() };

  const transcriptAt = statOf(transcript)?.size ?? 0;
  const isCompacted = catchUp(own.session, transcript);
  if (isCompacted || phase === "prompt") own.session.note({ transcriptAt });
  return { ...own, isCompacted, save: withWatch(transcriptAt) };
}
