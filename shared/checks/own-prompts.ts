// Tries the prompts that a skill lists through the selector, as the first prompt of a session outside any project.
import type { Contender, PromptResult } from "../api/checks.ts";
import { mapInSlices, NO_PAUSE } from "../pauses.ts";
import { type Match, type Shelf, sharedWords, shelfOf } from "../ranking/rank.ts";
import type { Pool } from "../selection/candidates.ts";
import { MIN_POOL, offerQuestion } from "../selection/offers.ts";
import type { Skill } from "../selection/profile.ts";
import { selectWithoutModel } from "../selection/select.ts";

export type OwnPrompt = Pick<PromptResult, "name" | "prompt" | "isWanted">;

const PROMPTS_BETWEEN_PAUSES = 2;

export const promptsOf = ({
  name,
  examples,
  negativeExamples = [],
}: Pick<Contender, "name" | "examples" | "negativeExamples">): OwnPrompt[] => [
  ...examples.map((prompt) => ({ name, prompt, isWanted: true })),
  ...negativeExamples.map((prompt) => ({ name, prompt, isWanted: false })),
];

export const passes = ({ isWanted, offer, ahead }: PromptResult): boolean =>
  isWanted ? offer === "full" && ahead.length === 0 : offer === "none";

/** Blank skills that make up the smallest pool that is judged. Among very few, a word that two have would count for nothing. */
function paddingFor(shelves: readonly Shelf<unknown>[]): Shelf<never> {
  const length = MIN_POOL.without - shelves.reduce((size, { segment }) => size + segment.keys.length, 0);
  const { segment } = shelfOf(Array.from({ length }, () => ({ name: "", description: "" })));
  return { segment, itemOf: () => undefined };
}

function outcomeOf<Key>(pool: Pool<Key, Skill>, { name, prompt }: OwnPrompt) {
  const question = offerQuestion({ prompt }, pool, { inFull: new Set() }, { hasModel: false, minPool: 0 });
  let ranked: Match<Skill>[] = [];
  const { picks } = selectWithoutModel({
    ...question,
    rank(depth) {
      ranked = question.rank(depth);
      return ranked;
    },
  });
  const place = ranked.findIndex(({ item }) => item.name === name);
  const better = new Set((place < 0 ? ranked : ranked.slice(0, place)).map(({ item }) => item));
  const own = picks.find(({ item }) => item.name === name);
  return {
    offer: own ? (own.nameOnly ? "name" : "full") : "none",
    why: ranked[place]?.why() ?? (ranked.some(({ score }) => score > 0) ? "others match better" : sharedWords([])),
    ahead: picks
      .filter(({ item, nameOnly }) => !nameOnly && better.has(item))
      .map(({ item, why }) => ({ name: item.name, why })),
  } satisfies Partial<PromptResult>;
}

/** What each prompt gets. A small pool is judged like any other, though an agent would be offered all of it. */
export function tryPrompts<Key>(
  pool: Pool<Key, Skill>,
  prompts: readonly OwnPrompt[],
  pause = NO_PAUSE,
): Promise<PromptResult[]> {
  const padding = paddingFor(pool.shelves);
  return mapInSlices(prompts, PROMPTS_BETWEEN_PAUSES, pause, (own) => {
    const shelves = [...pool.shelves, padding];
    const result = { ...own, ...outcomeOf({ shelves, describe: pool.describe }, own) };
    if (own.isWanted) return result;
    // A negative example rules out its own words, so it passes. A rewording meets the selector without that rule.
    const describe = (item: Key) => {
      const skill = pool.describe(item);
      return skill.name === own.name ? { ...skill, negativeExamples: undefined } : skill;
    };
    const { offer, why } = outcomeOf({ shelves, describe }, own);
    return { ...result, ahead: [], ...(offer === "full" && { drawnBy: why }) };
  });
}
