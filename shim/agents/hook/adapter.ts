// Translates the events of Claude Code, Codex and Gemini CLI for the pipeline, and delivers its plans.

import { messageOf } from "../../../shared/errors.ts";
import { HOOK_REPLY_BYTES } from "../../../shared/limits.ts";
import { marked } from "../../../shared/marks.ts";
import { workspaceOpener } from "../../catalog/workspace.ts";
import { Memory } from "../../pipeline/memory.ts";
import { plan } from "../../pipeline/plan.ts";
import { type AgentEvent, type Capabilities, PLAIN_AGENT, type Plan } from "../../pipeline/types.ts";
import { homeOf } from "../../settings/places.ts";
import { changesIn } from "../file-changes.ts";
import { noteCall } from "./calls.ts";
import type { Client, Reply } from "./client.ts";
import { claude } from "./clients/claude.ts";
import { codex } from "./clients/codex.ts";
import { gemini } from "./clients/gemini.ts";
import type { HookEvent } from "./event.ts";
import { hasFalseEnd } from "./false-end.ts";
import { inputOf, ownToolOf, type Phase, phaseOf, toolOf } from "./names.ts";
import { type OpenSession, openSession } from "./open-session.ts";
import { refreshIfDue } from "./refresh.ts";
import type { HookAgent } from "./registration.ts";
import { toolsOfSubagent } from "./subagents.ts";

const CLIENTS: Record<HookAgent, Client> = { claude, codex, gemini };
/** An agent that has Claude Code's events, and of which nothing else is known. */
const OTHER: Client = { ...claude, capabilities: () => ({ replyBytes: HOOK_REPLY_BYTES }), resultOf: () => undefined };

/** Well within the 20 s that setup gives a hook. One that runs out says nothing, and lets a result through, keys and all. */
const WORK_MS = 14_000;

const SKILL_TOOLS = ["skill_read", "skill_search"];
/** What it takes to get at the rest of an output from its receipt. */
const SIDECAR_TOOLS = ["context_search", "context_get"];

interface Turn extends OpenSession {
  event: HookEvent;
  client: Client;
  /** Plans one of our events, in the room that earlier ones have left. */
  run(event: AgentEvent, limits?: Partial<Capabilities>): Promise<Plan>;
  /** What has been planned for the model so far. */
  context(): string;
}

/** Each plans what one kind of event stands for. What it gives is added to a reply that has the planned text. */
const HANDLERS: Record<Phase, (turn: Turn) => Promise<Reply | undefined>> = {
  async start({ event, session, run }) {
    session.begin(event.source);
    await run({ type: "start" });
    await run(
      event.source === "compact"
        ? { type: "compaction", requested: session.requested }
        : { type: "tool-round", isOpening: true },
    );
    await session.keepEvidence();
    return undefined;
  },

  async "subagent-start"({ session, run }) {
    session.beginSubagent();
    await run({ type: "start" });
    return undefined;
  },

  async prompt({ event, client, session, run }) {
    const text = client.promptOf(event.prompt);
    await run(text === undefined ? { type: "tool-round" } : { type: "prompt", text });
    if (text !== undefined) await session.keepEvidence(text);
    return undefined;
  },

  async "before-tool"({ event, client, session, address, run, context }) {
    const [tool, input] = [toolOf(event.tool_name), inputOf(event.tool_name, event.tool_input)];
    const { invocation } = session.workspace;
    const own = ownToolOf(event.tool_name);
    if (own) {
      noteCall(homeOf(invocation), invocation.cwd, { tool: own, input: event.tool_input, ...address });
      return undefined;
    }
    if (tool === "task") {
      if (!client.delegate || typeof input.prompt !== "string") return undefined;
      await run({ type: "prompt", text: input.prompt });
      return context() ? client.delegate(`${input.prompt}\n\n${context()}`, event) : undefined;
    }
    const changes = changesIn(tool, input, event.cwd ?? invocation.cwd);
    const { refusal, isAllowed } = await run({ type: "tool-call", tool, input, changes }, { waitsForFiles: true });
    if (refusal) return client.refuse(refusal);
    return isAllowed ? { hookSpecificOutput: { permissionDecision: "allow" } } : undefined;
  },

  async "after-tool"({ event, client, session, isCompacted, run, context }) {
    const [tool, input] = [toolOf(event.tool_name), inputOf(event.tool_name, event.tool_input)];
    // Our own tools give stored output, which is redacted, and skills, which are to be read whole.
    const replaceable = ownToolOf(event.tool_name) ? undefined : client.resultOf(event);
    const given = replaceable && { tool, input, details: undefined, copies: [], ...replaceable.result };
    const result = given && {
      ...given,
      isReport: given.isReport || tool === "task",
      signal: AbortSignal.timeout(WORK_MS),
    };
    const { output } = (result && (await run({ type: "tool-result", result }))) ?? {};
    // Nothing that fails from here on may let the original through.
    try {
      if (isCompacted) await run({ type: "compaction", requested: session.requested });
      await run({ type: "tool-call", tool, input, hasFalseEnd: tool === "bash" && hasFalseEnd(event.error) });
      await run({ type: "tool-round" });
    } catch (error) {
      session.notices.once(`something was left out: ${messageOf(error)}. Run \`sluice doctor\`.`);
    }
    return output && replaceable?.replace(output, context());
  },
};

/** The answer to one event, if it needs any. */
export async function replyTo(
  event: HookEvent,
  { agent, hasMcp }: { agent?: HookAgent; hasMcp: boolean },
  signal: AbortSignal,
): Promise<Reply | undefined> {
  const [client, phase] = [agent ? CLIENTS[agent] : OTHER, phaseOf(event.hook_event_name)!];
  // The event's folder follows the model's `cd`. Gemini CLI sets this variable too.
  const cwd = (agent !== "codex" && process.env.CLAUDE_PROJECT_DIR) || event.cwd || process.cwd();
  const workspace = await workspaceOpener(signal)({
    env: process.env,
    cwd,
    agent: agent ?? "hook",
    trustsProject: true,
  });
  const opened = openSession(event, agent, workspace, new Memory(signal));
  const { session, subagentType } = opened;
  const served = hasMcp ? [...SKILL_TOOLS, ...SIDECAR_TOOLS] : [];
  const isLimited = subagentType && (agent === "claude" || agent === "gemini");
  const tools = isLimited ? toolsOfSubagent(agent, subagentType, served, workspace.invocation) : served;
  const capabilities: Capabilities = {
    ...PLAIN_AGENT,
    promptMs: WORK_MS,
    waitsForFiles: false,
    replacesResults: true,
    hasSidecar: SIDECAR_TOOLS.every((tool) => tools.includes(tool)) && workspace.settings.values["sidecar.enabled"],
    tools,
    ...client.capabilities(workspace.invocation),
  };

  const plans: Plan[] = [];
  const context = () => plans.flatMap(({ texts }) => texts).join("\n\n");
  async function run(one: AgentEvent, limits?: Partial<Capabilities>): Promise<Plan> {
    const replyBytes = capabilities.replyBytes - Buffer.byteLength(context() && `${context()}\n\n`);
    const planned = await plan(one, session, { ...capabilities, replyBytes, ...limits });
    session.add(one, planned);
    plans.push(planned);
    return planned;
  }
  const reply = await HANDLERS[phase]({ ...opened, event, client, run, context });
  try {
    opened.save();
    refreshIfDue(workspace);
  } catch (error) {
    session.notices.add(`This session's state was not saved, so skills may be repeated. ${messageOf(error)}`);
  }

  const notices = [...plans.flatMap((one) => one.notices), ...session.notices.take()];
  const systemMessage = notices.map((notice) => `Sluice: ${marked(notice)}`).join("\n") || undefined;
  // Before a call, the text is for a subagent, and has gone into its task.
  const additionalContext = (phase !== "before-tool" && (client.encode?.(context()) ?? context())) || undefined;
  if (!reply && !additionalContext) return systemMessage ? { systemMessage } : undefined;
  const hookSpecificOutput = { hookEventName: event.hook_event_name, additionalContext, ...reply?.hookSpecificOutput };
  return { ...reply, hookSpecificOutput, systemMessage };
}
