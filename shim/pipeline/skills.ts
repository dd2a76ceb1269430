// The steps that load and offer skills.
import { TEAM } from "../../shared/activation/lookup.ts";
import { messageOf } from "../../shared/errors.ts";
import { markedLine } from "../../shared/marks.ts";
import { byTier } from "../../shared/selection/picks.ts";
import { pathModeOf } from "../conversation/paths.ts";
import { activate, loadedNames } from "../features/activation/activate.ts";
import { FETCH_WAIT_MS, restoreEvicted } from "../features/activation/direct-reads.ts";
import { type Loads, prepare, rechecked, reopen } from "../features/activation/prepare.ts";
import { renderReminder } from "../features/activation/render.ts";
import { loadRequired, missingNotes } from "../features/activation/required.ts";
import { withdrawalNotes } from "../features/activation/withdrawals.ts";
import { indexGuidance } from "../features/codebase/texts.ts";
import { type Offer, offersFor, offersForFiles, situationOf, withoutModel } from "../features/selection/offers.ts";
import { finishesWithin } from "../lib/waiting.ts";
import { compose } from "./compose.ts";
import { gatherForPrompt } from "./gathering.ts";
import type { Capabilities, OpenConversation, Step } from "./types.ts";

const LEAST_SELECTION_MS = 2000;

export const planSubmission: Step<"submit"> = async ({ text, accepted, progress }, conversation, agent) => {
  const { workspace, notices } = conversation;
  const endsAt = Date.now() + agent.promptMs;
  progress?.("Fetching the skill catalog");
  await workspace.catalog.prepare();
  const prepared = await prepare(text, workspace, { accepted, progress, mayRefuse: agent.refusesPrompts, endsAt });
  for (const warning of prepared.warnings) notices.once(warning);
  notices.review(workspace);

  const failures = prepared.failures.filter(({ blocks }) => blocks);
  if (failures.length > 0 && agent.refusesPrompts)
    return { failures, refusal: failures.map(({ query, reason }) => `${query}: ${markedLine(reason)}`).join("\n") };
  const opened = prepared.opened.filter(
    ({ query, record: { name } }) => !(query === `$${name}` && agent.native?.loaded.has(name)),
  );
  return { submitted: { ...prepared, opened, leftMs: Math.max(LEAST_SELECTION_MS, endsAt - Date.now()) } };
};

/** An agent that cannot wait for a file is offered only what is on disk, or what `sluice read` will fetch. */
async function readable(offers: Offer[], agent: Capabilities): Promise<Offer[]> {
  if (agent.waitsForFiles) return offers;
  const fetching = offers.map(
    ({ item, nameOnly }) => nameOnly || finishesWithin(item.open(), FETCH_WAIT_MS).catch(() => false),
  );
  const fetched = await Promise.all(fetching);
  return offers.filter((_, at) => fetched[at]);
}

const isOffering = ({ workspace }: OpenConversation, agent: Capabilities): boolean =>
  agent.takesOffers && workspace.settings.values["selection.enabled"];

/** What needs no offer, since the model has it or the agent offers it. */
const skippedNames = (opened: Loads["opened"], conversation: OpenConversation, agent: Capabilities): Set<string> =>
  loadedNames(opened, conversation)
    .union(agent.native?.offered ?? new Set<string>())
    .union(conversation.workspace.catalog.scoping.required);

/** What the repository requires comes first, unless it was asked for anyway. */
const withRequired = (required: Pick<Loads, "opened">, { opened, failures }: Loads): Loads => ({
  opened: [
    ...required.opened.filter(({ record }) => !opened.some((one) => one.record.location === record.location)),
    ...opened,
  ],
  failures,
});

const situationIn = (conversation: OpenConversation, prompt = "") =>
  situationOf(prompt, conversation, conversation.memory.projects.in(conversation.workspace.invocation.cwd));

async function choose(task: string, loads: Loads, conversation: OpenConversation, agent: Capabilities) {
  const { workspace, memory } = conversation;
  memory.nextBest = [];
  if (!isOffering(conversation, agent)) return [];
  const [situation] = await Promise.all([situationIn(conversation, task), workspace.catalog.check("offer")]);
  const select = memory.decisions.about("skills", conversation, agent.models);
  const skipped = skippedNames(loads.opened, conversation, agent);
  const { picks, lost, nextBest } = await offersFor(situation, conversation, select, skipped);
  memory.nextBest = nextBest;
  return readable([...picks, ...lost].sort(byTier), agent);
}

async function chooseForFiles(conversation: OpenConversation, agent: Capabilities): Promise<Offer[]> {
  if (!isOffering(conversation, agent)) return [];
  const { memory } = conversation;
  const tried = memory.triedFiles;
  memory.triedFiles = conversation.recent().files.join("\n");
  if (!memory.triedFiles || memory.triedFiles === tried) return [];
  const skipped = skippedNames([], conversation, agent);
  return readable(await offersForFiles(await situationIn(conversation), conversation, skipped), agent);
}

/** A fault in what the user did not ask for must not cost them what they did. */
const orLeftOut = <T>(work: Promise<T[]>, { notices }: OpenConversation): Promise<T[]> =>
  work.catch((error: unknown) => {
    notices.add(`something was left out: ${messageOf(error)}. Run \`sluice doctor\`.`);
    return [];
  });

export const planPrompt: Step<"prompt"> = async ({ text, submitted: earlier }, conversation, agent) => {
  const { workspace, notices } = conversation;
  const { submitted, ...refused } = earlier
    ? { submitted: earlier }
    : await planSubmission({ type: "submit", text }, conversation, agent);
  if (!submitted) return refused;

  const choosing = orLeftOut(choose(submitted.prose, submitted, conversation, agent), conversation);
  const [isChosen, required, gathered] = await Promise.all([
    finishesWithin(choosing, submitted.leftMs),
    loadRequired(conversation, submitted.leftMs),
    orLeftOut(gatherForPrompt(text, conversation, agent), conversation),
    agent.waitsForFiles || restoreEvicted(conversation),
  ]);
  // After the waits above, which may have brought word of a revocation.
  const loads = await rechecked(withRequired(required, submitted), workspace.catalog);
  const { blocks, ...activation } = await activate(loads, conversation);
  if (agent.rewindsUnseen) blocks.push(...activation.reused.map((one) => renderReminder(one, pathModeOf(workspace))));
  notices.review(workspace);
  for (const { query, reason } of loads.failures) notices.add(`${query} was not loaded. ${markedLine(reason)}`);

  const hints = [...gathered, indexGuidance(text, conversation.visible(), agent.hasIndex) ?? []].flat();
  const notes = [...withdrawalNotes(conversation), ...missingNotes(conversation, required.tried, loads.opened)];
  const parts = { notes, blocks, offers: isChosen ? await choosing : [], hints };
  return { ...activation, failures: loads.failures, ...compose({ ...activation, ...parts }, conversation, agent) };
};

export const planToolRound: Step<"tool-round"> = async ({ isOpening }, conversation, agent) => {
  const { workspace, memory } = conversation;
  const { values } = workspace.settings;
  // A long run is activity too, and must hear of a revocation.
  workspace.team?.keepCurrent();
  const isAdding = values["selection.cadence"] === "tool-round";
  const forFiles = await orLeftOut(chooseForFiles(conversation, agent), conversation);
  memory.nextBest = memory.nextBest.filter(({ item }) => !forFiles.some((one) => one.item.name === item.name));
  const offers = [...forFiles, ...(isAdding ? memory.nextBest.splice(0, values["selection.maxSkills"]) : [])];
  if (offers.length > 0) await workspace.catalog.check("offer");
  const hints = [...memory.hints].map((hint) => `<sluice-hint>${hint}</sluice-hint>`);
  memory.hints.clear();
  // What comes before the first prompt outlasts any rewind.
  const opened = isOpening ? (await loadRequired(conversation)).opened : [];
  const { blocks, loaded } = await activate({ opened, failures: [] }, conversation);
  return {
    loaded,
    ...compose({ notes: withdrawalNotes(conversation), blocks, loaded, offers, hints }, conversation, agent),
  };
};

/** The offers that were used or are still likely. With no prompt, the selector goes by those before it. */
async function chooseAgain(loads: Loads, conversation: OpenConversation, agent: Capabilities): Promise<Offer[]> {
  if (!isOffering(conversation, agent)) return [];
  const skipped = skippedNames(loads.opened, conversation, agent);
  const { picks, lost } = await offersFor(await situationIn(conversation), conversation, withoutModel, skipped);
  const wasOffered = ({ item, nameOnly }: Offer) => !nameOnly && conversation.history.advertised.has(item.name);
  return readable([...lost, ...picks.filter(wasOffered)], agent);
}

/** Gives back what the repository requires, what the run had loaded, and the offers that it may still need. */
export const planCompaction: Step<"compaction"> = async ({ requested }, conversation, agent) => {
  const { workspace } = conversation;
  await workspace.catalog.prepare();
  const others = requested.filter(
    ({ name, namespace }) => namespace !== TEAM || !workspace.catalog.scoping.required.has(name),
  );
  const loads = withRequired(...(await Promise.all([loadRequired(conversation), reopen(others, workspace)])));
  const { blocks, loaded } = await activate(loads, conversation);
  const offers = await orLeftOut(chooseAgain(loads, conversation, agent), conversation);
  const parts = {
    notes: withdrawalNotes(conversation),
    blocks: blocks.filter((one) => !conversation.sees(one)),
    loaded,
    offers,
  };
  // Nothing is chosen anew, so nothing is counted or marked.
  return { ...compose(parts, conversation, agent), offers: [] };
};

/** A check in the background ends after its prompt has gone, so the user hears its outcome now. */
export const planRunEnd: Step<"run-end"> = async (_, conversation) => {
  const { workspace, notices } = conversation;
  notices.review(workspace);
  for (const { forUser } of withdrawalNotes(conversation)) if (forUser) notices.once(forUser);
  return {};
};
