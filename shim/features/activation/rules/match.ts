import type { Rule, Test } from "../../../../shared/records/rules.ts";
import { lazily } from "../../../lib/lazily.ts";

const loadPatterns = lazily(() => import("../../../lib/patterns.ts"));

/** The rules that a text fires, and those that were given up on because a pattern took too long. */
export async function matchRules<R extends Rule>(rules: R[], text: string): Promise<{ fired: R[]; tooSlow: R[] }> {
  const hasWords = ({ exact, contains }: Test) =>
    (exact?.some((whole) => whole.trim() === text.trim()) ?? true) &&
    (contains?.some((part) => text.includes(part)) ?? true);
  const patternsOf = ({ match }: Rule) =>
    match
      .filter(hasWords)
      .flatMap((predicate) => [predicate, ...(predicate.not?.filter(hasWords) ?? [])])
      .flatMap(({ regex = [] }) => regex);

  const patterns = rules.flatMap(patternsOf);
  const answers = patterns.length > 0 ? await (await loadPatterns()).testPatterns(patterns, text) : undefined;
  const passes = (test: Test) => hasWords(test) && (test.regex?.some((pattern) => answers?.get(pattern)) ?? true);
  const { answered = [], tooSlow = [] } = Object.groupBy(rules, (rule) =>
    patternsOf(rule).every((pattern) => answers?.has(pattern)) ? "answered" : "tooSlow",
  );
  return { fired: answered.filter(({ match }) => match.some((one) => passes(one) && !one.not?.some(passes))), tooSlow };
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
