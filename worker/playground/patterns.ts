// The Worker has one thread and a clock that stands still, so patterns run in linear time and on a budget of steps.
import { RE2JS } from "re2js";
import type { PatternTester } from "../../shared/activation/resolver.ts";
import type { Pattern } from "../../shared/records/rules.ts";

/** A step is one instruction against one character. At worst, ten million take half a second. */
const STEPS = { pattern: 10_000_000, prompt: 40_000_000, toCompile: 20, toFoldRange: 100_000 };
/** RE2 refuses repeats that multiply to more. */
const MAX_REPEATS = 1000;
const MAX_INSTRUCTIONS = 100_000;

/** An upper bound, from the text alone: compiling unrolls each `{n}`, and walks each Unicode range to fold its case. */
function stepsToCompile({ pattern }: Pattern): number {
  const counts = [...pattern.matchAll(/(\d+),?\}/g)].map(([, count]) => Math.max(1, Number(count)));
  const instructions =
    pattern.length *
    Math.min(
      MAX_REPEATS,
      counts.reduce((product, count) => product * count, 1),
    );
  const ranges = pattern.match(/\\p|-(?:\\[ux]|\P{ASCII})/giu)?.length ?? 0;
  return instructions > MAX_INSTRUCTIONS ? Infinity : instructions * STEPS.toCompile + ranges * STEPS.toFoldRange;
}

/** Nothing for what a linear-time engine lacks, such as a lookahead or a backreference. */
function compile({ pattern, flags }: Pattern): RE2JS | undefined {
  try {
    return RE2JS.compile(RE2JS.translateRegExp(new RegExp(pattern, flags)), RE2JS.LOOKBEHINDS);
  } catch {
    return undefined;
  }
}

export const testPatterns: PatternTester = async (patterns, text) => {
  const answers = new Map<Pattern, boolean>();
  let spent = 0;
  const spend = (steps: number): boolean => {
    const isAffordable = steps <= Math.min(STEPS.pattern, STEPS.prompt - spent);
    if (isAffordable) spent += steps;
    return isAffordable;
  };
  for (const pattern of patterns) {
    const program = spend(stepsToCompile(pattern)) && compile(pattern);
    if (!program || !spend(program.programSize() * text.length)) continue;
    answers.set(pattern, pattern.flags?.includes("y") ? program.matcher(text).lookingAt() : program.test(text));
  }
  return answers;
};
