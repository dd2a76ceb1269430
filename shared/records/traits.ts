import * as z from "zod";
import { Rule } from "./rules.ts";

/** What front matter says of a record's ties to others, to files and to prompts. Most records have none, so each key is absent when empty. */
export const Traits = z.object({
  aliases: z.array(z.string()).optional(),
  tags: z.array(z.string()).optional(),
  autoload: z.boolean().optional().describe("Whether keyword rules and phrases may load it."),
  userInvocable: z.literal(false).optional().describe("False if completion leaves it out."),
  members: z.array(z.string()).optional().describe("A Router's skills, as names that may hold `*`."),
  rules: z.array(Rule).optional(),
  paths: z.array(z.string()).optional().describe("Globs of the files that it is for."),
  negativeExamples: z.array(z.string()).optional().describe("Prompts that it must not be offered for."),
});
export type Traits = z.infer<typeof Traits>;
