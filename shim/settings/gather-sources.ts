// The items of `gather.sources`. One with a preset's id changes only the keys that it gives.
import * as z from "zod";
import { compiles } from "../../shared/records/rules.ts";
import { between, duration, flag, list } from "./fields.ts";

export const PRESET_IDS = ["limitless", "research", "pieces"];

const patterns = list
  .refine((all) => all.every((pattern) => compiles({ pattern })), "One is not a valid JavaScript pattern")
  .optional();
const path = z.string().optional();

export const GatherSettings = z
  .strictObject({
    id: z.string().regex(/^[a-z0-9][\w-]*$/, "Use lower-case letters, digits, _ and -"),
    enabled: flag.optional(),
    description: z.string().optional(),
    command: list
      .refine(
        ([program = "", ...args]) => !program.includes("{query}") && args.some((one) => one.includes("{query}")),
        "Give a list of arguments, with {query} in one of them",
      )
      .optional(),
    patterns,
    hints: patterns,
    timeoutMs: between(1, 120_000).optional(),
    ttl: duration.optional(),
    fallback: z.string().optional(),
    briefing: z.string().optional(),
    output: z.strictObject({ results: path, title: path, content: path, timestamp: path, confidence: path }).optional(),
  })
  .refine(({ id, command }) => command || PRESET_IDS.includes(id), "A source of your own needs a `command`");
export type GatherSettings = z.infer<typeof GatherSettings>;
