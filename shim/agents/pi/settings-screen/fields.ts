// What the screen needs to know about each setting, all of it read from the schema.
import type * as z from "zod";
import { SluiceError } from "../../../../shared/errors.ts";
import type { SettingKey } from "../../../settings/schema.ts";

export type Shape = z.core.JSONSchema.JSONSchema;

export interface Field {
  key: SettingKey;
  label: string;
  /** The tab's title and the label. */
  title: string;
  schema: z.ZodType;
  shape: Shape;
}

export interface Tab {
  prefix: string;
  title: string;
  fields: Field[];
}

const TITLES: Record<string, string> = { "": "Sources", selection: "Skills", decision: "Model" };
const SPELLINGS: Record<string, string> = { mcp: "MCP", url: "URL", cli: "CLI", mb: "MiB", ms: "(ms)" };

/** `mcpMaxBytes` reads "MCP max bytes". */
function inWords(name: string): string {
  const words = name.split(/\.|(?=[A-Z])/).map((word) => SPELLINGS[word.toLowerCase()] ?? word.toLowerCase());
  return words.join(" ").replace(/^./, (first) => first.toUpperCase());
}

/** One tab for each key prefix, in the schema's order. */
export function tabsOf(schemas: Record<string, z.ZodType>): Tab[] {
  const prefixOf = (key: string) => key.slice(0, Math.max(0, key.indexOf(".")));
  return [...Map.groupBy(Object.entries(schemas), ([key]) => prefixOf(key))].map(([prefix, entries]) => {
    const title = TITLES[prefix] ?? inWords(prefix);
    const fields = entries.map(([key, schema]) => {
      const shape: Shape = schema.toJSONSchema({ unrepresentable: "any" });
      const label = shape.title ?? inWords(key.slice(key.indexOf(".") + 1));
      return { key: key as SettingKey, label, title: label === title ? title : `${title} › ${label}`, schema, shape };
    });
    return { prefix, title, fields };
  });
}

export function findTab(tabs: Tab[], name: string): Tab {
  const names = tabs.map(({ title }) => title.toLowerCase());
  const tab = tabs.find(({ prefix }, at) => name === prefix || name === names[at]);
  if (tab) return tab;
  throw new SluiceError(
    "not_found",
    `Settings have no such tab. Use global or project, and one of ${names.join(", ")}.`,
  );
}

/** The values of a flag or a choice. */
export const choicesOf = (shape: Shape): unknown[] | undefined =>
  shape.type === "boolean" ? [true, false] : shape.enum;

export const itemShapeOf = ({ items }: Shape): Shape =>
  typeof items === "object" && !Array.isArray(items) ? items : {};
