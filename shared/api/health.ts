import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { plural } from "../text.ts";
import { PromptResult, Theft } from "./checks.ts";
import { UsageQuery } from "./usage.ts";

/** A skill is seldom read when it was offered this often, and read for less than this share of the offers. */
export const SELDOM_READ = { offers: 20, share: 0.05 };

export const HealthQuery = z.object({
  owner: RecordName.optional().describe("Only what concerns this team's records."),
  days: UsageQuery.shape.days.describe("The period of use. A record that is newer is neither seldom read nor dead."),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageRecords).default(20).describe("For each list."),
  offset: z.coerce.number().int().min(0).default(0),
});
export type HealthQuery = z.infer<typeof HealthQuery>;

const listOf = <T extends z.ZodType>(item: T) => z.object({ count: z.int(), items: z.array(item) });

const Used = z.object({
  name: RecordName,
  owner: RecordName.optional(),
  offered: z.int(),
  used: z.int().describe("Times it was loaded or named."),
});

export const HealthReport = z
  .object({
    records: z.int().describe("The live records that this is about."),
    days: z.int(),
    hasUsage: z.boolean().describe("False if no use was counted in the period. Nothing is then called dead."),
    prompts: z.object({ listed: z.int(), tried: z.int() }).describe("The examples of those records."),
    copies: listOf(z.object({ size: z.int(), records: z.array(Used).describe("The most used, at most 10.") })),
    rivals: listOf(z.object({ names: z.array(RecordName), taken: z.array(Theft) })),
    failing: listOf(z.object({ name: RecordName, prompts: z.array(PromptResult) })),
    seldomRead: listOf(z.object({ name: RecordName, offered: z.int(), loaded: z.int() })),
    dead: listOf(Used),
  })
  .meta({ id: "HealthReport" });
export type HealthReport = z.infer<typeof HealthReport>;

/** Each list's title, and what to do about an item of it. */
export const HEALTH_LISTS = {
  copies: { title: "Near copies", advice: "Keep the most used of each group, and remove or rewrite the others." },
  rivals: {
    title: "Taking each other's prompts",
    advice: "Narrow the winner's description, or add the prompt to its negative examples.",
  },
  failing: {
    title: "Failing their own prompts",
    advice: "Put the prompt's words in the description, and run sluice check.",
  },
  seldomRead: {
    title: "Often offered, seldom read",
    advice: "Narrow the description, or let it load only by name with disable-model-invocation.",
  },
  dead: { title: "Dead", advice: "Nobody loaded or named these. Remove them, or describe them as people ask." },
} as const;
export type HealthList = keyof typeof HEALTH_LISTS;
export const HEALTH_KEYS = Object.keys(HEALTH_LISTS) as HealthList[];

/** What a report could not look at, so that an empty list is not taken for good news. */
export function gapsIn({ prompts: { listed, tried }, hasUsage, days }: HealthReport): string[] {
  return [
    listed === 0 && "No skill lists examples, so no prompt was tried.",
    tried < listed &&
      `Of ${plural(listed, "example")}, ${tried.toLocaleString("en-US")} of the latest skills were tried. A team's own come first in its report.`,
    !hasUsage && `No use was counted in the last ${plural(days, "day")}, so nothing is called dead.`,
  ].filter((gap) => gap !== false);
}
