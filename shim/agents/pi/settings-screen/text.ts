// Values as they are shown and typed.
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, relative, sep } from "node:path";
import { parse, stringify } from "yaml";
import type * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { isInside } from "../../../lib/files.ts";
import type { Shape } from "./fields.ts";

/** From the working directory where the file is directly in it, else from home. */
export function shortPath(path: string, cwd?: string): string {
  if (dirname(path) === cwd) return `.${sep}${basename(path)}`;
  return isAbsolute(path) && isInside(homedir(), path) ? `~${sep}${relative(homedir(), path)}` : path;
}

/** A value as one would type it. */
export const toText = (value: unknown): string =>
  typeof value === "string"
    ? value
    : stringify(value, { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 }).trim();

export const fromText = (text: string, { type }: Shape): unknown =>
  type === "string" ? text : parse(text, { logLevel: "error" });

export function display(value: unknown): string {
  if (value === undefined) return "unset";
  if (typeof value === "boolean") return value ? "on" : "off";
  // An object in a list goes by its first value, which is its name.
  const nameOf = (item: unknown) => toText(item && typeof item === "object" ? Object.values(item)[0] : item);
  return Array.isArray(value) ? value.map((item) => shortPath(nameOf(item))).join(", ") || "none" : toText(value);
}

export const describeIssues = (issues: z.core.$ZodIssue[]): string =>
  issues.map(({ path, message }) => `${path.length > 0 ? `${toDotPath(path)}: ` : ""}${message}.`).join(" ");

/** What to type, where the schema says more than "text". */
export function expectationOf(shape: Shape): string {
  const { type, minimum, maximum = Infinity, properties } = variantOf(shape);
  if (properties) return `One line of YAML or JSON, with the keys ${Object.keys(properties).join(", ")}.`;
  if (type !== "integer" && type !== "number") return "";
  const from = minimum === undefined ? "" : ` from ${minimum}`;
  return `A ${type === "integer" ? "whole " : ""}number${from}${maximum < Number.MAX_SAFE_INTEGER ? ` to ${maximum}` : ""}.`;
}

/** The keys that a new object must have, to be filled in. */
export function templateOf(shape: Shape): string {
  const { properties, required = [] } = variantOf(shape);
  const blanks = Object.entries(properties ?? {}).flatMap(([name, one]) =>
    required.includes(name) && typeof one === "object" && one.default === undefined
      ? [[name, one.const ?? (one.type === "array" ? [] : "")]]
      : [],
  );
  return blanks.length > 0 ? toText(Object.fromEntries(blanks)) : "";
}

/** The first member of a union stands for it. */
function variantOf(shape: Shape): Shape {
  const first = (shape.oneOf ?? shape.anyOf)?.[0];
  return typeof first === "object" ? first : shape;
}
