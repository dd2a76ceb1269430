// The kinds of value that settings have, as people write them.
import * as z from "zod";
import { isLoopback } from "../lib/proxy.ts";

/** Variables and quoted YAML give numbers and flags as text. */
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value) => (typeof value === "string" && /^[\d.]+$/.test(value.trim()) ? Number(value) : value), schema);

const ifNoNumber = (advice: string) => ({
  error: ({ code }: { code?: string }) => (code === "invalid_type" ? advice : undefined),
});
const whole = z.int(ifNoNumber("Use a whole number, in digits alone"));
const decimal = z.number(ifNoNumber("Use a number in digits, with a point for a fraction"));

export const flag = z.union([z.boolean(), z.stringbool()], "Use true or false");
export const positive = numeric(whole.positive());
export const between = (least: number, most: number) => numeric(whole.min(least).max(most));
export const fraction = numeric(decimal.min(0).max(1));

/** A limit that 0, or any word for "off", lifts. */
export const liftable = z.preprocess(
  (value) => (/^(?:off|false|none|disabled)$/i.test(String(value)) ? 0 : value),
  numeric(decimal.min(0)),
);

export const choice = <const Values extends readonly string[]>(values: Values) =>
  z.preprocess((value) => (typeof value === "string" ? value.trim().toLowerCase() : value), z.enum(values));

/** A lone item stands for a list of one. */
export const list = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(z.string().trim().min(1)),
);

/** Somewhere that a key may be sent. */
export const serviceUrl = z
  .string()
  .trim()
  .refine((text) => {
    const url = URL.parse(text);
    return (
      url &&
      !url.username &&
      !url.password &&
      (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url)))
    );
  }, "Use an https URL with no password in it, or http on loopback");

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** `0`, or a whole number with `s`, `m`, `h` or `d`, as milliseconds. */
export const duration = z
  .preprocess(
    (value) => String(value).trim().toLowerCase(),
    z.string().regex(/^(?:0|\d{1,9}[smhd])$/, "Use 0, or a whole number with s, m, h or d"),
  )
  .transform((text) => Number.parseInt(text, 10) * (UNIT_MS[text.slice(-1)] ?? 0));
