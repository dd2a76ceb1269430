import * as z from "zod";
import { KiB, LIMITS } from "../limits.ts";
import { RecordName } from "../records/names.ts";

export const Finding = z
  .object({
    check: z.enum([
      "secret",
      "password",
      "invisible",
      "hidden",
      "unshown",
      "link",
      "placeholder",
      "unusable",
      "spec",
      "theft",
      "copy",
      "example",
    ]),
    file: z.string(),
    line: z.int().positive(),
    message: z.string(),
  })
  .meta({ id: "Finding" });
export type Finding = z.infer<typeof Finding>;

const SERIOUS: Finding["check"][] = ["secret", "password", "invisible", "hidden", "unshown"];

/** A credential, or something that a model could read and a reviewer could miss. */
export const isSerious = (finding: Finding): boolean => SERIOUS.includes(finding.check);

const Prompts = z.array(z.string().max(LIMITS.exampleChars)).max(LIMITS.examples);

const Contender = z.object({
  name: RecordName,
  description: z.string().max(LIMITS.descriptionChars),
  examples: Prompts.default([]),
  negativeExamples: Prompts.optional(),
  paths: z.array(z.string().max(LIMITS.globChars)).max(LIMITS.globs).optional(),
  signature: z
    .string()
    .max(64 * KiB)
    .optional()
    .describe("As in a record. Without it, the body does not count."),
  manualOnly: z.boolean().optional().describe("It is never offered, so it takes no prompt."),
});
export type Contender = z.infer<typeof Contender>;

const records = z.array(Contender).max(LIMITS.publishRecords);

export const TheftRequest = z.object({ records }).meta({ id: "TheftRequest" });

const Why = z.string().describe("The words and other evidence that did it.");

export const Theft = z.object({
  name: RecordName.describe("The record that would come first."),
  from: RecordName.describe("The skill whose example it is."),
  prompt: z.string(),
  why: Why,
});
export type Theft = z.infer<typeof Theft>;

export const TheftList = z.object({ thefts: z.array(Theft) }).meta({ id: "Thefts" });

export const PromptResult = z
  .object({
    name: RecordName.describe("The skill that lists the prompt."),
    prompt: z.string(),
    isWanted: z.boolean().describe("False for a negative example."),
    offer: z.enum(["full", "name", "none"]),
    why: Why,
    ahead: z
      .array(z.object({ name: RecordName, why: Why }))
      .describe("The full offers that rank above it, best first."),
    drawnBy: z.string().optional().describe("Why it would be offered, if this negative example did not rule it out."),
  })
  .meta({ id: "PromptResult" });
export type PromptResult = z.infer<typeof PromptResult>;

export const CheckRequest = z
  .object({ records, ownPrompts: z.boolean().optional().describe("Tries the records' own prompts too.") })
  .refine(
    ({ records, ownPrompts }) =>
      !ownPrompts ||
      records.flatMap((one) => [...one.examples, ...(one.negativeExamples ?? [])]).length <= LIMITS.promptsTried,
    `Send at most ${LIMITS.promptsTried} prompts at a time`,
  )
  .meta({ id: "CheckRequest" });
export type CheckRequest = z.infer<typeof CheckRequest>;

export const CheckResult = z
  .object({
    copies: z.array(
      z.object({ name: RecordName, of: RecordName.describe("A live record that it is a near copy of.") }),
    ),
    thefts: z.array(Theft),
    prompts: z.array(PromptResult).describe("In the order sent, each record's examples before its negative ones."),
  })
  .meta({ id: "CheckResult" });
export type CheckResult = z.infer<typeof CheckResult>;
