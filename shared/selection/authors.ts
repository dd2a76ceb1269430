// What a skill's author says of when to offer it. These are rules, and are not fitted.
import picomatch from "picomatch";
import type { Evidence } from "../evidence/evidence.ts";
import { tokensIn } from "../ranking/terms.ts";
import type { Candidate } from "./candidates.ts";
import { profileOf, type Skill } from "./profile.ts";

/** A prompt that has this share of an example's terms is the same request. */
const SAME_REQUEST = 0.7;
const REPEATED = 0.65;

function matcherOf(glob: string): (path: string) => boolean {
  const pattern = glob.replace(/^\.?\//, "").replace(/\/$/, "/**");
  // As in .gitignore, a glob with no slash matches at any depth.
  const anywhere = glob.replace(/\/$/, "").includes("/") ? pattern : `**/${pattern}`;
  return picomatch(anywhere, { dot: true, nocase: true, noextglob: true, nonegate: true, windows: false });
}

/** The first of the files that a skill's `paths` match. A glob that starts with `!` takes files out. */
export function fileMatching({ paths = [] }: Skill, files: readonly string[]): string | undefined {
  if (paths.length === 0 || files.length === 0) return undefined;
  const included = paths.filter((glob) => !glob.startsWith("!")).map(matcherOf);
  const excluded = paths.filter((glob) => glob.startsWith("!")).map((glob) => matcherOf(glob.slice(1)));
  return files.find((file) => included.some((test) => test(file)) && !excluded.some((test) => test(file)));
}

/** Whether the prompt says nearly all that the description does, whatever else it asks for. */
export function repeatsDescription({ profile: { descriptionTerms }, shared }: Candidate<Skill>): boolean {
  const said = shared.filter((term) => descriptionTerms.has(term)).length;
  return said >= 2 && said >= REPEATED * descriptionTerms.size;
}

/** The negative example that the prompt repeats, unless it goes on to ask for the skill by a word of its name. */
export function negativeExampleFor(skill: Skill, { terms }: Evidence): string | undefined {
  return skill.negativeExamples?.find((example) => {
    const own = new Set(tokensIn(example).map(({ term }) => term));
    const asksForIt = profileOf(skill).nameTerms.some((term) => terms.has(term) && !own.has(term));
    return !asksForIt && own.size > 0 && own.intersection(terms).size >= SAME_REQUEST * own.size;
  });
}
