import * as z from "zod";
import { describeIssue } from "../errors.ts";
import { invalidRecord } from "./document.ts";
import { foldName } from "./names.ts";
import { Rule } from "./rules.ts";

/** What front matter says of a record's ties to others. Most records have none, so each key is absent when empty. */
export const Traits = z.object({
  aliases: z.array(z.string()).optional(),
  tags: z.array(z.string()).optional(),
  autoload: z.boolean().optional().describe("Whether keyword rules and phrases may load it."),
  members: z.array(z.string()).optional().describe("A Router's skills, as names that may hold `*`."),
  rules: z.array(Rule).optional(),
});
export type Traits = z.infer<typeof Traits>;

/** A list, or text with commas. Other tools use these keys in other ways, so any other shape is passed over. */
const items = z
  .union([
    z.array(z.union([z.string(), z.number().transform(String)])),
    z.string().transform((text) => text.split(/[,\n]/)),
  ])
  .catch([]);

const Fields = z.object({
  aliases: items,
  tags: items,
  members: z.union([z.object({ include: items }).transform(({ include }) => include), items]),
  metadata: z.object({ tags: items }).optional().catch(undefined),
  autoload: z
    .object({ enabled: z.unknown().optional(), aliases: items, alias: items, rules: z.unknown().optional() })
    .optional()
    .catch(undefined),
});

const ifAny = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);
const folded = (...lists: (string[] | undefined)[]) =>
  ifAny([...new Set(lists.flatMap((list = []) => list.map(foldName)))].filter(Boolean));

export function traitsOf(fields: Record<string, unknown>): Traits {
  const { aliases, tags, members, metadata, autoload } = Fields.parse(fields);
  const { data: rules, error } = z.array(Rule).safeParse([autoload?.rules ?? []].flat());
  if (error) throw invalidRecord(`${describeIssue(error.issues[0]!, "autoload.rules")}. Correct the rule.`);
  return {
    aliases: folded(aliases, autoload?.aliases, autoload?.alias),
    tags: folded(tags, metadata?.tags),
    autoload: autoload?.enabled === true || undefined,
    members: ifAny(members.map((member) => member.trim()).filter(Boolean)),
    rules: ifAny(rules.filter(({ enabled }) => enabled !== false)),
  };
}
