import type { Context } from "hono";
import { validator } from "hono/validator";
import * as z from "zod";
import { ERROR_STATUS, SluiceError } from "../../../shared/errors.ts";
import { clip, plural } from "../../../shared/text.ts";
import { problemOf } from "../../http/errors.ts";

/** A form as it was sent, and why it was refused, for showing it again. */
export interface Draft {
  values?: Record<string, string | undefined>;
  error?: string;
}

type Reply = Response | Promise<Response>;

/** Ids, versions and page numbers arrive as text. */
export const Ordinal = z.coerce.number().int().positive().max(1e9);

/** Why a field was refused, for someone who has never seen its schema. Our schemas' own messages are sentences already. */
function sentenceOf(issue: z.core.$ZodIssue): string {
  const field = String(issue.path.findLast((part) => typeof part === "string") ?? "address");
  const { code, message, input } = issue;
  if (input === undefined) return `Fill in the ${field}.`;
  if (code === "too_big" && issue.origin === "string")
    return `Keep the ${field} to ${plural(Number(issue.maximum), "character")}.`;
  if (code === "too_big" && issue.origin === "array") return `Give at most ${issue.maximum} ${field}.`;
  if (code === "too_small" && issue.origin === "string") return `The ${field} needs a letter or a digit.`;
  if (message.startsWith("Must ")) return `The ${field} m${message.slice(1)}.`;
  if (code === "custom") return `Choose another ${field}: ${message}.`;
  return `"${clip(String(input), 60)}" will not do for the ${field}.`;
}

export function parse<T extends z.ZodType>(schema: T, input: unknown): z.output<T> {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return result.data;
  throw new SluiceError("invalid_request", sentenceOf(result.error.issues[0]!));
}

/** The number in a page's path. */
export function idIn(c: Context): number {
  const { data } = Ordinal.safeParse(c.req.param("id"));
  if (data) return data;
  throw new SluiceError("not_found", "The console has no such page.");
}

/** A browser sends the fields that were left empty too, and the schemas know those as absent. */
const filled = <T>(fields: Record<string, T>) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => String(value).trim() !== ""));

export const query = <T extends z.ZodType>(schema: T) => validator("query", (value) => parse(schema, filled(value)));

/** The text fields of a form. One that repeats has a line for each value, and a line ends in LF, as it was typed. */
export async function readForm(c: Context): Promise<NonNullable<Draft["values"]>> {
  const body = await c.req.parseBody({ all: true }).catch(() => {
    throw new SluiceError("invalid_request", "The form could not be read. Send it again.");
  });
  return filled(
    Object.fromEntries(
      Object.entries(body).map(([key, value]) => [key, [value].flat().join("\n").replaceAll("\r\n", "\n")]),
    ),
  );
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
