// Reads a record's traits from front matter, as people write it.

import * as z from "zod";
import { describeIssue } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { clip, oneLine } from "../text.ts";
import { invalidRecord } from "./document.ts";
import { isUsableGlob } from "./globs.ts";
import { menuFlagsIn } from "./manual-only.ts";
import { foldName } from "./names.ts";
import { Rule } from "./rules.ts";
import { foldTag } from "./tags.ts";
import type { Traits } from "./traits.ts";

// Most keys are absent. `default` takes those at once, where `catch` would first build an error for each.

/** A list, or text with commas. Other tools use these keys in other ways, so any other shape is passed over. */
const items = z
  .union([
    z.array(z.union([z.string(), z.number().transform(String)])),
    z.string().transform((text) => text.split(/[,\n]/)),
  ])
  .catch([])
  .default([]);

/** Unquoted, `404` is a number to YAML, and `Error: no table` a map. One with a key such as `input` is another tool's. */
const line = z
  .union([
    z.string(),
    z.number().transform(String),
    z.record(z.string().regex(/[^a-z_]/), z.unknown()).transform((map) => Object.entries(map).flat().join(": ")),
  ])
  .catch("");

/** A list, or text with one item a line, which is all that the specification allows under `metadata`. */
export const lines = z
  .union([z.array(line), z.string().transform((text) => text.split("\n"))])
  .catch([])
  .default([]);

/** A comma inside braces is part of a glob. */
const globs = lines.transform((all) => all.flatMap((one) => one.match(/(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+/g) ?? one));

/** A map under a key, whose own keys may have capitals as the top-level ones may. */
export const nested = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z
    .record(z.string(), z.unknown())
    .transform((map): unknown =>
      Object.fromEntries(Object.entries(map).map(([key, value]) => [key.toLowerCase(), value])),
    )
    .pipe(z.object(shape));

const selection = { paths: globs, globs, negative_examples: lines, "negative-examples": lines };

const Fields = z.object({
  aliases: items,
  tags: items,
  members: z.union([z.object({ include: items }).transform(({ include }) => include), items]).default([]),
  ...selection,
  metadata: nested({ tags: items, ...selection })
    .optional()
    .catch(undefined),
  autoload: nested({ enabled: z.unknown().optional(), aliases: items, alias: items, rules: z.unknown().optional() })
    .optional()
    .catch(undefined),
});

const Rules = z.array(Rule);

const ifAny = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
const folded = (fold: typeof foldName, ...lists: (string[] | undefined)[]) =>
  ifAny([...new Set(lists.flatMap((list = []) => list.map(fold)))].filter(Boolean));

/** The prompts that the catalog keeps of a list of examples. */
export const keptPrompts = (prompts: string[]): string[] =>
  prompts
    .map(oneLine)
    .filter(Boolean)
    .slice(0, LIMITS.examples)
    .map((prompt) => clip(prompt, LIMITS.exampleChars));

const globsOf = (fields: z.infer<typeof Fields>): string[] =>
  [fields, fields.metadata ?? []]
    .flat()
    .flatMap((place) => [...place.paths, ...place.globs])
    .map((glob) => glob.trim().replace(/^["'“„‘]|["'”“’]$/g, ""));

/** As written, those that are left out included. */
export const globsIn = (fields: Record<string, unknown>): string[] => globsOf(Fields.parse(fields));

export function traitsOf(fields: Record<string, unknown>): Traits {
  const parsed = Fields.parse(fields);
  const { aliases, tags, members, metadata, autoload } = parsed;
  const places = metadata ? [parsed, metadata] : [parsed];
  const { data: rules, error } = Rules.safeParse([autoload?.rules ?? []].flat());
  if (error) throw invalidRecord(`${describeIssue(error.issues[0]!, "autoload.rules")}. Correct the rule.`);
  return {
    aliases: folded(foldName, aliases, autoload?.aliases, autoload?.alias),
    tags: folded(foldTag, tags, metadata?.tags),
    autoload: autoload?.enabled === true || undefined,
    userInvocable: menuFlagsIn(fields).some(({ isListed }) => isListed === false) ? false : undefined,
    members: ifAny(members.map((member) => member.trim()).filter(Boolean)),
    rules: ifAny(rules.filter(({ enabled }) => enabled !== false)),
    paths: ifAny(globsOf(parsed).filter(isUsableGlob).slice(0, LIMITS.globs)),
    negativeExamples: ifAny(
      keptPrompts(places.flatMap((one) => [...one.negative_examples, ...one["negative-examples"]])),
    ),
  };
}
