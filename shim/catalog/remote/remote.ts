import * as z from "zod";
import { KINDS } from "../../../shared/records/kinds.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import type { View } from "../source.ts";

export const RemoteRow = z.object({
  /** A page's 32 digits. */
  id: z.string(),
  name: z.string(),
  kind: z.enum(KINDS),
  description: z.string(),
  manualOnly: z.literal(false),
  /** When it was last edited, or empty if the remote does not say. */
  edited: z.string(),
  /** The data source that holds it. */
  table: z.string(),
  aliases: z.array(z.string()).optional(),
  tags: z.array(z.string()).optional(),
  members: z.array(z.object({ name: z.string(), id: z.string() })).optional(),
  upstream: z.string().optional(),
  /** What the remote needs to fetch it: a command's `ref`, or the id of Notion's References column. */
  ref: z.string().optional(),
});
export type RemoteRow = z.infer<typeof RemoteRow>;

export interface CachePolicy {
  maxAgeMs: number;
  offline: boolean;
}

export interface RemoteListing {
  rows: RemoteRow[];
  /** Whose view of the remote this is. What another account listed is dropped. */
  account: string;
  /** Some rows may be missing, so none that is absent counts as deleted. */
  isPartial: boolean;
  problems: string[];
}

export interface Fetched {
  version: string;
  /** Absent if the version is the one held. */
  files?: SnapshotFile[];
}

/** Where a remote source's records come from: Notion, or a command that speaks for it. Each method throws a `SourceError`. */
export interface Remote {
  /** What shares a cache: one credential and one database. Only its hash is stored. */
  readonly cacheKey: unknown;
  readonly origin: string;
  list(known: Iterable<RemoteRow>, policy: CachePolicy): Promise<RemoteListing>;
  /** Absent if the remote spans several databases, where no one View can be the first. */
  views(policy: CachePolicy): Promise<View[] | undefined>;
  idsInView(view: View, policy: CachePolicy): Promise<{ ids: string[]; isPartial: boolean }>;
  fetch(row: RemoteRow, heldVersion: string | undefined, policy: CachePolicy): Promise<Fetched>;
}

export const plainId = (id: string): string =>
  id
    .replace(/^notion_\w+:/, "")
    .replaceAll("-", "")
    .toLowerCase();

/** The id at the end of a page's or a database's URL, or an id by itself. */
export function idIn(text: string): string | undefined {
  const id = /([\da-f]{32}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\/?(?:[?#].*)?$/i.exec(text.trim())?.[1];
  return id && plainId(id);
}
