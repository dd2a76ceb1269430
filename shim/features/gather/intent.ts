import { blankCode } from "../../../shared/blank-code.ts";
import { type Pattern, testPatterns } from "../../lib/patterns.ts";
import type { OutsideSource } from "./sources.ts";

/** A request for context is made at the start. Further in, these words belong to a specification or a pasted log. */
const OPENING_CHARS = 300;
const EVIDENCE = { pattern: 0.75, hint: 0.3, question: 0.2 };
const QUESTION = /^\W*(?:what|how|why|when|where|who|which|is|did|does)\b|\?\s*$/i;

const asWord = (pattern: string): Pattern => ({ pattern: `(?<![\\w-])(?:${pattern})s?(?![\\w-])`, flags: "i" });

/** The sources that a prompt seems to ask for, each with a confidence from 0 to 1, surest first. */
export async function detectIntent(prompt: string, sources: OutsideSource[], threshold: number) {
  const text = blankCode(prompt.slice(0, 4 * OPENING_CHARS))
    .trim()
    .slice(0, OPENING_CHARS);
  const signs = sources.flatMap(({ id, patterns = [], hints = [] }) => [
    ...patterns.map((one) => ({ ...asWord(one), id, weight: EVIDENCE.pattern })),
    ...hints.map((one) => ({ ...asWord(one), id, weight: EVIDENCE.hint })),
  ]);
  const answers = await testPatterns(signs, text);
  const found = Map.groupBy(
    signs.filter((sign) => answers.get(sign)),
    ({ id }) => id,
  );
  return [...found]
    .map(([source, matched]) => {
      const doubt = matched.reduce(
        (left, { weight }) => left * (1 - weight),
        QUESTION.test(text) ? 1 - EVIDENCE.question : 1,
      );
      return { source, confidence: Math.round((1 - doubt) * 100) / 100 };
    })
    .filter(({ confidence }) => confidence >= threshold)
    .sort((a, b) => b.confidence - a.confidence);
}
