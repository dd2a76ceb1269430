// What a skill's author says of when to offer it. These are rules, and are not fitted.
import type { Evidence } from "../evidence/evidence.ts";
import { chunksIn, termsIn } from "../ranking/terms.ts";
import { matchesGlob } from "../records/globs.ts";
import type { Candidate } from "./candidates.ts";
import { type Profile, profileOf, type Skill, termsInBoth } from "./profile.ts";

/** A prompt that has this share of an example's terms is the same request. */
const SAME_REQUEST = 0.7;
const REPEATED = 0.65;

/** The first of the files that a skill's `paths` match. A glob that starts with `!` takes files out. */
export function fileMatching({ paths = [] }: Skill, files: readonly string[]): string | undefined {
  if (paths.length === 0 || files.length === 0) return undefined;
  const matches = (file: string, isOut: boolean) =>
    paths.some((glob) => glob.startsWith("!") === isOut && matchesGlob(glob, file));
  return files.find((file) => matches(file, false) && !matches(file, true));
}

/** Whether the prompt says nearly all that the description does, whatever else it asks for. */
export function repeatsDescription({ profile: { descriptionTerms }, shared }: Candidate<Skill>): boolean {
  const said = shared.filter((term) => descriptionTerms.has(term)).length;
  return said >= 2 && said >= REPEATED * descriptionTerms.size;
}

const wordsIn = (text: string) => new Set(chunksIn(text.toLowerCase()));
const hasMostOf = (whole: Set<string>, part: Set<string>) =>
  part.size > 0 && termsInBoth(part, whole).length >= SAME_REQUEST * part.size;

function repeats(text: string, said: Set<string>, example: string, { nameTerms, terms: own }: Profile): boolean {
  const meant = new Set(termsIn(example));
  if (nameTerms.some((term) => said.has(term) && !meant.has(term))) return false;
  // "What is a code review?" has only the skill's own terms, so its small words are what set it apart.
  const apart = [...meant].filter((term) => !own.has(term));
  if (apart.length === 0) return hasMostOf(wordsIn(text), wordsIn(example));
  return apart.some((term) => said.has(term)) && hasMostOf(said, meant);
}

/** The negative example that the prompt repeats or follows up, unless it asks for the skill by a further word of its name. */
export function negativeExampleFor(skill: Skill, { text, followsUp, terms }: Evidence): string | undefined {
  if (!skill.negativeExamples) return undefined;
  const profile = profileOf(skill);
  const request = followsUp && termsInBoth(profile.terms, terms).length === 0 ? followsUp : text;
  const said = new Set(termsIn(request));
  return skill.negativeExamples.find((example) => repeats(request, said, example, profile));
}
