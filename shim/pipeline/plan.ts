import { whyOf } from "../../shared/activation/requests.ts";
import { inTiers } from "../../shared/selection/picks.ts";
import { choiceOf, type Marker, markerOf } from "../conversation/marker.ts";
import { logOutcomes } from "../features/activation/log.ts";
import { countUses } from "../features/activation/usage.ts";
import { inBackground } from "../lib/waiting.ts";
import { planStart } from "./gathering.ts";
import { planDropped, planRequest, planSummary } from "./past-outputs.ts";
import { savingsOf } from "./savings.ts";
import { planCompaction, planPrompt, planRunEnd, planSubmission, planToolRound } from "./skills.ts";
import { planToolCall, planToolResult } from "./tools.ts";
import type { AgentEvent, Capabilities, OpenConversation, Plan, Step } from "./types.ts";

const STEPS: { [Type in AgentEvent["type"]]: Step<Type> } = {
  start: planStart,
  submit: planSubmission,
  prompt: planPrompt,
  "tool-call": planToolCall,
  "tool-result": planToolResult,
  "tool-round": planToolRound,
  compaction: planCompaction,
  "run-end": planRunEnd,
  request: planRequest,
  summary: planSummary,
  dropped: planDropped,
};

/**
 * The only place that decides what an agent is told.
 *
 * @example const { texts, notices } = await plan({ type: "prompt", text: "$deploy now" }, conversation, PLAIN_AGENT);
 */
export async function plan(
  event: AgentEvent,
  conversation: OpenConversation,
  capabilities: Capabilities,
): Promise<Plan> {
  const decided = await (STEPS[event.type] as Step<AgentEvent["type"]>)(event, conversation, capabilities);
  const nothing = { texts: [], spilled: [], loaded: [], reused: [], failures: [], offers: [], read: [] };
  // A count is not worth failing a prompt for.
  const savings = await savingsOf(event, decided.texts ?? [], conversation, capabilities).catch(() => undefined);
  return { ...nothing, ...decided, savings, notices: conversation.notices.take() };
}

/**
 * Counts and logs a plan that an agent is really being given, and fetches its offers ahead.
 * Gives the marker that the conversation is to keep, if anything was chosen.
 */
export function commit(planned: Plan, { workspace, notices, memory }: OpenConversation): Marker | undefined {
  const { loaded, offers, read } = planned;
  const { full = [], named } = inTiers(offers);
  const offered = full.map(({ item }) => item);
  const problem = logOutcomes(planned, workspace.settings.values);
  if (problem) notices.once(problem);
  countUses(workspace, planned, offered);
  workspace.team?.usage?.countBytes(planned.savings);
  if (loaded.length + offers.length + read.length === 0) return undefined;
  inBackground(memory.lifetime, () => Promise.allSettled(offered.map((one) => one.source.isLocal || one.open())));
  return markerOf({
    loaded: loaded.map((one) => choiceOf(one.record, whyOf(one))),
    advertised: full.map(({ item, why }) => choiceOf(item, why)),
    named: named?.map(({ item, why }) => choiceOf(item, why)),
    read: read.length > 0 ? read : undefined,
  });
}
