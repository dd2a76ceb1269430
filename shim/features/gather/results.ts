import * as z from "zod";
import { stripAnsi } from "../../../shared/ansi.ts";
import { redact } from "../../../shared/redaction/redact.ts";
import { parseJson } from "../../lib/files.ts";
import type { GatherSettings } from "../../settings/gather-sources.ts";

export const Result = z.object({
  title: z.string(),
  content: z.string(),
  metadata: z.object({
    timestamp: z.string().optional(),
    confidence: z.number().optional(),
    source_type: z.string().optional(),
  }),
});
export type Result = z.infer<typeof Result>;

const USUAL_PATHS = {
  results: "results",
  title: "title",
  content: "content",
  timestamp: "metadata.timestamp",
  confidence: "metadata.confidence",
};

/** `a.b` within a value. An empty path, or `.`, is the value itself. */
const valueAt = (value: unknown, path: string): unknown =>
  path
    .split(".")
    .filter(Boolean)
    .reduce((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], value);

const safe = (text: string): string => redact(stripAnsi(text)).trim();
const textOf = (value: unknown): string =>
  safe(typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? ""));

export const textResult = (
  title: string,
  text: string,
  metadata: Result["metadata"] = { source_type: "text" },
): Result[] => (text.trim() ? [{ title: safe(title), content: safe(text), metadata }] : []);

/** A program's output as redacted results. What does not have the mapped shape is passed on as text. */
export function resultsIn(stdout: string, { id, output }: GatherSettings): Result[] {
  const paths = { ...USUAL_PATHS, ...output };
  const items = valueAt(parseJson(stdout), paths.results);
  if (!Array.isArray(items) || items.some((item) => valueAt(item, paths.content) === undefined))
    return textResult(id, stdout);
  return items.map((item) => ({
    title: textOf(valueAt(item, paths.title)) || id,
    content: textOf(valueAt(item, paths.content)),
    metadata: {
      timestamp: textOf(valueAt(item, paths.timestamp)) || undefined,
      confidence: z.number().min(0).max(1).safeParse(valueAt(item, paths.confidence)).data,
      source_type: textOf(valueAt(item, "metadata.source_type")) || undefined,
    },
  }));
}
