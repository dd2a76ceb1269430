// The steps that point to outside context sources, or ask them.
import type { GatherContext } from "../features/gather/requests.ts";
import { describeSources } from "../features/gather/sources.ts";
import { lazily } from "../lib/lazily.ts";
import { CLI_ARGV, shellLine } from "../lib/package.ts";
import { storageOver } from "./storage.ts";
import type { Capabilities, OpenConversation, Step } from "./types.ts";

export const GATHER_TOOL = "context_gather";
export const loadGathering = lazily(() => import("../features/gather/requests.ts"));

export function gatherContextOf(
  conversation: OpenConversation,
  agent: Capabilities,
  stop?: AbortSignal,
): GatherContext {
  const { id, workspace, memory } = conversation;
  const storage = storageOver((task, texts) => memory.sidecar.run(task, conversation, { texts }));
  const signal = AbortSignal.any([memory.lifetime, stop ?? []].flat());
  return { workspace, sessionId: id, storage: agent.hasSidecar ? storage : undefined, signal };
}

const commandFor = ({ id }: OpenConversation, sources: string[]): string =>
  `${shellLine([...CLI_ARGV, "gather", `--session=${id}`, ...sources.map((one) => `--source=${one}`)])} -- 'QUERY'`;

/** An agent that has the tool learns of the sources from its description. */
export const planStart: Step<"start"> = async (_, conversation, agent) => {
  const installed = conversation.memory.gatherSources.in(conversation.workspace);
  if (installed.length === 0 || agent.tools.includes(GATHER_TOOL)) return {};
  const command = commandFor(conversation, []);
  return {
    texts: [`These context sources are available: ${describeSources(installed)}. To ask them, run: ${command}`],
  };
};

/** With no outside source installed, no prompt is looked at. Only an agent with the tool has the time to ask one. */
export async function gatherForPrompt(prompt: string, conversation: OpenConversation, agent: Capabilities) {
  const installed = conversation.memory.gatherSources.in(conversation.workspace);
  if (installed.length === 0) return [];
  const hasTool = agent.tools.includes(GATHER_TOOL);
  return (await loadGathering()).forPrompt(prompt, installed, gatherContextOf(conversation, agent), {
    mayAsk: hasTool,
    howToAsk: (sources) => (hasTool ? `call ${GATHER_TOOL}.` : `run: ${commandFor(conversation, sources)}`),
  });
}
