import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { DEFAULT_LIMIT, DEFAULT_THRESHOLD } from "../ranking/decide.ts";

export const DecisionRequest = z
  .object({
    task: z.string().max(LIMITS.taskChars),
    limit: z.int().min(1).max(LIMITS.candidates).default(DEFAULT_LIMIT),
    threshold: z.number().min(0).max(1).default(DEFAULT_THRESHOLD).describe("0 turns off every cut but `limit`."),
    candidates: z
      .array(z.object({ name: z.string().min(1), description: z.string().default("") }))
      .max(LIMITS.candidates)
      .optional()
      .describe("Rank these in place of the catalog."),
  })
  .meta({ id: "DecisionRequest" });

export const Decision = z
  .object({ picks: z.array(z.object({ name: z.string(), score: z.number(), why: z.string() })) })
  .meta({ id: "Decision" });
