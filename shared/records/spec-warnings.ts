import type { Entry } from "./entry.ts";

/** The Agent Skills keys, and the others that Sluice acts on. */
const KNOWN_KEYS = new Set([
  "name",
  "description",
  "license",
  "compatibility",
  "metadata",
  "allowed-tools",
  "disable-model-invocation",
  "examples",
  "aliases",
  "tags",
  "autoload",
  "members",
]);

const isStringMap = (value: unknown): boolean =>
  typeof value === "object" &&
  value !== null &&
  !Array.isArray(value) &&
  Object.values(value).every((item) => typeof item === "string");

/** Where an entry departs from the Agent Skills specification. None of these stops it from loading. */
export function specWarnings({ fields, repaired }: Entry, folder: string): string[] {
  const { name, description, metadata, compatibility, "allowed-tools": allowedTools } = fields;
  const unknownKeys = Object.keys(fields).filter((key) => !KNOWN_KEYS.has(key));
  const hasName = typeof name === "string" && name !== "";
  return [
    ...repaired.map((key) => `\`${key}\` was read as plain text, which strict YAML would not do; put it in quotes`),
    !hasName && "`name` is missing, so the folder's name is used",
    hasName && name !== folder && "`name` differs from the folder's name",
    hasName &&
      (name.length > 64 || !/^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name)) &&
      "`name` is not up to 64 lower-case letters, digits and single hyphens",
    !description && "`description` is missing, so the agent is told only the name",
    typeof description === "string" && description.length > 1024 && "`description` is over 1,024 characters",
    metadata !== undefined && !isStringMap(metadata) && "`metadata` is not a map of strings",
    allowedTools !== undefined && typeof allowedTools !== "string" && "`allowed-tools` is not a string",
    compatibility !== undefined &&
      (typeof compatibility !== "string" || compatibility.length > 500) &&
      "`compatibility` is not a string of up to 500 characters",
    unknownKeys.length > 0 && `keys outside the Agent Skills specification: ${unknownKeys.join(", ")}`,
  ].filter((warning) => warning !== false);
}
