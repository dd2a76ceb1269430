import * as z from "zod";
import { API_ERROR_CODES } from "../errors.ts";

export const Problem = z
  .object({
    code: z.enum(API_ERROR_CODES),
    message: z.string().describe("The cause and the fix, for a person to read."),
  })
  .meta({ id: "Problem" });
export type Problem = z.infer<typeof Problem>;

export const ErrorBody = z.object({ error: Problem }).meta({ id: "Error" });
