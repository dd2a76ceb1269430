import * as fc from "fast-check";
import { expect, test } from "vitest";
import { matchRules, nameInPhrase } from "../../../shared/activation/match.ts";
import { nameMatcher } from "../../../shared/records/names.ts";
import { Rule } from "../../../shared/records/rules.ts";
import { testPatterns } from "./resolver.ts";

const matching = (rules, text) => matchRules(rules, text, testPatterns);
const rule = (match) => Rule.parse({ match });

test.each([
  [{ exact: "ship it" }, " ship it\n", true],
  [{ exact: "ship it" }, "Ship it", false],
  [{ contains: [404, "gone"] }, "a 404 again", true],
  [{ contains: "a", regex: [], not: [], exact: null }, "a", true],
  [{ contains: "a", regex: "b" }, "a alone", false],
  [[{ contains: "a" }, { regex: { pattern: "^B", flags: "gi" } }], "b", true],
  [{ contains: "a", not: { regex: "no$" } }, "a? no", false],
])("%j on %j fires: %s", async (match, text, fires) => {
  expect((await matching([rule(match)], text)).fired).toHaveLength(Number(fires));
});

test("a pattern that would run for ever is given up on, and the rules around it still fire", async () => {
  const rules = [rule({ contains: "a" }), rule({ regex: "^(a+)+$" }), rule({ regex: "!$" })];
  expect(await matching(rules, `${"a".repeat(100)}!`)).toEqual({ fired: [rules[0], rules[2]], skipped: [rules[1]] });
});

test("a pattern that overflows the engine's stack costs no other rule, then or later", async () => {
  const rules = [rule({ regex: `^(?:${"()".repeat(200)}a)*$` }), rule({ regex: "^a" })];
  expect(await matching(rules, "a".repeat(1e6))).toEqual({ fired: [rules[1]], skipped: [rules[0]] });
  expect((await matching(rules, "a")).fired).toEqual([rules[1]]);
});

test("a phrase counts only as the whole prompt", () => {
  const phrases = ["skill: pdf", "Use pdf skill", "use skill pdf", "使用 pdf 技能", "please use pdf skill today"];
  expect(phrases.map(nameInPhrase)).toEqual(["pdf", "pdf", "pdf", "pdf", undefined]);
});

test("a name with stars matches what the same regular expression would", () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  return fc.assert(
    fc.property(text("a", "b", "*"), text("a", "b"), (pattern, name) => {
      expect(nameMatcher(pattern)(name)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(name));
    }),
    { numRuns: 2000 },
  );
});
