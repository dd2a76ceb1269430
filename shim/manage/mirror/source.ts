import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import pMap from "p-map";
import { stringify } from "yaml";
import { sha256 } from "../../../shared/digest.ts";
import { messageOf, SluiceError } from "../../../shared/errors.ts";
import { parseEntry } from "../../../shared/records/entry.ts";
import { entryFileOf } from "../../../shared/records/kinds.ts";
import { foldName } from "../../../shared/records/names.ts";
import { whyAside } from "../../catalog/local/folder-roles.ts";
import type { LocalRow } from "../../catalog/local/row.ts";
import type { LocalSource } from "../../catalog/local/source.ts";
import { folderAt, type Screen } from "../../catalog/local/walk.ts";
import { idIn, type RemoteRow } from "../../catalog/remote/remote.ts";
import type { RemoteSource } from "../../catalog/remote/source.ts";
import { readSnapshot, verifiedManifest } from "../../catalog/snapshot-cache.ts";
import type { Source, Summary } from "../../catalog/source.ts";
import { refreshOrThrow } from "../../catalog/status.ts";
import { isInside } from "../../lib/files.ts";
import { INTERNAL } from "../publish/belonging.ts";
import { bringAlong } from "../publish/bring-along.ts";
import { slashed } from "../publish/checkout.ts";
import { EXCLUDED, type Filter, leftOut, setAside } from "../publish/filter.ts";
import { Ignored } from "../publish/ignored.ts";
import { awayFromPrivate, IGNORED, readToSend } from "../publish/screen.ts";
import { examine, examineFolder, type Warning } from "../publish/survey.ts";
import type { Mirrored, Upstream, UpstreamContents } from "./upstream.ts";

/** Notion allows about three requests a second. */
const PARALLEL_FETCHES = 3;
/** Notion rounds the time of an edit down to the minute, so a page edited lately may change again under the same time. */
const RECENT_EDIT_MS = 120_000;

/** Empty where only fetching the page can tell whether it has changed. */
function versionOf({ edited, ref, name, description, tags, members }: RemoteRow): string {
  const isReliable = !ref && Date.now() - Date.parse(edited) > RECENT_EDIT_MS;
  return isReliable ? `${edited} ${sha256(JSON.stringify([name, description, tags, members])).slice(0, 12)}` : "";
}

/** What Notion keeps in columns, the team catalog reads from front matter. */
async function filesOfPage(source: RemoteSource, row: RemoteRow) {
  const { folder } = await source.fetch(row);
  const members = row.members?.map(({ name }) => name);
  return () =>
    readSnapshot(folder, verifiedManifest(folder)).map((file) => {
      if (file.path !== entryFileOf(row.kind)) return file;
      const { declaredName, fields, body } = parseEntry(file.bytes);
      if (declaredName === row.name && !row.tags && !members) return file;
      const columns = { name: row.name, ...(row.tags && { tags: row.tags }), ...(members && { members }) };
      return { ...file, bytes: Buffer.from(`---\n${stringify({ ...fields, ...columns })}---\n\n${body}\n`) };
    });
}

/** What differs between mirroring folders and mirroring pages. */
interface Reader<Row> {
  rows: Row[];
  /** Whether the source may have records that are not among the rows. */
  isIncomplete: boolean;
  concurrency: number;
  /** The root that it was found in, and the folders from there to its own. */
  foldersOf(row: Row): string[];
  /** Empty if only reading the record can tell whether it has changed. */
  versionOf(row: Row): string;
  /** Adds what the records use outside their folders. */
  complete(contents: UpstreamContents, filter: Filter): Promise<UpstreamContents>;
  examine(row: Row, record: Parameters<typeof examine>[0]): Promise<Awaited<ReturnType<typeof examine>> | undefined>;
}

/** A folder's links may lead anywhere but to a private file. */
function folderReader(source: LocalSource, includeIgnored?: boolean): Reader<LocalRow> {
  const roots = source.mirrored.filter(existsSync).map(folderAt);
  const ignored = new Ignored(
    roots.map(({ real }) => real),
    { includeIgnored },
  );
  const screen: Screen = (item) => source.screen(item) ?? awayFromPrivate(item);
  return {
    complete(contents, filter) {
      const isExcluded = (path: string) =>
        roots.some((root) => isInside(root.path, path) && filter.ofPath(slashed(root.path, path)) === "exclude");
      return bringAlong(contents, roots, (item) => (isExcluded(item.path) ? EXCLUDED : screen(item)), ignored);
    },
    rows: [...source.rows()].filter(({ path }) => source.mirrored.some((root) => isInside(root, path))),
    // A file that cannot be read has no known name.
    isIncomplete: source.status().problems.length > 0,
    concurrency: 1,
    foldersOf({ path }) {
      const root = source.mirrored.find((one) => isInside(one, path))!;
      return [basename(root), ...slashed(root, dirname(path)).split("/").filter(Boolean)];
    },
    versionOf: () => "",
    async examine({ path }, record) {
      source.assertReadable(path);
      const content = await readToSend(folderAt(dirname(path)), basename(path), screen, ignored);
      return content ? examineFolder(record, content) : undefined;
    },
  };
}

const pageReader = (source: RemoteSource, database?: string): Reader<RemoteRow> => ({
  rows: [...source.rows()],
  // With no database the rows come from Notion's search, which is not exhaustive.
  isIncomplete: source.status().isPartial || !database,
  concurrency: PARALLEL_FETCHES,
  foldersOf: ({ name }) => [source.id, name],
  versionOf,
  complete: async (contents) => contents,
  examine: async (row, record) => examine(record, await filesOfPage(source, row)),
});

async function contentsOf<Row extends Summary>(
  source: Source,
  reader: Reader<Row>,
  mirrored: Mirrored[],
  filter: Filter,
) {
  const refOf = (row: Summary) => row.id ?? row.name;
  const { problems } = source.status();
  const unlisted = mirrored.map(({ ref }) => ref).filter((ref) => problems.some((problem) => problem.includes(ref)));
  const contents: UpstreamContents = {
    candidates: [],
    refused: problems.map((message) => ({ path: source.id, message })),
    warnings: [],
    current: [],
    refs: reader.isIncomplete ? undefined : new Set([...reader.rows.map(refOf), ...unlisted]),
  };
  const held = new Map(mirrored.map((one) => [one.ref, one]));

  async function take(row: Row): Promise<void> {
    const origin = { ref: refOf(row), version: reader.versionOf(row) };
    const known = held.get(origin.ref);
    const path = `${source.id}/${row.name}`;
    const folders = reader.foldersOf(row);
    const verdict = filter.ofName(row.name) ?? filter.ofPath(folders.slice(1).join("/"));
    function omit(listing: Warning): void {
      contents.warnings.push(listing);
      contents.refs?.delete(origin.ref);
    }
    const aside = !verdict && whyAside(folders);
    if (aside || verdict === "exclude") return omit(aside ? setAside(path, aside) : leftOut(path, EXCLUDED));
    try {
      if (source.get(row.name) !== row)
        throw new Error(`Several pages have this title, ${origin.ref} among them. Rename one.`);
      if (origin.version && known?.version === origin.version) return void contents.current.push(known);
      const examined = await reader.examine(row, { name: row.name, folderName: row.name, path });
      if (!examined) return void contents.warnings.push(leftOut(path, IGNORED));
      if (examined.candidate.isInternal && !verdict && folders.length > 1) return omit(setAside(path, INTERNAL));
      contents.candidates.push({ ...examined.candidate, origin });
      contents.warnings.push(...examined.warnings);
    } catch (error) {
      contents.refused.push({ name: row.name, path, message: messageOf(error) });
    }
  }
  await pMap(reader.rows, take, { concurrency: reader.concurrency });
  return reader.complete(contents, filter);
}

/** One of this machine's sources: a Notion database, a command, or folders. */
export const sourceUpstream = (source: LocalSource | RemoteSource, name?: string, database?: string): Upstream => ({
  subscription: {
    name: name ?? foldName(source.id),
    type: "source",
    location: source.id,
    database: database && (idIn(database) ?? database),
  },
  async read(_, all, { includeIgnored, filter, readsAll }) {
    const mirrored = readsAll ? all.map((one) => ({ ...one, version: "" })) : all;
    if (includeIgnored && !source.isLocal)
      throw new SluiceError("invalid_request", `${source.id} has no files that git ignores. Drop --include-ignored.`);
    await refreshOrThrow(source);
    return source.isLocal
      ? contentsOf(source, folderReader(source, includeIgnored), mirrored, filter)
      : contentsOf(source, pageReader(source, database), mirrored, filter);
  },
});
