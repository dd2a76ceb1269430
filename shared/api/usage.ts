import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";
import { Version } from "./governance.ts";
import { MOST_BYTES_IN_BATCH, Savings } from "./savings.ts";

export const USES = ["offered", "loaded", "named"] as const;
export type Use = (typeof USES)[number];

export const USAGE_DAYS_KEPT = 400;

const tallyOf = (count: z.ZodInt) => ({
  offered: count.describe("Times it was advertised."),
  loaded: count.describe("Times the model read it, or a rule loaded it."),
  named: count.describe("Times a user named it with `$`."),
});
const tally = tallyOf(z.int());

const UsageCount = z.object({ name: RecordName, version: Version, ...tallyOf(z.int().min(0).max(100_000)) });
export type UsageCount = z.infer<typeof UsageCount>;

export const UsageBatch = z
  .object({
    id: z.string().min(1).max(100).describe("A batch that is sent again under its id counts once."),
    counts: z.array(UsageCount).max(LIMITS.pageRecords),
    savings: Savings.refine(
      (savings) => Math.max(...Object.values(savings)) <= MOST_BYTES_IN_BATCH,
      `Must be at most ${MOST_BYTES_IN_BATCH} bytes each`,
    ).optional(),
  })
  .meta({ id: "UsageBatch" });
export type UsageBatch = z.infer<typeof UsageBatch>;

export const UsageQuery = z.object({
  days: z.coerce.number().int().min(1).max(USAGE_DAYS_KEPT).default(30),
  name: RecordName.optional(),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageRecords).default(100),
});
export type UsageQuery = z.infer<typeof UsageQuery>;

const VersionTally = z.object({ name: RecordName, version: Version, ...tally });

export const UsageReport = z
  .object({
    days: z.array(z.object({ day: z.iso.date(), ...tally })).describe("Every day of the period, in UTC."),
    versions: z.array(VersionTally).describe("The most used first."),
    skills: z
      .array(z.object({ name: RecordName, ...tally, versions: z.array(VersionTally).describe("The newest first.") }))
      .default([])
      .describe("Each record over all its versions, the most used first."),
    unused: z.object({
      count: z.int().describe("Live records that were neither loaded nor named in the period."),
      records: z.array(z.object({ name: RecordName, offered: z.int() })).describe("The most offered first."),
    }),
  })
  .meta({ id: "UsageReport" });
export type UsageReport = z.infer<typeof UsageReport>;
