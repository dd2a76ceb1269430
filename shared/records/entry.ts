import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { clip } from "../text.ts";
import { invalidRecord, splitDocument } from "./document.ts";
import { type FrontMatter, parseFrontMatter } from "./front-matter.ts";
import { findEntryFile } from "./kinds.ts";
import { isManualOnly } from "./manual-only.ts";
import { foldName } from "./names.ts";
import type { SnapshotFile } from "./snapshot.ts";
import { lines, traitsOf } from "./trait-fields.ts";
import type { Traits } from "./traits.ts";

/** What an entry file (`SKILL.md`, `ROUTER.md` or `PROMPT.md`) says. */
export interface Entry extends FrontMatter {
  /** Folded, and absent when the front matter gives none. */
  declaredName?: string;
  description: string;
  /** Loads by `$name` only. */
  manualOnly: boolean;
  /** Prompts that it should be picked for. */
  examples: string[];
  whenToUse: string;
  traits: Traits;
  body: string;
}

const Fields = z.object({
  name: z.string("`name` must be text. Put it in quotes.").nullish(),
  // Unquoted, `description: [TODO]` is a list to YAML.
  description: z
    .union([z.string(), z.array(z.string()).transform((items) => items.join(", "))], {
      error: "`description` must be text. Put it in quotes.",
    })
    .nullish(),
  examples: lines,
  when_to_use: lines,
  "when-to-use": lines,
  metadata: z.object({ examples: lines, when_to_use: lines }).catch({ examples: [], when_to_use: [] }),
});

/** Reads an entry file, or throws an error that says what to change in it. */
export function parseEntry(bytes: Uint8Array): Entry {
  const { frontMatter, body } = splitDocument(bytes);
  const parsed = frontMatter ? parseFrontMatter(frontMatter) : { fields: {}, repaired: [], respaced: [], lines: {} };
  const { data, error } = Fields.safeParse(parsed.fields);
  if (error) throw invalidRecord(error.issues.map((issue) => issue.message).join(" "));
  return {
    ...parsed,
    declaredName: foldName(data.name ?? "") || undefined,
    description: clip(data.description?.trim() ?? "", LIMITS.descriptionChars),
    manualOnly: isManualOnly(parsed.fields),
    examples: [...data.examples, ...data.metadata.examples].filter((example) => example.trim()),
    whenToUse: [...data.when_to_use, ...data["when-to-use"], ...data.metadata.when_to_use].join("\n"),
    traits: traitsOf(parsed.fields),
    body,
  };
}

/** A record's name: its front matter's, else its folder's. */
export function nameOf(entry: Entry, folder: string): string {
  const name = entry.declaredName ?? foldName(folder);
  if (!name) throw invalidRecord("Neither `name` nor the folder's name has a letter or digit. Add a `name`.");
  if (Buffer.byteLength(name) > LIMITS.nameBytes) {
    throw invalidRecord(`The name is longer than ${LIMITS.nameBytes} bytes. Shorten it.`);
  }
  return name;
}

/** The entry file among a snapshot's files. */
export function entryIn(files: readonly SnapshotFile[]) {
  const found = findEntryFile(files.map(({ path }) => path));
  const bytes = files.find(({ path }) => path === found?.file)?.bytes;
  if (!found || !bytes) throw invalidRecord("The archive has no SKILL.md, ROUTER.md or PROMPT.md at its top level.");
  return { ...found, entry: parseEntry(bytes) };
}
