import { stem } from "porter2";
import { technologiesIn, technologyNamed } from "../evidence/stack.ts";
import { type Task, tasksNamedBy } from "../evidence/tasks.ts";
import type { Technology } from "../evidence/technologies.ts";
import { splitExclusions } from "../ranking/exclusions.ts";
import { chunksIn, termsIn, tokensOf } from "../ranking/terms.ts";
import type { Traits } from "../records/traits.ts";

/** What the selector reads of a skill. */
export interface Skill extends Pick<Traits, "paths" | "negativeExamples"> {
  name: string;
  description: string;
}

/** A skill's name and description, taken apart. */
export interface Profile {
  /** The terms of its name that say what it is about, technologies aside. */
  subjects: string[];
  /** All the terms of its name. */
  nameTerms: string[];
  /** The common tasks that it is named for. */
  tasks: Task[];
  /** The technologies in its name. */
  named: Technology[];
  /** Those in its description, if its name has none. */
  described: Technology[];
  descriptionTerms: Set<string>;
  terms: Set<string>;
}

/** Words that authors put in a name whatever the skill is about. */
const GENERIC = new Set(
  `expert pro master mastery specialist engineer engineering developer development dev senior guide guidelines patterns
  best practices standards skill toolkit tools helper assistant workflow advanced modern essentials fundamentals
  principles strategy code coding`
    .split(/\s+/)
    .map(stem),
);

const MAX_CACHED = 4096;
const cache = new Map<string, { description: string; profile: Profile }>();

/** For after work that has filled the cache with skills which no prompt is likely to need again. */
export const forgetProfiles = (): void => cache.clear();

function takeApart({ name, description }: Skill): Profile {
  const nameTerms = termsIn(name);
  const { included } = splitExclusions(description);
  const descriptionTerms = new Set(termsIn(included));
  const [subjects, named]: [string[], Technology[]] = [[], []];
  for (const part of chunksIn(name)) {
    const technology = technologyNamed(part);
    if (technology) named.push(technology);
    else for (const { term } of tokensOf(part)) if (!GENERIC.has(term)) subjects.push(term);
  }
  const terms = new Set(descriptionTerms);
  for (const term of nameTerms) terms.add(term);
  const described = named.length > 0 ? [] : [...technologiesIn(included)];
  return { subjects, nameTerms, tasks: tasksNamedBy(nameTerms), named, described, descriptionTerms, terms };
}

export function profileOf(skill: Skill): Profile {
  const cached = cache.get(skill.name);
  if (cached?.description === skill.description) return cached.profile;
  if (cache.size >= MAX_CACHED) cache.clear();
  const profile = takeApart(skill);
  cache.set(skill.name, { description: skill.description, profile });
  return profile;
}

/** Several times quicker than `Set.intersection`, and a pick makes hundreds of these. */
export function termsInBoth(a: ReadonlySet<string>, b: ReadonlySet<string>): string[] {
  if (a.size > b.size) return termsInBoth(b, a);
  const both: string[] = [];
  for (const term of a) if (b.has(term)) both.push(term);
  return both;
}
