// What a skill's author says of when to offer it. These are rules, and are not fitted.
import type { Evidence } from "../evidence/evidence.ts";
import { TECHNOLOGIES } from "../evidence/technologies.ts";
import { memoize } from "../memoize.ts";
import { chunksIn, termsIn } from "../ranking/terms.ts";
import { globMatcher } from "../records/globs.ts";
import { type Profile, profileOf, type Skill, termsInBoth } from "./profile.ts";

/** A prompt that has this share of an example's terms is the same request. */
const SAME_REQUEST = 0.7;
const REPEATED = 0.65;
const MOST_LANGUAGES = 4;
const MAX_CACHED_GLOBS = 1000;

/** A glob that starts with `!` takes files out. */
function matcherOf(paths: string[]): (file: string) => boolean {
  const matcherFor = (isOut: boolean) => globMatcher(paths.filter((glob) => glob.startsWith("!") === isOut));
  const [isIn, isOut] = [matcherFor(false), matcherFor(true)];
  return (file) => isIn(file) && !isOut(file);
}

/** The files that a skill's `paths` match. */
export const filesMatching = ({ paths = [] }: Skill, files: readonly string[]): string[] =>
  paths.length > 0 && files.length > 0 ? files.filter(matcherOf(paths)) : [];

const LANGUAGES = TECHNOLOGIES.filter(({ area }) => area === "language");

/** The extensions that some globs, one to a line, take in any folder and under any name, if they are of many languages. */
const catchAllOf = memoize(MAX_CACHED_GLOBS, (globs: string): string[] => {
  const isTaken = matcherOf(globs.split("\n"));
  const taken = LANGUAGES.map(({ files }) => files.filter((end) => end.startsWith(".") && isTaken(`any/any${end}`)));
  return taken.filter(({ length }) => length > 0).length > MOST_LANGUAGES ? taken.flat() : [];
});

/** Whether a file matches only as any project's source would, which says little of the task. */
export const isAnySource = ({ paths = [] }: Skill, file: string): boolean =>
  catchAllOf(paths.join("\n")).some((extension) => file.endsWith(extension));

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
