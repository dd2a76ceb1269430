import { readFileSync, type Stats } from "node:fs";
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { signatureOf } from "../../../shared/ranking/signature.ts";
import { assertEntrySize } from "../../../shared/records/document.ts";
import { KINDS, type Kind } from "../../../shared/records/kinds.ts";
import { Traits } from "../../../shared/records/traits.ts";
import { stampOf } from "../../lib/files.ts";
import { lazily } from "../../lib/lazily.ts";

export interface LocalEntry {
  /** The entry file's. */
  path: string;
  kind: Kind;
  folderName: string;
}

/** What is remembered of an entry file for as long as its stamp stays the same. */
export const LocalRow = z.object({
  path: z.string(),
  stamp: z.string(),
  digest: z.string(),
  folderName: z.string(),
  name: z.string(),
  kind: z.enum(KINDS),
  description: z.string(),
  manualOnly: z.boolean(),
  signature: z.string(),
  ...Traits.shape,
});
export type LocalRow = z.infer<typeof LocalRow>;

// A warm start parses nothing, so it need not load YAML.
export const loadParser = lazily(() => import("../../../shared/records/entry.ts"));

export async function readRow(entry: LocalEntry, stats: Stats): Promise<LocalRow> {
  assertEntrySize(stats.size);
  const { nameOf, parseEntry } = await loadParser();
  const bytes = readFileSync(entry.path);
  const parsed = parseEntry(bytes);
  return {
    ...entry,
    stamp: stampOf(stats),
    digest: sha256(bytes),
    name: nameOf(parsed, entry.folderName),
    description: parsed.description,
    manualOnly: parsed.manualOnly,
    signature: signatureOf(parsed),
    ...parsed.traits,
  };
}
