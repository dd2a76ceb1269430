import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { clip } from "../text.ts";
import { invalidRecord, misplacedFrontMatter, splitDocument } from "./document.ts";
import { type FrontMatter, parseFrontMatter } from "./front-matter.ts";
import { findEntryFile, isSideFile } from "./kinds.ts";
import { isManualOnly } from "./manual-only.ts";
import { foldName } from "./names.ts";
import { readSideFile, type SideFile } from "./side-file.ts";
import type { SnapshotFile } from "./snapshot.ts";
import { lines, nested, traitsOf } from "./trait-fields.ts";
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
  sideFile?: SideFile;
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
  metadata: nested({ examples: lines, when_to_use: lines }).optional().catch(undefined),
});

const MISPLACED = "is in front matter that other agents will not find; make `---` the file's first line";

/** It may as well be a body's sample, so what cannot be read is passed over. */
function parseMisplaced(body: string): FrontMatter {
  const none = { fields: {}, repairs: [], lines: {} };
  const misplaced = misplacedFrontMatter(body);
  if (!misplaced) return none;
  try {
    const parsed = parseFrontMatter(misplaced);
    const repairs = [{ key: "description", fault: MISPLACED }];
    return Fields.safeParse(parsed.fields).data?.description ? { ...parsed, repairs } : none;
  } catch {
    return none;
  }
}

/** Reads an entry file, with Codex's file beside it if there is one, or throws an error that says what to change. */
export function parseEntry(bytes: Uint8Array, beside?: Pick<SnapshotFile, "path" | "bytes">): Entry {
  const { frontMatter, body } = splitDocument(bytes);
  const parsed = frontMatter ? parseFrontMatter(frontMatter) : parseMisplaced(body);
  const sideFile = beside && readSideFile(beside);
  const { data, error } = Fields.safeParse(parsed.fields);
  if (error) throw invalidRecord(error.issues.map((issue) => issue.message).join(" "));
  return {
    ...parsed,
    declaredName: foldName(data.name ?? "") || undefined,
    description: clip(data.description?.trim() ?? "", LIMITS.descriptionChars),
    manualOnly: isManualOnly(parsed.fields) || sideFile?.manualOnly === true,
    examples: [...data.examples, ...(data.metadata?.examples ?? [])].filter((example) => example.trim()),
    whenToUse: [...data.when_to_use, ...data["when-to-use"], ...(data.metadata?.when_to_use ?? [])].join("\n"),
    traits: traitsOf(parsed.fields),
    sideFile,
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
  const beside = files.find(({ path }) => isSideFile(path));
  return { ...found, entry: parseEntry(bytes, beside) };
}
