import type { Context } from "hono";
import { validator } from "hono/validator";
import * as z from "zod";
import { describeIssue, ERROR_STATUS, SluiceError } from "../../../shared/errors.ts";
import { problemOf } from "../../http/errors.ts";

/** A form as it was sent, and why it was refused, for showing it again. */
export interface Draft {
  values?: Record<string, string | undefined>;
  error?: string;
}

type Reply = Response | Promise<Response>;

/** Ids, versions and page numbers arrive as text. */
export const Ordinal = z.coerce.number().int().positive().max(1e9);

export function parse<T extends z.ZodType>(schema: T, input: unknown): z.output<T> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw new SluiceError("invalid_request", `Check ${describeIssue(result.error.issues[0]!)}.`);
}

/** A browser sends the fields that were left empty too, and the schemas know those as absent. */
const filled = <T>(fields: Record<string, T>) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ""));

export const query = <T extends z.ZodType>(schema: T) => validator("query", (value) => parse(schema, filled(value)));

/** The text fields of a form. One that repeats has a line for each value. */
async function readForm(c: Context): Promise<NonNullable<Draft["values"]>> {
  const body = await c.req.parseBody({ all: true }).catch(() => {
    throw new SluiceError("invalid_request", "The form could not be read. Send it again.");
  });
  return filled(Object.fromEntries(Object.entries(body).map(([key, value]) => [key, [value].flat().join("\n")])));
}

export const listOf = (text = ""): string[] => text.split(/[,\n]/).flatMap((item) => item.trim() || []);

/**
 * Acts on a form. If that is refused, `again` shows the form with the reason and all that was typed.
 *
 * @example submit(c, (values) => confirm(c, "/console", save(values)), (draft) => c.render(<Form {...draft} />))
 */
export async function submit(
  c: Context,
  act: (values: NonNullable<Draft["values"]>) => Reply,
  again: (draft: Draft) => Reply,
): Promise<Response> {
  const values = await readForm(c);
  try {
    return await act(values);
  } catch (error) {
    if (!(error instanceof SluiceError)) throw error;
    const { code, message } = problemOf(error);
    c.status(ERROR_STATUS[code]);
    return again({ values, error: message });
  }
}
