import type { Entry } from "./entry.ts";
import { isUsableGlob, UNUSABLE_GLOB } from "./globs.ts";
import { manualFlagsIn } from "./manual-only.ts";
import { globsIn } from "./trait-fields.ts";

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
  "negative_examples",
  "negative-examples",
  "when_to_use",
  "when-to-use",
  "paths",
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

export const isSpecName = (name: string): boolean => name.length <= 64 && /^[a-z0-9]+(?:-[a-z0-9]+)*$/.test(name);

/** Where an entry departs from the Agent Skills specification. None of these stops it from loading. */
export function specWarnings(
  { fields, repaired, respaced }: Entry,
  folder: string,
): { key: string; message: string }[] {
  const { name, description, metadata, compatibility, "allowed-tools": allowedTools } = fields;
  const unknownKeys = Object.keys(fields).filter((key) => !KNOWN_KEYS.has(key));
  const hasName = typeof name === "string" && name !== "";
  const about = (key: string, applies: boolean, fault: string) =>
    applies ? [{ key: key.toLowerCase(), message: `\`${key}\` ${fault}` }] : [];
  return [
    repaired.flatMap((key) =>
      about(key, true, "was read as plain text, which strict YAML would not do; put it in quotes"),
    ),
    respaced.flatMap((key) => about(key, true, "has a no-break or invisible space beside its colon; type a plain one")),
    manualFlagsIn(fields).flatMap(({ key, value }) =>
      about(key, value === undefined, "is neither true nor false, so the record loads only when named"),
    ),
    about("name", !hasName, "is missing, so the folder's name is used"),
    about("name", hasName && name !== folder, "differs from the folder's name"),
    about("name", hasName && !isSpecName(name), "is not up to 64 lower-case letters, digits and single hyphens"),
    about("description", !description, "is missing, so the agent is told only the name"),
    about("description", typeof description === "string" && description.length > 1024, "is over 1,024 characters"),
    about("metadata", metadata !== undefined && !isStringMap(metadata), "is not a map of strings"),
    about(
      "paths",
      globsIn(fields).some((glob) => !isUsableGlob(glob) && (glob !== "" || Array.isArray(fields.paths))),
      UNUSABLE_GLOB,
    ),
    about("allowed-tools", allowedTools !== undefined && typeof allowedTools !== "string", "is not a string"),
    about(
      "compatibility",
      compatibility !== undefined && (typeof compatibility !== "string" || compatibility.length > 500),
      "is not a string of up to 500 characters",
    ),
    unknownKeys
      .slice(0, 1)
      .map((key) => ({ key, message: `keys outside the Agent Skills specification: ${unknownKeys.join(", ")}` })),
  ].flat();
}
