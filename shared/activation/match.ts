import type { Rule, Test } from "../records/rules.ts";
import type { PatternTester } from "./resolver.ts";

/** The rules that a text fires, and those that were skipped because a pattern got no answer. */
export async function matchRules<R extends Rule>(
  rules: R[],
  text: string,
  testPatterns: PatternTester,
): Promise<{ fired: R[]; skipped: R[] }> {
  const hasWords = ({ exact, contains }: Test) =>
    (exact?.some((whole) => whole.trim() === text.trim()) ?? true) &&
    (contains?.some((part) => text.includes(part)) ?? true);
  const patternsOf = ({ match }: Rule) =>
    match
      .filter(hasWords)
      .flatMap((predicate) => [predicate, ...(predicate.not?.filter(hasWords) ?? [])])
      .flatMap(({ regex = [] }) => regex);

  const patterns = rules.flatMap(patternsOf);
  const answers = patterns.length > 0 ? await testPatterns(patterns, text) : undefined;
  const passes = (test: Test) => hasWords(test) && (test.regex?.some((pattern) => answers?.get(pattern)) ?? true);
  const { answered = [], skipped = [] } = Object.groupBy(rules, (rule) =>
    patternsOf(rule).every((pattern) => answers?.has(pattern)) ? "answered" : "skipped",
  );
  return { fired: answered.filter(({ match }) => match.some((one) => passes(one) && !one.not?.some(passes))), skipped };
}

/** The name in a prompt that is nothing but a request for a skill. */
export function nameInPhrase(prompt: string): string | undefined {
  const text = prompt.trim();
  const phrases = [
    /^skill\s*[:：]\s*(.+)$/i,
    /^use\s+skill\s+(.+)$/i,
    /^use\s+(?:the\s+)?(.+)\sskill[.!]?$/i,
    /^使用(.+)(?:技能|skill)[。！]?$/i,
  ];
  return text.length > 256 ? undefined : phrases.map((phrase) => phrase.exec(text)?.[1]?.trim()).find(Boolean);
}
