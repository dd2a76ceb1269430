import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { DEFAULT_THRESHOLD, LIKELY } from "../selection/judge.ts";
import { DEFAULT_LIMIT } from "../selection/select.ts";
import { Repository } from "./scopes.ts";

const task = z.string().max(LIMITS.taskChars);
const candidates = z
  .array(z.object({ name: z.string().min(1), description: z.string().default("") }))
  .max(LIMITS.candidates);

export const DecisionRequest = z
  .object({
    task,
    limit: z.int().min(1).max(LIMITS.candidates).default(DEFAULT_LIMIT),
    threshold: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe(
        `The least score: by default ${LIKELY} for the catalog, and ${DEFAULT_THRESHOLD} for candidates or a model. 0 turns off every cut but \`limit\`.`,
      ),
    candidates: candidates.optional().describe("Rank these in place of the catalog."),
    repository: Repository.optional().describe("A git remote. Without one, records that are limited are left out."),
    useModel: z.boolean().default(true).describe("False leaves the team's decision model out, if there is one."),
  })
  .meta({ id: "DecisionRequest" });

export const Decision = z
  .object({
    picks: z.array(z.object({ name: z.string(), score: z.number(), why: z.string() })),
    required: z.array(z.string()).optional().describe("The records that `repository` requires."),
    modelFailure: z.string().optional().describe("Why the ranker decided what the model was to."),
  })
  .meta({ id: "Decision" });

export const MAX_SCORING_MS = 25_000;

export const ScoresRequest = z
  .object({ task, candidates, timeoutMs: z.int().min(1).max(MAX_SCORING_MS).optional() })
  .meta({ id: "ScoresRequest" });
export type ScoresRequest = z.infer<typeof ScoresRequest>;

export const ScoresReply = z
  .object({
    scores: z.array(z.number().min(0).max(1).nullable()).describe("Null where the model refused or failed."),
    failure: z
      .object({
        message: z.string(),
        isSetup: z.boolean().describe("Whether the key or the model's name is at fault."),
      })
      .optional(),
  })
  .meta({ id: "Scores" });
