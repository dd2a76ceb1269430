// What a skill's author says of when to offer it. These are rules, and are not fitted.
import type { Evidence } from "../evidence/evidence.ts";
import { technologiesOfFile } from "../evidence/stack.ts";
import { chunksIn, termsIn } from "../ranking/terms.ts";
import { globMatcher, keysOfGlob } from "../records/globs.ts";
import { type Profile, profileOf, type Skill, termsInBoth } from "./profile.ts";

/** A prompt that has this share of an example's terms is the same request. */
const SAME_REQUEST = 0.7;
const REPEATED = 0.65;
const MOST_LANGUAGES = 4;

/** The files that a skill's `paths` match. A glob that starts with `!` takes files out. */
export function filesMatching({ paths = [] }: Skill, files: readonly string[]): string[] {
  if (paths.length === 0 || files.length === 0) return [];
  const matcherOf = (isOut: boolean) => globMatcher(paths.filter((glob) => glob.startsWith("!") === isOut));
  const [isIn, isOut] = [matcherOf(false), matcherOf(true)];
  return files.filter((file) => isIn(file) && !isOut(file));
}

/** Whether a skill's `paths` take in the source of so many languages that any project has such a file. */
export function isForAnySource({ paths = [] }: Skill): boolean {
  const technologies = paths.flatMap(keysOfGlob).flatMap((key) => (key.startsWith(".") ? technologiesOfFile(key) : []));
  return new Set(technologies.filter(({ area }) => area === "language")).size > MOST_LANGUAGES;
}

/** Whether the prompt says nearly all that the description does, whatever else it asks for. */
export function repeatsDescription({ descriptionTerms }: Profile, { terms }: Evidence): boolean {
  const least = Math.max(2, REPEATED * descriptionTerms.size);
  return terms.size >= least && termsInBoth(descriptionTerms, terms).length >= least;
}

const wordsIn = (text: string) => new Set(chunksIn(text.toLowerCase()));
const hasMostOf = (whole: Set<string>, part: Set<string>) =>
  part.size > 0 && termsInBoth(part, whole).length >= SAME_REQUEST * part.size;

/** A prompt, which is taken apart when a skill first needs that. */
interface Request {
  text: string;
  terms?: Set<string>;
  words?: Set<string>;
}

function repeats(request: Request, example: string, own: Profile): boolean {
  request.terms ??= new Set(termsIn(request.text));
  const said = request.terms;
  const meant = new Set(termsIn(example));
  if (own.nameTerms.some((term) => said.has(term) && !meant.has(term))) return false;
  // "What is a code review?" has only the skill's own terms, so its small words are what set it apart.
  const apart = [...meant].filter((term) => !own.has(term));
  if (apart.length > 0) return apart.some((term) => said.has(term)) && hasMostOf(said, meant);
  request.words ??= wordsIn(request.text);
  return hasMostOf(request.words, wordsIn(example));
}

/** Finds a skill's negative example that the prompt repeats or follows up, unless it asks for it by a further word of its name. */
export function negativeExampleFinder({ text, followsUp, terms }: Evidence): (skill: Skill) => string | undefined {
  const [own, earlier] = [{ text }, followsUp && { text: followsUp }];
  return (skill) => {
    if (!skill.negativeExamples) return undefined;
    const profile = profileOf(skill);
    const request = earlier && profile.termsAmong(terms).length === 0 ? earlier : own;
    return skill.negativeExamples.find((example) => repeats(request, example, profile));
  };
}
