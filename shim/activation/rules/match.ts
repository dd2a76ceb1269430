import { Script } from "node:vm";
import type { Rule, Test } from "../../../shared/records/rules.ts";

const RULE_DEADLINE_MS = 100;
const TOTAL_DEADLINE_MS = 1000;

/** A deadline on a script is the only way to interrupt a regular expression in this thread. */
const runWork = new Script("work()");

function passes({ exact, contains, regex }: Test, text: string): boolean {
  return (
    (exact?.some((whole) => whole.trim() === text.trim()) ?? true) &&
    (contains?.some((part) => text.includes(part)) ?? true) &&
    (regex?.some(({ pattern, flags }) => new RegExp(pattern, flags).test(text)) ?? true)
  );
}

const fires = ({ match }: Rule, text: string): boolean =>
  match.some((predicate) => passes(predicate, text) && !predicate.not?.some((veto) => passes(veto, text)));

const hasPattern = ({ match }: Rule): boolean =>
  match.some(({ regex, not }) => regex || not?.some((veto) => veto.regex));

/** The rules that a text fires, and those that were given up on because a pattern took too long. */
export function matchRules<R extends Rule>(rules: R[], text: string): { fired: R[]; tooSlow: R[] } {
  if (!rules.some(hasPattern)) return { fired: rules.filter((rule) => fires(rule, text)), tooSlow: [] };
  const result = { fired: [] as R[], tooSlow: [] as R[] };
  const end = performance.now() + TOTAL_DEADLINE_MS;
  let next = 0;
  function work(): void {
    for (; next < rules.length; next++) {
      const rule = rules[next]!;
      const started = performance.now();
      if (started > end && hasPattern(rule)) result.tooSlow.push(rule);
      else if (fires(rule, text)) result.fired.push(rule);
    }
  }
  while (next < rules.length) {
    const first = next;
    try {
      runWork.runInNewContext({ work }, { timeout: RULE_DEADLINE_MS });
    } catch {
      // A rule that had only the rest of the time gets the whole of it first.
      if (next === first) result.tooSlow.push(rules[next++]!);
    }
  }
  return result;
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
