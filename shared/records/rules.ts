import * as z from "zod";

const MAX_PATTERN_CHARS = 1000;

/** A key with nothing after it, or with an empty list, is as good as absent. */
export const withoutBlanks = (value: unknown): unknown =>
  value?.constructor === Object
    ? Object.fromEntries(
        Object.entries(value).filter(([, one]) => one !== null && !(Array.isArray(one) && one.length === 0)),
      )
    : value;

/** A lone value may stand for a list. */
const oneOrMore = <T extends z.ZodType>(item: T) =>
  z.preprocess(
    (value) => (value === undefined ? value : [value].flat().map(withoutBlanks)),
    z.array(item, "It is missing").min(1),
  );

/** YAML makes a number of `404`. */
const words = z.union([z.string().min(1), z.number().transform(String)], "Give some text");

export function compiles({ pattern, flags }: { pattern: string; flags?: string }): boolean {
  try {
    return Boolean(new RegExp(pattern, flags));
  } catch {
    return false;
  }
}

const Pattern = z
  .preprocess(
    (value) => (typeof value === "string" ? { pattern: value } : value),
    z.strictObject({ pattern: z.string().max(MAX_PATTERN_CHARS), flags: z.string().optional() }),
  )
  .refine(compiles, "It is not a valid JavaScript pattern");
export type Pattern = z.infer<typeof Pattern>;

const tests = {
  exact: oneOrMore(words).optional(),
  contains: oneOrMore(words).optional(),
  regex: oneOrMore(Pattern).optional(),
};
const hasTest = ({ exact, contains, regex }: Record<string, unknown>) => Boolean(exact ?? contains ?? regex);
const NO_TEST = "Give `exact`, `contains` or `regex`";

const Test = z.strictObject(tests).refine(hasTest, NO_TEST);
export type Test = z.infer<typeof Test>;

/** Loads records when a prompt matches. In a record's front matter, `inject` defaults to that record. */
export const Rule = z.object({
  id: words.nullish(),
  enabled: z.boolean().optional(),
  inject: oneOrMore(words).optional(),
  match: oneOrMore(z.strictObject({ ...tests, not: oneOrMore(Test).optional() }).refine(hasTest, NO_TEST)),
});
export type Rule = z.infer<typeof Rule>;
