import { relative, sep } from "node:path";
import type { Situation } from "../../../shared/evidence/evidence.ts";
import type { Project } from "../../../shared/evidence/stack.ts";
import { isAdvertisable } from "../../../shared/records/kinds.ts";
import { filesMatching } from "../../../shared/selection/authors.ts";
import { hitsByPaths } from "../../../shared/selection/candidates.ts";
import { DEFAULT_LIMIT, selectWithoutModel } from "../../../shared/selection/select.ts";
import { activeViews, poolOf } from "../../catalog/views.ts";
import type { Conversation } from "../../conversation/conversation.ts";
import { pathModeOf } from "../../conversation/paths.ts";
import { isInside } from "../../lib/files.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { listingTagOf, namedIn, offerStartOf } from "./advertisement.ts";
import { type Offer, pickSkills } from "./pick.ts";
import type { Selector } from "./selector.ts";

export type { Offer };

/** The project is read from the start of a session, so only a prompt that comes with the start waits at all. */
const PROJECT_WAIT_MS = 300;

export const withoutModel: Selector = async (question) => selectWithoutModel(question);

export async function situationOf(
  prompt: string,
  { workspace, recent }: Conversation,
  reading: Promise<Project>,
): Promise<Situation> {
  const { prompts, files } = recent();
  const { cwd } = workspace.invocation;
  const touched = files.filter((path) => isInside(cwd, path)).map((path) => relative(cwd, path).replaceAll(sep, "/"));
  const project = (await finishesWithin(reading, PROJECT_WAIT_MS)) ? await reading : undefined;
  return { prompt, earlier: prompts, touched, project, root: cwd === sep ? "" : cwd + sep };
}

/**
 * What has become of a branch's offers. `lost` are those that come back without being scored: one that has moved to a
 * new version's location, and, after compaction, those that were used and the latest ones. `inFull` names those and the
 * ones that the model still sees. Any other must be likely again to be offered again.
 */
function earlierOffers({ workspace, history, sees }: Conversation, named: ReadonlySet<string>) {
  const lost: Offer[] = [];
  const inFull = new Set<string>();
  const read = new Set(history.read.map(({ name }) => name));
  const used = new Set([...history.loaded.keys(), ...read].slice(-DEFAULT_LIMIT));
  const readByName = history.named.values().filter(({ name }) => read.has(name));
  for (const { name, why } of [...history.advertised.values(), ...history.loaded.values(), ...readByName]) {
    const item = workspace.catalog.get(name);
    if (!item || !isAdvertisable(item) || inFull.has(name)) continue;
    // One that is out of the agent's reach was listed by its address.
    const isListed = sees(listingTagOf(item, pathModeOf(workspace))) || sees(listingTagOf(item, "hash"));
    const isSeen = isListed || (read.has(name) && named.has(name));
    const isLost = !isSeen && (used.has(name) || history.lastAdvertised.has(name) || sees(offerStartOf(name)));
    if (isLost) lost.push({ item, why });
    if (isSeen || isLost) inFull.add(name);
  }
  return { lost, inFull };
}

/** The situation's own picks, and the lost offers. `skipped` names what the model has in another way. */
export async function offersFor(
  situation: Situation,
  conversation: Conversation,
  select: Selector,
  skipped: ReadonlySet<string>,
): Promise<{ picks: Offer[]; lost: Offer[]; nextBest: Offer[] }> {
  const { workspace, notices } = conversation;
  const views = await activeViews(workspace.catalog, conversation.views);
  for (const { problem } of views) if (problem) notices.once(problem);
  const byName = namedIn(conversation.visible());
  const { lost, inFull } = earlierOffers(conversation, byName);
  const selection = await pickSkills(situation, workspace, {
    select,
    told: { inFull: inFull.union(skipped), byName },
    filter: poolOf(workspace.catalog, views),
  });
  return { ...selection, lost: lost.filter(({ item }) => !skipped.has(item.name)) };
}

/** In the middle of a run, the skills whose `paths` match a file that the agent has touched. */
export async function offersForFiles(
  { earlier = [], touched = [], ...rest }: Situation,
  conversation: Conversation,
  skipped: ReadonlySet<string>,
): Promise<Offer[]> {
  const { catalog } = conversation.workspace;
  if (hitsByPaths(catalog.pool(catalog.isOffered).shelves, touched).length === 0) return [];
  const situation = { ...rest, prompt: earlier.at(-1) ?? "", earlier: earlier.slice(0, -1), touched };
  const { picks } = await offersFor(situation, conversation, withoutModel, skipped);
  return picks.filter(({ item }) => filesMatching(item, touched).length > 0);
}
