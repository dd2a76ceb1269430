import * as z from "zod";
import { LIMITS } from "../limits.ts";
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

const Contender = z.object({
  name: RecordName,
  description: z.string().max(LIMITS.descriptionChars),
  examples: z.array(z.string().max(LIMITS.exampleChars)).max(LIMITS.examples).default([]),
});
export type Contender = z.infer<typeof Contender>;

export const TheftRequest = z
  .object({ records: z.array(Contender).max(LIMITS.publishRecords) })
  .meta({ id: "TheftRequest" });

const Theft = z.object({
  name: RecordName.describe("The record that would come first."),
  from: RecordName.describe("The skill whose example it is."),
  prompt: z.string(),
});
export type Theft = z.infer<typeof Theft>;

export const TheftList = z.object({ thefts: z.array(Theft) }).meta({ id: "Thefts" });
