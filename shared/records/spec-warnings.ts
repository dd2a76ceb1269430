import type { Entry } from "./entry.ts";
import { isUsableGlob, UNUSABLE_GLOB } from "./globs.ts";
import { ignoredFieldsIn } from "./ignored-fields.ts";
import { flagOf, manualFlagsIn, menuFlagsIn } from "./manual-only.ts";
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
  "user-invocable",
  "examples",
  "negative_examples",
  "negative-examples",
  "when_to_use",
  "when-to-use",
  "paths",
  "globs",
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

/** Where an entry departs from the Agent Skills specification, or asks for what Sluice does not do. It loads all the same. */
export function specWarnings(
  { fields, repairs, traits, whenToUse }: Entry,
  folder: string,
): { key: string; message: string }[] {
  const { name, description, metadata, compatibility, "allowed-tools": allowedTools } = fields;
  const ignored = ignoredFieldsIn(fields);
  const explained = ignored.flatMap(({ key, fault }) => (fault ? key : []));
  const unknownKeys = Object.keys(fields).filter((key) => !KNOWN_KEYS.has(key) && !explained.includes(key));
  const hasName = typeof name === "string" && name !== "";
  const about = (key: string, applies: boolean, fault: string) =>
    applies ? [{ key: key.toLowerCase().split(".")[0]!, message: `\`${key}\` ${fault}` }] : [];
  return [
    repairs.flatMap(({ key, fault }) => about(key, true, fault)),
    manualFlagsIn(fields).flatMap(({ key, isManual }) =>
      about(key, isManual === undefined, "is neither true nor false, so the record loads only when named"),
    ),
    menuFlagsIn(fields).flatMap(({ key, isListed }) =>
      about(key, isListed === undefined, "is neither true nor false, so the record stays in the `$` menu"),
    ),
    about(
      "autoload",
      !traits.autoload && flagOf(Object(fields.autoload).enabled ?? fields.autoload) === true,
      "is not turned on that way; write `enabled: true` under it",
    ),
    about("name", !hasName, "is missing, so the folder's name is used"),
    about("name", hasName && name !== folder, "differs from the folder's name"),
    about("name", hasName && !isSpecName(name), "is not up to 64 lower-case letters, digits and single hyphens"),
    about("description", !description, "is missing, so the agent is told only the name"),
    about("description", typeof description === "string" && description.length > 1024, "is over 1,024 characters"),
    ["when_to_use", "when-to-use"].flatMap((key) =>
      about(key, Boolean(fields[key]) && !whenToUse, "is neither text nor a list of it, so it is not ranked"),
    ),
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
    ignored.flatMap(({ key, fault = "" }) => about(key, fault !== "", fault)),
    unknownKeys
      .slice(0, 1)
      .map((key) => ({ key, message: `keys outside the Agent Skills specification: ${unknownKeys.join(", ")}` })),
  ].flat();
}
