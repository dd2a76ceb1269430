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

/** Words that authors put in a name whatever the skill is about. */
const GENERIC = new Set(
  `expert pro master mastery specialist engineer engineering developer development dev senior guide guidelines patterns
  best practices standards skill toolkit tools helper assistant workflow advanced modern essentials fundamentals
  principles strategy code coding`
    .split(/\s+/)
    .map(stem),
);

/** A skill's name and description, taken apart. */
export class Profile {
  readonly description: string;
  /** The terms of its name that say what it is about, technologies aside. */
  readonly subjects: string[] = [];
  /** All the terms of its name. */
  readonly nameTerms: string[];
  /** The common tasks that it is named for. */
  readonly tasks: Task[];
  /** The technologies in its name. */
  readonly named: Technology[] = [];
  /** Those in its description, if its name has none. */
  readonly described: Technology[];
  /** Its description, less what that says it is not for. */
  readonly #purpose: string;
  #descriptionTerms?: Set<string>;

  constructor({ name, description }: Skill) {
    this.description = description;
    this.#purpose = splitExclusions(description).included;
    this.nameTerms = termsIn(name);
    this.tasks = tasksNamedBy(this.nameTerms);
    for (const part of chunksIn(name)) {
      const technology = technologyNamed(part);
      if (technology) this.named.push(technology);
      else for (const { term } of tokensOf(part)) if (!GENERIC.has(term)) this.subjects.push(term);
    }
    this.described = this.named.length > 0 ? [] : [...technologiesIn(this.#purpose)];
  }

  /** Stemming is most of a profile's cost, and most candidates are judged without it. */
  get descriptionTerms(): Set<string> {
    this.#descriptionTerms ??= new Set(termsIn(this.#purpose));
    return this.#descriptionTerms;
  }

  has(term: string): boolean {
    return this.descriptionTerms.has(term) || this.nameTerms.includes(term);
  }

  /** The terms of its description and its name that are among these. One that is in both comes twice. */
  termsAmong(terms: ReadonlySet<string>): string[] {
    const among = termsInBoth(this.descriptionTerms, terms);
    for (const term of this.nameTerms) if (terms.has(term)) among.push(term);
    return among;
  }
}

const MAX_CACHED = 4096;
const cache = new Map<string, Profile>();

/** For after work that has filled the cache with skills which no prompt is likely to need again. */
export const forgetProfiles = (): void => cache.clear();

export function profileOf(skill: Skill): Profile {
  const cached = cache.get(skill.name);
  if (cached?.description === skill.description) return cached;
  if (cache.size >= MAX_CACHED) cache.clear();
  const profile = new Profile(skill);
  cache.set(skill.name, profile);
  return profile;
}

/** Several times quicker than `Set.intersection`, and a pick makes hundreds of these. */
export function termsInBoth(a: ReadonlySet<string>, b: ReadonlySet<string>): string[] {
  if (a.size > b.size) return termsInBoth(b, a);
  const both: string[] = [];
  for (const term of a) if (b.has(term)) both.push(term);
  return both;
}
