import { existsSync, readFileSync, type Stats } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { sha256 } from "../../../shared/digest.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { signatureOf } from "../../../shared/ranking/signature.ts";
import { assertEntrySize } from "../../../shared/records/document.ts";
import { isSideFile, KINDS, type Kind } from "../../../shared/records/kinds.ts";
import { Traits } from "../../../shared/records/traits.ts";
import { stampOf, statOf, tryOr } from "../../lib/files.ts";
import { lazily } from "../../lib/lazily.ts";
import { namesIn } from "../../lib/leftovers.ts";
import type { Guard } from "../../settings/project.ts";

export interface LocalEntry {
  /** The entry file's. */
  path: string;
  kind: Kind;
  folderName: string;
  /** Where Codex's side file may be. */
  agentsFolder?: string;
  /** Lets the next scan pass over its folder, if that has not changed. */
  leafStamp?: number;
}

/** What is remembered of an entry file for as long as its stamp stays the same. */
export const LocalRow = z.object({
  path: z.string(),
  stamp: z.string(),
  leafStamp: z.number().optional(),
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

interface Beside {
  path: string;
  /** Absent if it must not or cannot be read. */
  stats?: Stats;
}

export function sideFileOf({ agentsFolder }: LocalEntry, guard: Guard): Beside | undefined {
  if (!agentsFolder || !existsSync(agentsFolder)) return undefined;
  const name = namesIn(agentsFolder).find((one) => isSideFile(`agents/${one}`));
  if (!name) return undefined;
  const path = join(agentsFolder, name);
  const stats = guard(path) ? undefined : statOf(path);
  return { path, stats: stats?.isFile() && stats.size <= LIMITS.entryBytes ? stats : undefined };
}

/** Differs once the entry file or its side file has changed. */
export const rowStampOf = (stats: Stats, beside?: Beside): string =>
  beside ? `${stampOf(stats)} ${beside.stats ? stampOf(beside.stats) : "unread"}` : stampOf(stats);

export async function readRow(entry: LocalEntry, stats: Stats, beside?: Beside): Promise<LocalRow> {
  assertEntrySize(stats.size);
  const { nameOf, parseEntry } = await loadParser();
  const bytes = readFileSync(entry.path);
  const side = beside?.stats && tryOr(() => ({ path: beside.path, bytes: readFileSync(beside.path) }), undefined);
  const parsed = parseEntry(bytes, side);
  return {
    path: entry.path,
    kind: entry.kind,
    folderName: entry.folderName,
    stamp: rowStampOf(stats, beside),
    leafStamp: entry.leafStamp,
    digest: sha256(bytes),
    name: nameOf(parsed, entry.folderName),
    description: parsed.description,
    // A side file that cannot be read may have been its author's "no".
    manualOnly: parsed.manualOnly || (beside !== undefined && !side),
    signature: signatureOf(parsed),
    ...parsed.traits,
  };
}
