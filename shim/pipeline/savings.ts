// What a plan adds to a conversation, and the list of skills that the agent would have put there without Sluice.
import { TEAM } from "../../shared/activation/lookup.ts";
import { type Savings, SKILL_LIST_BYTES } from "../../shared/api/savings.ts";
import { activeView } from "../catalog/views.ts";
import { SYSTEM_GUIDANCE } from "./compose.ts";
import { SCOPED_TOOLS } from "./model-tools.ts";
import { TOOL_PARAMETERS } from "./tool-parameters.ts";
import type { AgentEvent, Capabilities, OpenConversation } from "./types.ts";

/** A narrow View of a large catalog is undercounted, so that a first prompt need not read every row. */
const ROWS_READ = 1000;

const bytesOf = (texts: string[]): number => Buffer.byteLength(texts.join(""));

/** Only what could have been offered counts, and nothing that the agent lists anyway. */
async function listBytes({ workspace, views }: OpenConversation, agent: Capabilities): Promise<number> {
  const { catalog, settings } = workspace;
  const team = workspace.team?.source;
  if (!team || team.isRefused || !agent.takesOffers || !settings.values["selection.enabled"]) return 0;
  const { includes } = await activeView(team, views.get(TEAM));
  let bytes = 0;
  for (const row of Iterator.from(team.rows()).take(ROWS_READ)) {
    if (!includes(row) || !catalog.isOffered(row, team) || agent.native?.offered.has(row.name)) continue;
    if (catalog.get(row.name)?.source !== team) continue;
    bytes += bytesOf(agent.listsNamesOnly ? [row.name] : [row.name, row.description]);
    if (bytes >= SKILL_LIST_BYTES) return SKILL_LIST_BYTES;
  }
  return bytes;
}

const toolBytes = ({ tools, hasSidecar }: Capabilities): number =>
  bytesOf(
    SCOPED_TOOLS.filter(
      ({ name }) => tools.includes(name) || (hasSidecar && tools.length > 0 && name.startsWith("context_")),
    ).map(({ name, description }) => JSON.stringify({ name, description, parameters: TOOL_PARAMETERS[name] })),
  );

/** Nothing if the user has opted out of usage counts. A loaded skill would have been loaded without Sluice too. */
export async function savingsOf(
  event: AgentEvent,
  texts: string[],
  conversation: OpenConversation,
  agent: Capabilities,
): Promise<Partial<Savings> | undefined> {
  if (!conversation.workspace.team?.usage) return undefined;
  const added = texts.filter((text) => !text.startsWith("<sluice-loaded"));
  // Without an id, every prompt looks like a conversation's first.
  if (event.type !== "prompt" || !conversation.id || conversation.recent().prompts.length > 0)
    return { skillsAdded: bytesOf(added) };
  return {
    skillsBaseline: await listBytes(conversation, agent),
    skillsAdded: bytesOf(agent.hasGuidance ? [...added, SYSTEM_GUIDANCE] : added),
    toolsAdded: toolBytes(agent),
  };
}
