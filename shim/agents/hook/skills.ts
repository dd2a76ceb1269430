// `$name` and automatic selection for an agent that takes only a short text from its hook.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { markedLine } from "../../../shared/marks.ts";
import { activeViews, poolOf } from "../../catalog/views.ts";
import type { Workspace } from "../../catalog/workspace.ts";
import { choiceOf, type Turn } from "../../conversation/conversation.ts";
import { attributes } from "../../conversation/markup.ts";
import { activate } from "../../features/activation/activate.ts";
import { FETCH_WAIT_MS } from "../../features/activation/held.ts";
import { prepare } from "../../features/activation/prepare.ts";
import { whyOf } from "../../features/activation/requests.ts";
import { countPrompt } from "../../features/activation/usage.ts";
import { renderAdvertisement } from "../../features/selection/advertisement.ts";
import { earlierOffers, type Offer } from "../../features/selection/offers.ts";
import { pickSkills } from "../../features/selection/pick.ts";
import { decider } from "../../features/selection/round.ts";
import { finishesWithin } from "../../lib/waiting.ts";
import { skillsFoldersOf } from "../../manage/pull/folders.ts";
import type { Invocation } from "../../settings/places.ts";
import { configFolderOf } from "../folders.ts";
import type { HookAgent } from "./event.ts";
import type { Conversation } from "./session.ts";

const GUIDANCE = `Skills are written procedures for particular tasks. Those that may suit a request are listed in \
<sluice-skills>: if one fits, read the file at its location before you start. A <sluice-loaded> block holds a skill in \
full: follow it. Paths in a skill are relative to the folder of its location.`;

const bytesOf = (texts: string[]): number => Buffer.byteLength(texts.join("\n\n"));

/** Whether the agent has a skill of this name in its own folders, and so lists it by itself. */
function installedTest(agent: HookAgent, invocation: Invocation): (name: string) => boolean {
  if (!agent) return () => false;
  const folders = [
    ...[false, true].flatMap((global) => skillsFoldersOf(invocation, { agent, global })),
    ...(agent === "codex" ? [configFolderOf(agent, invocation), join(invocation.cwd, ".codex")] : []).map((root) =>
      join(root, "skills"),
    ),
  ];
  return (name) => folders.some((folder) => existsSync(join(folder, name, "SKILL.md")));
}

async function offersFor(
  task: string,
  workspace: Workspace,
  turn: Turn,
  isInstalled: (name: string) => boolean,
  covered: Set<string>,
) {
  const { catalog, settings } = workspace;
  if (!settings.values["selection.enabled"]) return { offers: [], warnings: [] };
  const views = await activeViews(catalog, new Map());
  const { lost, known } = earlierOffers(catalog, turn);
  const { picks, failure } = await pickSkills(task, workspace, {
    decide: decider(workspace),
    known: known.union(covered),
    pool: poolOf(views),
  });
  const wanted: Offer[] = [...picks, ...lost].filter(({ item }) => !covered.has(item.name) && !isInstalled(item.name));
  const fetched = await Promise.all(
    wanted.map(({ item }) => finishesWithin(item.open(), FETCH_WAIT_MS).catch(() => false)),
  );
  return {
    offers: wanted.filter((_, at) => fetched[at]),
    warnings: [...views.flatMap(({ problem }) => problem ?? []), ...(failure ? [`${failure}.`] : [])],
  };
}

interface Skills {
  /** Gives the texts within the room that is left, and notes what went. */
  fit(room: number): string[];
  warnings: string[];
  failures: string[];
}

/** Works out what a prompt is to be given. */
export async function skillsFor(
  prompt: string,
  agent: HookAgent,
  workspace: Workspace,
  conversation: Conversation,
): Promise<Skills> {
  const { turn } = conversation;
  const isInstalled = installedTest(agent, workspace.invocation);
  const prepared = await prepare(prompt, workspace);
  // Codex loads a skill of its own for a bare `$name`.
  const opened = prepared.opened.filter(
    ({ query, record }) => !(agent === "codex" && query === `$${record.name}` && isInstalled(record.name)),
  );
  const { blocks, covered, ...done } = await activate({ ...prepared, opened }, workspace.catalog, turn);
  const { offers, warnings } = await offersFor(prepared.prose, workspace, turn, isInstalled, covered);
  // A slow check may have ended meanwhile.
  if (opened.some(({ record }) => workspace.catalog.objectionTo(record)))
    return skillsFor(prompt, agent, workspace, conversation);

  function fit(room: number): string[] {
    const guidance = turn.sees(GUIDANCE) ? [] : [GUIDANCE];
    const listing = (count: number) =>
      count > 0
        ? [
            renderAdvertisement(
              offers.slice(0, count).map(({ item }) => item),
              "absolute",
            ),
          ]
        : [];
    const pointer = () => {
      const location = conversation.spill(blocks.join("\n\n"));
      return `<sluice-too-long ${attributes({ location })}>The user asked for skills that do not fit here. Read all of that file now, and follow it.</sluice-too-long>`;
    };
    const named = bytesOf([...guidance, ...blocks]) <= room ? blocks : [pointer()];
    let count = offers.length;
    while (count > 0 && bytesOf([...guidance, ...named, ...listing(count)]) > room) count--;

    const shown = offers.slice(0, count);
    countPrompt(
      workspace.catalog,
      done,
      shown.map(({ item }) => item),
    );
    if (blocks.length + count === 0) return [];
    conversation.add([...guidance, ...blocks, ...listing(count)], {
      loaded: done.loaded.map((one) => choiceOf(one.record, whyOf(one))),
      advertised: shown.map(({ item, why }) => choiceOf(item, why)),
    });
    return [...guidance, ...named, ...listing(count)];
  }
  return {
    fit,
    warnings: [...prepared.warnings, ...warnings],
    failures: prepared.failures.map(({ query, reason }) => `${query} was not loaded. ${markedLine(reason)}`),
  };
}
