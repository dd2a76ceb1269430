import assert from "node:assert/strict";
import * as fc from "fast-check";
import { matchRules, nameInPhrase } from "../../../shared/activation/match.ts";
import { Rule } from "../../../shared/records/rules.ts";
import { testPatterns } from "../../../shim/features/activation/resolver.ts";

export const tokens = ["a", "b", "ab", "404", "!", " ", "\n", "use ", "the ", "skill", ":", "使用", "技能"];

const SYNTAX = String.raw`a b . \s ^ $ * + ? | ( ) (a|b)* (a+)+ (?:(a)|.)* (?=a) (?<!b) \1 [^a] {9999} \p{L}`.split(
  " ",
);
const STACK_FILLER = `(?:${"()".repeat(200)}.)*`;
const pattern = fc.string({ unit: fc.constantFrom(...SYNTAX, STACK_FILLER), maxLength: 5 });
const some = (item) =>
  fc.oneof({ weight: 8, arbitrary: item }, fc.array(item, { maxLength: 3 }), fc.jsonValue({ maxDepth: 2 }));
const tests = {
  exact: some(fc.constantFrom(...tokens)),
  contains: some(fc.constantFrom(...tokens)),
  regex: some(fc.oneof(pattern, fc.record({ pattern, flags: fc.constantFrom("", "i", "gy", "su", "v", "x") }))),
};
const partial = (keys) => fc.record(keys, { requiredKeys: [], noNullPrototype: true });

/** Rules as a file would give them. */
export const extra = fc.array(fc.record({ match: some(partial({ ...tests, not: some(partial(tests)) })) }), {
  maxLength: 4,
});

/** Fires on any text, whatever the rules before it do. */
const ALWAYS = Rule.parse({ match: { regex: "^" } });

export async function check(prompt, given) {
  assert(prompt.includes(nameInPhrase(prompt) ?? ""));
  const rules = given.flatMap((rule) => Rule.safeParse(rule).data ?? []);
  for (const rule of rules) assert.deepEqual(Rule.parse(rule), rule);
  const { fired, skipped } = await matchRules([...rules, ALWAYS], prompt, testPatterns);
  assert(fired.includes(ALWAYS), "A sound rule was lost");
  assert(!fired.some((rule) => skipped.includes(rule)));
}
